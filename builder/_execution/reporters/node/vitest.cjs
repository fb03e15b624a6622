// Keeps vitest's server running, with the code that it has transformed. Each test file still gets
// a new worker. The arguments are the project's own.
const { statSync, writeFileSync } = require("node:fs");
const { dirname, resolve } = require("node:path");
const { pathToFileURL } = require("node:url");
const { describe, emit, escaped, fail, isWanted, name, serve } = require("./events.cjs");

// Written into the project, where "vitest" can be imported.
const ENTRY = resolve(".builder-vitest.mjs");
const SET_UP = resolve(".builder-setup.mjs");
writeFileSync(ENTRY, 'export * from "vitest/node";');
writeFileSync(
  SET_UP,
  `import * as vitest from "vitest";
  import { createRequire } from "node:module";
  createRequire("${__filename}")("./vitest_worker.cjs")(vitest, globalThis);`,
);
const SETTINGS = {
  bail: 0,
  coverage: { enabled: false },
  fileParallelism: false,
  isolate: true,
  passWithNoTests: true,
  reporters: [{}],
  run: true,
  silent: true,
  typecheck: { enabled: false },
  watch: false,
};
const stamps = new Map();
// vitest has already printed the values, over many lines.
const oneLine = (value) => String(value).replace(/\n\s*/g, " ");
let warm;

async function create() {
  Object.assign(process.env, { TEST: "true", VITEST: "true" });
  const api = await import(pathToFileURL(ENTRY));
  const given = api.parseCLI?.(["vitest", ...process.argv.slice(2)]).options;
  const vitest = await api.createVitest("test", { ...given, ...SETTINGS });
  if (vitest.runTestSpecifications) await (vitest.standalone ?? vitest.init).call(vitest);
  for (const { config } of vitest.projects) config.setupFiles.unshift(SET_UP);
  return vitest;
}

const stampOf = (file) => statSync(file, { throwIfNoEntry: false })?.mtimeMs;

function transformed(vitest) {
  const graphs = vitest.projects.flatMap(({ vite }) => [
    vite,
    ...Object.values(vite.environments ?? {}),
  ]);
  return new Set(graphs.flatMap(({ moduleGraph }) => [...moduleGraph.fileToModulesMap.keys()]));
}

async function runWarm(vitest, { files, programs }) {
  for (const [file, stamp] of stamps) if (stampOf(file) !== stamp) vitest.invalidateFile(file);
  const found = (await vitest.globTestSpecifications(files)).filter((each) =>
    files.includes(each.moduleId),
  );
  // Of several projects that hold a file, the first that needs no browser.
  const usable = found.filter((each) => !/browser|typescript/.test(each.pool));
  let specifications = files.flatMap((file) => usable.find((each) => each.moduleId === file) ?? []);
  if (programs.length) {
    const beside = (program) =>
      specifications.find((each) => dirname(each.moduleId) === dirname(program));
    specifications = programs.flatMap(
      (each) => beside(each)?.project.createSpecification(each) ?? [],
    );
  }
  vitest.state.filesMap.clear();
  await vitest.runTestSpecifications(specifications);
  for (const file of transformed(vitest)) if (!file.includes("\0")) stamps.set(file, stampOf(file));
}

// Before version 3, a server cannot be told to run again.
async function runOnce(vitest, { files, programs }) {
  if (programs.length) for (const { config } of vitest.projects) config.include = programs;
  await vitest.start(programs.length ? programs : files);
}

function report(task, file, titles, inherited) {
  const [error = inherited] = task.result?.errors ?? [];
  const test = name(file, titles);
  if (task.tasks) {
    if (error && !task.tasks.length) emit("unloadable", "", describe(error));
    for (const child of task.tasks) report(child, file, [...titles, child.name], error);
  } else if (task.meta?.isProgram || !isWanted(test)) {
    return;
  } else if (task.result?.state === "pass") {
    emit("passed", test);
  } else if (error && task.mode !== "todo" && (task.result || task.mode !== "skip")) {
    // A test is skipped when a hook of its suite has failed.
    const frames = (error.stacks ?? []).map((frame) => `${frame.file}:${frame.line}`);
    fail(test, describe(error, oneLine), [...frames, error.stack].join("\n"), task.meta?.isStarved);
  }
}

serve(async (request) => {
  const vitest = warm ?? (await create());
  const titles = [...request.wanted].map((test) => test.slice(test.indexOf("::") + 2));
  const exact = titles.map((title) => `${escaped(title).replaceAll(" > ", "(?: >)? +")}$`);
  const named = request.selection.names.map((title) => escaped(title).replace(/\s+/g, "\\s+"));
  const patterns = exact.length ? exact : named;
  const testNamePattern = patterns.length ? new RegExp(patterns.join("|")) : undefined;
  for (const { config } of [vitest, ...vitest.projects]) {
    const [testTimeout, hookTimeout] = [request.milliseconds, request.milliseconds];
    Object.assign(config, { testNamePattern, testTimeout, hookTimeout });
  }
  warm = vitest.runTestSpecifications && vitest.invalidateFile ? vitest : undefined;
  await (warm ? runWarm : runOnce)(vitest, request);
  for (const file of vitest.state.getFiles()) report(file, file.filepath, []);
  if (!warm) await vitest.close();
});
