// Reports the failures that node_test.cjs cannot see from a hook, such as those of other hooks.
const { Transform } = require("node:stream");
const { describe, emit, fail, isWanted, name } = require("./events.cjs");

const titles = [];
// The failures at each depth whose parent has yet to end.
const waiting = [];

function record({ nesting, skip, todo, details: { error, type } }) {
  const own = titles.slice(0, nesting + 1);
  const failures = waiting.splice(nesting + 1).flat();
  const cause = typeof error?.cause === "object" ? error.cause : error;
  if (type !== "suite") {
    if (error && !skip && !todo && error.failureType !== "subtestsFailed") failures.push({ cause });
    for (const failure of failures) failure.titles = own;
  } else if (error && error.failureType !== "subtestsFailed") {
    if (!failures.length) emit("unloadable", "", describe(cause));
    for (const failure of failures) {
      if (failure.cause.failureType === "cancelledByParent") failure.cause = cause;
    }
  }
  if (nesting > 0) return (waiting[nesting] ??= []).push(...failures);
  for (const failure of failures) {
    const test = name(process.argv[1], failure.titles);
    if (!isWanted(test)) continue;
    // Node gives up on a test that waits when nothing is left that could wake it.
    if (/^Promise resolution is still pending/.test(failure.cause?.message)) emit("hung", test);
    else fail(test, describe(failure.cause), failure.cause?.stack);
  }
}

module.exports = new Transform({
  writableObjectMode: true,
  transform({ type, data }, _, done) {
    if (type === "test:start") titles[data.nesting] = data.name;
    if (type === "test:pass" || type === "test:fail") record(data);
    done();
  },
});
