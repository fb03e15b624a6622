// For frameworks whose test files are plain scripts. Each file gets a process of its own.
const { spawnSync } = require("node:child_process");
const { createRequire } = require("node:module");
const { pathToFileURL } = require("node:url");
const { describe, emit, request } = require("./events.cjs");
const programs = require("./programs.cjs");
const trace = require("./trace.cjs");

const NEEDS_IMPORT = ["ERR_REQUIRE_ESM", "ERR_REQUIRE_ASYNC_MODULE"];

async function load(file) {
  const hasLoader = process.execArgv.some((word) =>
    /^--(import|(experimental-)?loader)/.test(word),
  );
  try {
    if (!hasLoader) return createRequire(file)(file);
  } catch (error) {
    if (!NEEDS_IMPORT.includes(error?.code)) throw error;
  }
  await import(pathToFileURL(file));
}

function stop(kind, text) {
  emit(kind, "", text);
  process.exit(0);
}

// `runTests` prepares the framework, and loads the file that it is given.
async function runFiles(runTests) {
  const { files, programs: generated } = request();
  const [file, ...others] = process.argv[2]
    ? [process.argv[2]]
    : generated.length
      ? generated
      : files;
  if (others.length) {
    for (const each of [file, ...others]) {
      spawnSync(process.execPath, [...process.execArgv, process.argv[1], each], {
        stdio: "inherit",
      });
    }
    process.exit(0);
  }
  process.argv.splice(1, 2, file);
  trace.start();
  try {
    if (!generated.length) return await runTests(file);
    programs.offer(globalThis);
    await load(file);
  } catch (error) {
    stop("unloadable", describe(error));
  }
  await programs.run(file);
  stop("finished");
}

module.exports = { load, runFiles };
