// Runs inside the sandbox. Writes the lines that running.py reads as Events.
const { openSync, writeSync } = require("node:fs");
const { relative } = require("node:path");
const { inspect } = require("node:util");

// Opened now, since tests may tamper with what opening a file relies on.
const events = openSync(`${process.env.BUILDER_EXCHANGE}/events.jsonl`, "a");
const root = process.cwd();
const wellFormed = (text) => Buffer.from(text).toString();

function emit(kind, test = "", text = "") {
  const event = { kind, test: wellFormed(test), text: wellFormed(text.slice(0, 20000)) };
  writeSync(events, `${JSON.stringify(event)}\n`);
}

function name(file, titles) {
  const path = relative(root, (file ?? "").replace("file://", ""));
  return `${path}::${titles.filter(Boolean).join(" > ")}`;
}

function show(value) {
  if (value instanceof Error) return `${value.name}: ${value.message}`;
  return inspect(value, { depth: 6, breakLength: Infinity, compact: true });
}

// Where the error holds both values, they replace the framework's own diff.
function describe(error, format = show) {
  if (error === null || typeof error !== "object") return `Thrown: ${show(error)}`;
  const text = `${error.name ?? "Error"}: ${error.message}`;
  if (error.actual === undefined && error.expected === undefined) return text;
  const [actual, expected] = [error.actual, error.expected].map((value) => format(value));
  if (actual === "undefined" && expected === "undefined") return text;
  return `${text.split("\n")[0]}\nactual: ${actual}\nexpected: ${expected}`;
}

module.exports = { describe, emit, name };
