// Runs a file of uvu's suites. uvu only prints, so its suites are taken from it and run here.
const { describe, emit, fail, isWanted, name } = require("./events.cjs");
const { load, runFiles } = require("./files.cjs");
const trace = require("./trace.cjs");

// A suite's `run` binds it to uvu's runner, and shows it nowhere else.
async function suitesOf(file) {
  const suites = [];
  const { bind } = Function.prototype;
  Function.prototype.bind = function noted(...rest) {
    if (Array.isArray(rest[1]?.bEach)) suites.push(rest[1]);
    return bind.apply(this, rest);
  };
  Object.assign(globalThis, { UVU_DEFER: 1, UVU_INDEX: 0, UVU_QUEUE: [[file]] });
  await load(file);
  Function.prototype.bind = bind;
  return suites;
}

async function callAll(functions, state) {
  for (const each of functions) await each(state);
}

function failed(test, error) {
  const { name: kind, message, actual, expects: expected } = error ?? {};
  const compared = kind === "Assertion" ? { name: kind, message, actual, expected } : error;
  fail(test, describe(compared), error?.stack);
}

runFiles(async (file) => {
  let current = "";
  const finish = () => process.exit(emit("finished"));
  process.on("uncaughtException", (error) => {
    finish(current ? failed(current, error) : emit("unloadable", "", describe(error)));
  });
  process.on("beforeExit", () => finish(current && emit("hung", current)));
  for (const { only, tests, before, after, bEach, aEach, state } of await suitesOf(file)) {
    const named = (test) => name(file, [state.__suite__, test.name]);
    const chosen = (only.length ? only : tests).filter((test) => isWanted(named(test)));
    if (chosen.length) await callAll(before, state);
    for (const test of chosen) {
      current = named(test);
      state.__test__ = test.name;
      trace.started(current);
      const report = (error) => failed(current, error);
      await callAll([...bEach, test.handler], state).catch(report);
      await callAll(aEach, state).catch(report);
      trace.ended(current);
      emit("passed", current);
      current = "";
    }
    if (chosen.length) await callAll(after, state);
  }
  finish();
});
