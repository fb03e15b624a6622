// Generated programs register their scenarios through a global, and are called here.
const { Script } = require("node:vm");
const { describe, emit, fail, inProject, name, request } = require("./events.cjs");
const trace = require("./trace.cjs");

const { setTimeout, clearTimeout } = globalThis;
const HUNG = Symbol("hung");
const ATTEMPTS = 4;
const caller = new Script("call()");
const scenarios = new Map();

function offer(global) {
  scenarios.clear();
  global.builder_scenario = (title, scenario) => void scenarios.set(title, scenario);
}

async function run(file) {
  for (const title of request().selection.programs[inProject(file)]) {
    if (!scenarios.has(title)) continue;
    const test = name(file, [title]);
    trace.started(test);
    try {
      const text = await limited(scenarios.get(title));
      emit(text === HUNG ? "hung" : "observed", test, text === HUNG ? "" : text);
    } catch (error) {
      fail(test, describe(error));
    }
    trace.ended(test);
  }
}

// V8's limit is on the clock, so a scenario that had to wait for a core is given longer.
async function limited(call) {
  const limit = request().milliseconds;
  for (let attempt = 0, timeout = limit; attempt < ATTEMPTS; attempt++, timeout *= 3) {
    const before = process.cpuUsage();
    let timer;
    try {
      const result = caller.runInNewContext({ call }, { timeout });
      const late = new Promise((done) => (timer = setTimeout(done, timeout, HUNG)));
      return await Promise.race([result, late]);
    } catch (error) {
      if (error?.code !== "ERR_SCRIPT_EXECUTION_TIMEOUT") throw error;
      const { user, system } = process.cpuUsage(before);
      if ((user + system) / 1000 > 0.8 * limit) break;
    } finally {
      clearTimeout(timer);
    }
  }
  return HUNG;
}

module.exports = { offer, run };
