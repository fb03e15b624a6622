// A reporter for mocha.
const { describe, emit, name } = require("./events.cjs");

// mocha makes its reporter only once every test file has loaded.
let hasLoaded = false;
process.on("exit", () => hasLoaded || emit("unloadable"));

module.exports = function report(runner) {
  hasLoaded = true;
  const named = (test) => name(test.file, test.titlePath());
  runner.on("pass", (test) => emit("passed", named(test)));
  runner.on("fail", (test, error) => {
    // A hook's failure belongs to the test that it ran for.
    const owner = test.type === "hook" ? test.ctx?.currentTest : test;
    if (owner) emit("failed", named(owner), describe(error));
  });
  runner.on("end", () => emit("finished"));
};
