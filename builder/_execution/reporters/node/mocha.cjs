// A reporter for mocha, which also chooses the files and the tests to run.
const { createRequire } = require("node:module");
const { basename, resolve } = require("node:path");
const { describe, emit, fail, isWanted, name, request } = require("./events.cjs");
const programs = require("./programs.cjs");
const trace = require("./trace.cjs");

const loaded = createRequire(resolve("package.json"))("mocha");
const Mocha = loaded.Mocha ?? loaded.default ?? loaded;
const SET_UP = /^_?(test[-_.]?)?(set-?up|bootstrap|init|globals?|hooks|helpers?|common|env)\.\w+$/i;
const [program] = request().programs;

Mocha.prototype.parallelMode = function serial() {
  return this;
};

// The project's settings may name every test. Of those, only the files that set up are kept.
for (const method of ["loadFiles", "loadFilesAsync"].filter((each) => Mocha.prototype[each])) {
  const load = Mocha.prototype[method];
  Mocha.prototype[method] = function chosen(...rest) {
    const first = [this.options.file ?? []].flat().map((file) => resolve(file));
    const kept = this.files.filter((file) => first.includes(file) || SET_UP.test(basename(file)));
    this.files = [...new Set([...kept, ...(program ? [program] : request().files)])];
    programs.offer(globalThis);
    trace.start();
    const unloadable = (error) => {
      emit("unloadable", "", describe(error));
      process.exit(1);
    };
    try {
      return load.apply(this, rest)?.catch(unloadable);
    } catch (error) {
      unloadable(error);
    }
  };
}

// A helper may define a test, which then has no file of its own.
const fileOf = (test) => (test.file || !test.parent ? test.file : fileOf(test.parent));
const named = (test) => name(fileOf(test), test.titlePath());

function prune(suite) {
  suite.bail(false);
  suite.tests = suite.tests.filter((test) => !program && isWanted(named(test)));
  suite.suites = suite.suites.filter(prune);
  return suite.tests.length + suite.suites.length > 0;
}

module.exports = function report(runner) {
  prune(runner.suite);
  runner.on("end", () => emit("finished"));
  if (program) {
    runner.suite.addTest(new Mocha.Test("programs", () => programs.run(program)).timeout(0));
    return;
  }
  runner.on("test", (test) => test.isPending() || trace.started(named(test)));
  runner.on("pending", (test) => emit("skipped", named(test)));
  runner.on("pass", (test) => emit("passed", named(test)));
  runner.on("test end", (test) => trace.ended(named(test)));
  runner.on("fail", (test, error) => {
    // A hook's failure belongs to the test that it ran for.
    const owner = test.type === "hook" ? test.ctx?.currentTest : test;
    if (owner?.parent) fail(named(owner), describe(error), error?.stack);
    else emit("unloadable", "", describe(error));
  });
};
