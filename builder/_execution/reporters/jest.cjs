// A reporter for jest.
const { emit, name } = require("./events.cjs");

module.exports = class {
  onTestResult(_, { testFilePath, testExecError, testResults }) {
    if (testExecError) emit("unloadable", "", testExecError.message || testExecError.stack);
    for (const { ancestorTitles, title, status, failureMessages } of testResults) {
      const test = name(testFilePath, [...ancestorTitles, title]);
      if (status === "passed" || status === "failed") emit(status, test, failureMessages[0]);
    }
  }

  onRunComplete() {
    emit("finished");
  }
};
