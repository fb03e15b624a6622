// Runs a file of jasmine's specs, with the project's own helpers.
const { createRequire } = require("node:module");
const { describe, emit, fail, isWanted, name, request } = require("./events.cjs");
const { runFiles } = require("./files.cjs");
const trace = require("./trace.cjs");

runFiles(async (file) => {
  const jasmine = new (createRequire(file)("jasmine"))();
  await jasmine.loadConfigFile(process.env.JASMINE_CONFIG_PATH);
  jasmine.specFiles = [file];
  jasmine.randomizeTests(false);
  jasmine.jasmine.DEFAULT_TIMEOUT_INTERVAL = request().milliseconds;
  const titles = [];
  const named = (spec) => name(file, [...titles, spec.description]);
  jasmine.clearReporters();
  jasmine.addReporter({
    suiteStarted: (suite) => void titles.push(suite.description),
    suiteDone: () => void titles.pop(),
    specStarted: (spec) => void (isWanted(named(spec)) && trace.started(named(spec))),
    specDone(spec) {
      const test = named(spec);
      if (!isWanted(test)) return;
      trace.ended(test);
      for (const { message, stack } of spec.failedExpectations) fail(test, message, stack);
      emit(["passed", "failed"].includes(spec.status) ? "passed" : "skipped", test);
    },
    jasmineDone({ failedExpectations = [] }) {
      for (const error of failedExpectations) emit("unloadable", "", describe(error));
      emit("finished");
      process.exit(0);
    },
  });
  await jasmine.execute();
});
