// Keeps jest loaded, and runs it once for each request. The arguments are the project's own.
const { createRequire } = require("node:module");
const { existsSync, realpathSync } = require("node:fs");
const { dirname, resolve } = require("node:path");
const { emit, serve } = require("./events.cjs");
const trace = require("./trace.cjs");

const [COMMON_JS, NODE_16] = [1, 100];
const own = createRequire(resolve("package.json"));
const beside = (from, name) => createRequire(realpathSync(from.resolve(`${name}/package.json`)));
const cli = beside(beside(own, "jest"), "jest-cli");
const config = beside(cli, "jest-config");
const entries = ["./build/run.js", "./build/cli/index.js", "./build/index.js"];
const { buildArgv } = cli(
  entries.find((each) => existsSync(resolve(cli.resolve("./package.json"), "..", each))),
);

// ts-jest would check the types of the whole project first, which takes far longer than the tests.
function skipTypeChecks() {
  let folder;
  try {
    folder = dirname(own.resolve("ts-jest/package.json"));
  } catch {
    return;
  }
  const places = ["dist/legacy", "dist"].map((each) => `${folder}/${each}/config/config-set.js`);
  const { ConfigSet } = require(places.find(existsSync));
  const setUp = ConfigSet.prototype._setupConfigSet;
  ConfigSet.prototype._setupConfigSet = function withoutChecks(...rest) {
    setUp.apply(this, rest);
    // As ts-jest does with a whole project. For one file it would follow the package's "type".
    const { options } = this.parsedTsConfig;
    if (options.module >= NODE_16 && !this.useESM) {
      options.module = COMMON_JS;
      delete options.moduleResolution;
    }
    Object.defineProperty(this, "isolatedModules", { get: () => true, set() {} });
  };
}

skipTypeChecks();
const isOld = parseInt(config("./package.json").version) < 27;
process.env.BUILDER_JEST_RUNNER = config.resolve(isOld ? "jest-jasmine2" : "jest-circus/runner");

serve(async (request) => {
  const given = await buildArgv([...process.argv.slice(2), "--runTestsByPath", ...request.files]);
  trace.start();
  try {
    const { results } = await cli("@jest/core").runCLI(
      {
        ...given,
        bail: 0,
        cacheDirectory: `${process.env.BUILDER_CACHE}/jest`,
        ci: true,
        collectCoverage: false,
        coverage: false,
        ignoreProjects: ["lint", "eslint", "prettier", "tsc", "types"],
        passWithNoTests: true,
        reporters: [`${__dirname}/silence.cjs`],
        runInBand: true,
        silent: true,
        testRunner: `${__dirname}/jest_runner.cjs`,
        testTimeout: request.milliseconds,
        watchman: false,
      },
      [process.cwd()],
    );
    for (const { testExecError: error } of results.testResults) {
      if (error && !/must contain at least one test/.test(error.message)) {
        emit("unloadable", "", error.message || error.stack);
      }
    }
  } finally {
    trace.stop();
  }
});
