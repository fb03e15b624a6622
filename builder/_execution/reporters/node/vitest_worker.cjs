// Runs in vitest's worker before each test file, to follow each test as it runs.
const { emit, isWanted, name, request } = require("./events.cjs");
const programs = require("./programs.cjs");
const starvation = require("./starvation.cjs");
const trace = require("./trace.cjs");

const titlesOf = (task) => (task && !task.filepath ? [...titlesOf(task.suite), task.name] : []);
const named = (task) => name(task.file.filepath, titlesOf(task));

module.exports = function follow({ afterEach, beforeEach, test }, global) {
  // A worker is killed, and so would never save what V8 has compiled.
  require("node:module").flushCompileCache?.();
  trace.start();
  if (request().programs.length) {
    programs.offer(global);
    return test(
      "programs",
      ({ task }) => {
        task.meta.isProgram = true;
        return programs.run(task.file.filepath);
      },
      2 ** 30,
    );
  }
  const ended = [];
  beforeEach(({ task }) => {
    // In case this one hangs. The server reports the rest once the file is done.
    for (const last of ended.splice(0))
      emit(last.result?.state === "pass" ? "passed" : "skipped", named(last));
    if (isWanted(named(task))) trace.started(named(task));
  });
  afterEach(({ task }) => {
    if (!isWanted(named(task))) return;
    trace.ended(named(task));
    task.meta.isStarved = starvation.of(named(task));
    ended.push(task);
  });
};
