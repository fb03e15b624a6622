// Runs a test file that uses no framework. It is one test, which fails if it throws or exits so.
const { describe, emit, fail, name } = require("./events.cjs");
const { load, runFiles } = require("./files.cjs");
const trace = require("./trace.cjs");

const isUnloadable = (error) =>
  /MODULE_NOT_FOUND|UNKNOWN_FILE_EXTENSION/.test(error?.code) ||
  (error instanceof SyntaxError && /^\s+at .*node:internal\/(modules|vm)/.test(topFrame(error)));
const topFrame = (error) => /^\s+at .*/m.exec(error.stack)?.[0];

runFiles(async (file) => {
  const test = name(file, ["main"]);
  function stop(error) {
    if (isUnloadable(error)) emit("unloadable", test, describe(error));
    else fail(test, describe(error), error?.stack);
    process.exit(0);
  }
  process.on("uncaughtException", stop);
  process.on("exit", (status) => {
    trace.ended(test);
    emit(status ? "failed" : "passed", test, status ? `exit status ${status}` : "");
    emit("finished");
  });
  trace.started(test);
  await load(file).catch(stop);
});
