// Stands between jest and its own test runner, to follow each test as it runs.
const { dirname } = require("node:path");
const { emit, fail, isWanted, name, request } = require("./events.cjs");
const programs = require("./programs.cjs");
const trace = require("./trace.cjs");

const loaded = require(process.env.BUILDER_JEST_RUNNER);
const runFile = loaded.default ?? loaded;
const titlesOf = (block) => (block.parent ? [...titlesOf(block.parent), block.name] : []);

// A program takes the place of the test beside it, and so gets that test's settings.
async function runProgram(program, globalConfig, config, environment, runtime) {
  programs.offer(environment.global);
  const result = await runFile(globalConfig, config, environment, runtime, program);
  await programs.run(program);
  return result;
}

module.exports = async function run(globalConfig, config, environment, runtime, file, ...rest) {
  const [program] = request().programs.filter((each) => dirname(each) === dirname(file));
  if (program) return runProgram(program, globalConfig, config, environment, runtime);

  const theirs = environment.handleTestEvent?.bind(environment);
  const ended = [];
  environment.handleTestEvent = (event, state) => {
    const test = event.test && name(file, titlesOf(event.test));
    if (event.name === "test_start") {
      // In case this one hangs. Only now are the errors of the last one complete.
      for (const [last, { errors }] of ended.splice(0))
        emit(errors.length ? "skipped" : "passed", last);
      if (!isWanted(test)) event.test.mode = "skip";
    } else if (event.name === "test_fn_start") {
      trace.started(test);
    } else if (event.name === "test_done") {
      trace.ended(test);
      ended.push([test, event.test]);
    }
    return theirs?.(event, state);
  };
  const result = await runFile(globalConfig, config, environment, runtime, file, ...rest);
  for (const { ancestorTitles, title, status, failureMessages } of result.testResults) {
    const test = name(file, [...ancestorTitles, title]);
    if (status === "passed") emit("passed", test);
    if (status === "failed") fail(test, failureMessages[0] ?? "", failureMessages[0]);
  }
  return result;
};
