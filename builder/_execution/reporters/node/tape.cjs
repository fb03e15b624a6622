// Runs a file that uses tape.
const { createRequire } = require("node:module");
const { describe, emit, fail, isWanted, name, request } = require("./events.cjs");
const { load, runFiles } = require("./files.cjs");
const trace = require("./trace.cjs");

runFiles(async (file) => {
  const tape = createRequire(file)("tape");
  const parents = new Map();
  let current = "";

  const failed = (test, error, stack = error?.stack) =>
    isWanted(test) && fail(test, describe(error), stack);
  const settle = () => {
    if (!current || !isWanted(current)) return;
    trace.ended(current);
    emit("passed", current);
  };

  const { run } = tape.Test.prototype;
  tape.Test.prototype.run = function followed() {
    const own = [...(parents.get(this) ?? []), this.name];
    const test = name(file, own);
    const { wanted } = request();
    if (!isWanted(test) && ![...wanted].some((each) => each.startsWith(`${test} > `)))
      this._skip = true;
    settle();
    current = this._skip || !this._cb ? "" : test;
    if (current && isWanted(test)) trace.started(test);
    this.on("test", (inner) => parents.set(inner, own));
    this.on("result", (row) => {
      if (typeof row !== "object" || row.ok || row.skip || row.todo) return;
      failed(test, { ...row, name: "AssertionError", message: row.name }, row.error?.stack);
    });
    // tape would let an exception end the process, and with it the other tests.
    try {
      run.call(this);
    } catch (error) {
      failed(test, error);
      this._plan = undefined;
      this.end();
    }
  };

  tape.wait?.();
  tape.createStream().on("data", () => {});
  const finish = () => {
    emit("finished");
    process.exit(0);
  };
  tape.onFinish(() => finish(settle()));
  process.on("uncaughtException", (error) => {
    finish(current ? failed(current, error) : emit("unloadable", "", describe(error)));
  });
  process.on("beforeExit", () => finish(current && emit("hung", current)));
  await load(file);
  tape.run?.();
});
