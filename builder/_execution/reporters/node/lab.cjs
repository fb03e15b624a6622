// Runs a file that uses hapi's lab, without the command, which loads a linter and a compiler.
const { createRequire } = require("node:module");
const { describe, emit, fail, isWanted, name, request } = require("./events.cjs");
const { load, runFiles } = require("./files.cjs");
const trace = require("./trace.cjs");

runFiles(async (file) => {
  const own = createRequire(file);
  const lab = own("@hapi/lab");
  if (file.endsWith("ts")) {
    const { transform, typescript } = own("@hapi/lab/lib/modules");
    transform.install({ transform: typescript.extensions });
  }
  try {
    lab.assertions = own("@hapi/code");
  } catch {
    // The tests bring their own.
  }
  const scripts = [];
  const { script } = lab;
  lab.script = (options) => {
    scripts.push(script({ ...options, schedule: false }));
    return scripts.at(-1);
  };
  await load(file);

  const named = (test) => name(file, [...test.path, test.relativeTitle]);
  function prune(experiment) {
    experiment.tests = experiment.tests.filter((test) => isWanted(named(test)));
    for (const test of experiment.tests.filter((each) => each.fn)) {
      const { fn } = test;
      test.fn = (...rest) => (trace.started(named(test)), fn(...rest));
    }
    experiment.experiments.forEach(prune);
  }
  for (const each of scripts) prune(each._root);
  const reporter = {
    start() {},
    test(test) {
      trace.ended(named(test));
      if (test.err) fail(named(test), describe(test.err), test.err.stack);
      else emit(test.skipped || test.todo ? "skipped" : "passed", named(test));
    },
  };
  await lab.execute(scripts, { timeout: request().milliseconds }, reporter);
  emit("finished");
  process.exit(0);
});
