// Runs inside the sandbox. Reads the request, and writes the lines that become Events.
const { closeSync, openSync, readFileSync, writeSync } = require("node:fs");
const { relative, resolve } = require("node:path");
const { inspect } = require("node:util");
const starvation = require("./starvation.cjs");

// Kept now, since tests may replace them.
const { BUILDER_EXCHANGE: EXCHANGE, BUILDER_ROOT: ROOT } = process.env;
const { stringify } = JSON;
const TIMEOUT =
  /^(\w*Error: |Thrown: |thrown: )*["']?(Timeout of|Exceeded timeout|Timeout - Async|test timed out|Timed out)/i;
const LONGEST_FAILURE = 20000;
let descriptor, request;

// A warm process calls this for each request.
function begin() {
  if (descriptor) closeSync(descriptor);
  descriptor = openSync(`${EXCHANGE}/events.jsonl`, "a");
  request = JSON.parse(readFileSync(`${EXCHANGE}/request.json`, "utf8"));
  request.wanted = new Set(request.selection.tests);
  request.files = request.selection.files.map(absolute);
  request.programs = Object.keys(request.selection.programs).map(absolute);
  request.milliseconds = Math.ceil(request.test_seconds * 1000);
  if (request.programs.length && request.repeat) process.env.TZ = "Pacific/Chatham";
  return request;
}

// Answers each line on the standard input with another, once `handle` is done.
async function serve(handle) {
  const zone = process.env.TZ;
  for await (const _ of process.stdin) {
    process.env.TZ = zone;
    try {
      await handle(begin());
    } catch (error) {
      emit("unloadable", "", describe(error));
    }
    emit("finished");
    writeSync(0, "\n");
  }
  process.exit(0);
}

const absolute = (path) => resolve(ROOT, path);
const inProject = (file) => relative(ROOT, decodeURI(file ?? "").replace("file://", ""));
const wellFormed = (text) => Buffer.from(String(text)).toString();
const name = (file, titles) =>
  wellFormed(`${inProject(file)}::${titles.filter(Boolean).join(" > ")}`);
const escaped = (text) => text.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&");
const spaced = (text) => text.replace(/\s+/g, " ");

function isWanted(test) {
  const { names } = request.selection;
  if (request.wanted.size) return request.wanted.has(test);
  return !names.length || names.some((title) => spaced(test).includes(spaced(title)));
}

function emit(kind, test = "", text = "", more = {}) {
  const line = Buffer.from(`${stringify({ kind, test, text: wellFormed(text), ...more })}\n`);
  for (let sent = 0; sent < line.length;) sent += writeSync(descriptor, line, sent);
}

// A framework's timeout is on the clock, and says nothing of a test that had to wait for a core.
function fail(test, text, stack, isStarved = starvation.of(test)) {
  if (!TIMEOUT.test(text)) {
    emit("failed", test, text.slice(0, LONGEST_FAILURE), { line: failingLine(test, stack) });
  } else if (isStarved) {
    emit("failed", test, "The test timed out on a busy machine.");
  } else {
    emit("hung", test);
  }
}

function failingLine(test, stack) {
  const file = absolute(test.split("::")[0]);
  const found = new RegExp(`${escaped(file)}:(\\d+)`).exec(stack ?? "");
  return found ? wellFormed(readFileSync(file, "utf8").split("\n")[found[1] - 1] ?? "").trim() : "";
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

begin();
module.exports = {
  ROOT,
  absolute,
  describe,
  emit,
  escaped,
  fail,
  inProject,
  isWanted,
  name,
  serve,
  request: () => request,
};
