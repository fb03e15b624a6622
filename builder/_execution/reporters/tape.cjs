// Runs test files that use tape.
const { createRequire } = require("node:module");
const { resolve } = require("node:path");
const { pathToFileURL } = require("node:url");
const { describe, emit, name } = require("./events.cjs");

const tape = createRequire(resolve("package.json"))("tape");
const names = new Map();
const files = [];
let current = "";

// tape would let an exception end the process, and with it the other tests.
const { run } = tape.Test.prototype;
tape.Test.prototype.run = function guarded() {
  try {
    run.call(this);
  } catch (error) {
    emit("failed", current, describe(error));
    this._plan = undefined;
    this.end();
  }
};

tape.wait?.();
tape.createStream({ objectMode: true }).on("data", (row) => {
  if (row.type === "test") {
    const parent = names.get(row.parent);
    current = parent ? `${parent} > ${row.name}` : name(files.shift(), [row.name]);
    names.set(row.id, current);
  } else if (row.type === "assert" && !row.skip && !row.todo) {
    const error = { ...row, name: "AssertionError", message: row.name };
    emit(row.ok ? "passed" : "failed", names.get(row.test), row.ok ? "" : describe(error));
  }
});
tape.onFinish(() => emit("finished"));
process.on("uncaughtException", (error) => {
  emit(current ? "failed" : "unloadable", current, describe(error));
  emit("finished");
  process.exit(1);
});

(async () => {
  for (const file of process.argv.slice(2)) {
    // An old tape cannot wait, and starts at the first pause.
    if (tape.wait) await import(pathToFileURL(file));
    else require(resolve(file));
    while (files.length < tape.getHarness()._tests.length) files.push(file);
  }
  tape.run?.();
})();
