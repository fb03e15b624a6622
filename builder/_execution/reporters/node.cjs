// A reporter for `node --test`. A subtest counts as part of its test.
const { Transform } = require("node:stream");
const { describe, emit, name } = require("./events.cjs");

// The results at each depth whose parent has yet to end.
const waiting = [];
let stderr = "";

function failureOf(error) {
  return error && describe(typeof error.cause === "object" ? error.cause : error);
}

function record({ name: title, nesting, file, skip, todo, details: { error, type } }) {
  if (nesting === 0 && file?.endsWith(title.replace(/^\.\//, "/"))) {
    // The file as a whole.
    if (error) emit("unloadable", "", /^\w*Error\b.*/m.exec(stderr)?.[0] ?? error.message);
    return;
  }
  const results = waiting.splice(nesting + 1).flat();
  for (const result of results) result.titles = [title, ...(type === "suite" ? result.titles : [])];
  const isOwn = !["subtestsFailed", "cancelledByParent"].includes(error?.failureType);
  if (type !== "suite" && !skip && !todo && isOwn) {
    results.push({ titles: [title], failure: failureOf(error) });
  }
  if (nesting > 0) return (waiting[nesting] ??= []).push(...results);
  for (const { titles, failure } of results) {
    emit(failure ? "failed" : "passed", name(file, titles), failure);
  }
}

// --test-force-exit does not wait for a reporter's end.
process.on("exit", () => emit("finished"));

module.exports = new Transform({
  writableObjectMode: true,
  transform({ type, data }, _, done) {
    if (type === "test:stderr") stderr += data.message;
    if (type === "test:pass" || type === "test:fail") record(data);
    done();
  },
});
