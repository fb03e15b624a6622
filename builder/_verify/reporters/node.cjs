// A reporter for `node --test`. A subtest counts as part of its test.
const { describe, emit, name } = require("./events.cjs");

module.exports = async function* report(source) {
  // The results at each depth whose parent has yet to end.
  const waiting = [];
  let stderr = "";
  for await (const { type, data } of source) {
    if (type === "test:stderr") stderr += data.message;
    if (type !== "test:pass" && type !== "test:fail") continue;
    const { error, type: kind } = data.details;
    if (data.nesting === 0 && data.file?.endsWith(data.name.replace(/^\.\//, "/"))) {
      // The file as a whole.
      if (error) emit("unloadable", "", /^\w*Error\b.*/m.exec(stderr)?.[0] ?? error.message);
      continue;
    }
    const results = waiting.splice(data.nesting + 1).flat().map((result) => ({
      ...result,
      titles: kind === "suite" ? [data.name, ...result.titles] : [data.name],
    }));
    const counts = kind !== "suite" && !data.skip && !data.todo;
    if (counts && !["subtestsFailed", "cancelledByParent"].includes(error?.failureType)) {
      results.push({ titles: [data.name], failure: error && describe(error.cause instanceof Object ? error.cause : error) });
    }
    (waiting[data.nesting] ??= []).push(...results);
    for (const { titles, failure } of data.nesting === 0 ? waiting.pop() : []) {
      emit(failure ? "failed" : "passed", name(data.file, titles), failure);
    }
  }
  emit("finished");
};
