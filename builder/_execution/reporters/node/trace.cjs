// The lines that each test reaches, from V8's block coverage and the scripts' source maps.
const { existsSync, readFileSync } = require("node:fs");
const { SourceMap } = require("node:module");
const { dirname, resolve } = require("node:path");
const { ROOT, emit, inProject, request } = require("./events.cjs");
const starvation = require("./starvation.cjs");

const SOURCES = JSON.parse(process.env.BUILDER_SOURCES);
let session, scripts;

// A session with its own process answers at once.
function ask(method, parameters) {
  let answer;
  session.post(method, parameters, (_, result) => (answer = result));
  return answer;
}

// Only code that is compiled after this call is counted.
function start() {
  if (!request().trace || session) return;
  // Optimised code counts no calls, so a small, hot function would seem not to have run.
  for (const flag of ["--no-opt", "--no-maglev"]) require("node:v8").setFlagsFromString(flag);
  scripts = new Map();
  session = new (require("node:inspector").Session)();
  session.connect();
  session.on("Debugger.scriptParsed", ({ params }) => {
    const file = decodeURI(params.url).replace(/^file:\/\/|\?.*/g, "");
    if (isOwn(file)) scripts.set(params.scriptId, { file, ...params });
  });
  ask("Debugger.enable");
  ask("Debugger.setSkipAllPauses", { skip: true });
  ask("Profiler.enable");
  ask("Profiler.startPreciseCoverage", { callCount: true, detailed: true });
}

function stop() {
  session?.disconnect();
  session = undefined;
}

const isOwn = (file) => file.startsWith(`${ROOT}/`) && !file.includes("/node_modules/");

function started(test) {
  if (session) {
    // Of what ran while loading or between tests, only the defect's own files count.
    const lines = Object.entries(take()).filter(([path]) => SOURCES.includes(path));
    if (lines.length) emit("reached", "", "", { reached: Object.fromEntries(lines) });
  }
  starvation.start(test);
  emit("started", test);
}

function ended(test) {
  starvation.of(test);
  if (session) emit("reached", test, "", { reached: take() });
}

function take() {
  const reached = {};
  for (const { scriptId, functions } of ask("Profiler.takePreciseCoverage").result) {
    const script = scripts.get(scriptId);
    if (!script) continue;
    script.points ??= pointsOf(script);
    const ran = new Uint8Array(script.length);
    // A range overrides the wider ones around it.
    const ranges = functions.flatMap((each) => each.ranges);
    ranges.sort((a, b) => b.endOffset - b.startOffset - (a.endOffset - a.startOffset));
    for (const range of ranges) ran.fill(range.count ? 1 : 0, range.startOffset, range.endOffset);
    for (const [offset, path, line] of script.points) {
      if (ran[offset]) (reached[path] ??= new Set()).add(line);
    }
  }
  return Object.fromEntries(Object.entries(reached).map(([path, lines]) => [path, [...lines]]));
}

// Where each line of the project's source begins in a script: [offset, path, line].
function pointsOf(script) {
  const text = ask("Debugger.getScriptSource", { scriptId: script.scriptId })?.scriptSource ?? "";
  const origin = originOf(script);
  const points = [];
  let offset = 0;
  for (const [row, line] of text.split("\n").entries()) {
    const seen = new Set();
    for (const word of /^\s*(\/[/*]|\* |\*\/)/.test(line) ? [] : line.matchAll(/[\w$]+/g)) {
      const place = origin(row, word.index);
      if (place && !seen.has(`${place}`)) points.push([offset + word.index, ...place]);
      seen.add(`${place}`);
    }
    offset += line.length + 1;
  }
  script.length = text.length;
  return points;
}

function originOf({ file, sourceMapURL: url }) {
  const isInline = url?.startsWith("data:");
  const mapFile = url && !isInline ? resolve(dirname(file), url) : file;
  if (!url || !existsSync(mapFile)) {
    const path = inProject(file);
    return (row) => [path, row + 1];
  }
  const bytes = isInline ? Buffer.from(url.split(",")[1], "base64") : readFileSync(mapFile);
  const payload = JSON.parse(bytes);
  const map = new SourceMap(payload);
  const paths = new Map();
  for (const source of payload.sources) {
    const named = resolve(
      dirname(mapFile),
      payload.sourceRoot ?? "",
      `${source}`.replace("file://", ""),
    );
    // A loader's map may name its one source in any way.
    const found = existsSync(named) || payload.sources.length > 1 ? named : file;
    if (isOwn(found)) paths.set(source, inProject(found));
  }
  return (row, column) => {
    const entry = map.findEntry(row, column);
    const path = entry.generatedLine === row && paths.get(entry.originalSource);
    return path && [path, entry.originalLine + 1];
  };
}

module.exports = { ended, start, started, stop };
