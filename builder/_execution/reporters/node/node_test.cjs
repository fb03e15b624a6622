// Runs a file that uses node:test. A subtest counts as part of its test.
const { describe, emit, fail, isWanted, name } = require("./events.cjs");
const { load, runFiles } = require("./files.cjs");
const trace = require("./trace.cjs");

runFiles(async (file) => {
  const { afterEach, beforeEach } = require("node:test");
  // Hooks write at once, while the reporter may never get its turn after a hang.
  const running = new Set();
  const isSubtest = (test) => [...running].some((each) => test.startsWith(`${each} > `));
  beforeEach(({ fullName }) => {
    const test = name(file, [fullName]);
    if (isSubtest(test) || !isWanted(test)) return;
    running.add(test);
    trace.started(test);
  });
  afterEach(({ fullName, error }) => {
    const test = name(file, [fullName]);
    const owner = [...running].find((each) => test === each || test.startsWith(`${each} > `));
    if (!owner) return;
    if (error && error.failureType !== "subtestsFailed") {
      const cause = typeof error.cause === "object" ? error.cause : error;
      fail(owner, describe(cause), cause?.stack);
    }
    if (owner !== test) return;
    running.delete(test);
    trace.ended(test);
    emit("passed", test);
  });
  process.on("exit", () => emit("finished"));
  await load(file);
});
