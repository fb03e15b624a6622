// A reporter for vitest.
import events from "./events.cjs";

const { describe, emit, name } = events;
// vitest has already printed the values, over many lines.
const oneLine = (value) => String(value).replace(/\n\s*/g, " ");

function visit(task, file, titles) {
  const errors = task.result?.errors ?? [];
  if (task.tasks) {
    if (errors.length && !task.tasks.length) emit("unloadable", "", describe(errors[0]));
    for (const child of task.tasks) visit(child, file, [...titles, child.name]);
  } else if (task.result?.state === "pass") {
    emit("passed", name(file, titles));
  } else if (task.result?.state === "fail") {
    emit("failed", name(file, titles), describe(errors[0], oneLine));
  }
}

export default class {
  onInit(vitest) {
    this.vitest = vitest;
  }

  // Before version 3.
  onFinished() {
    for (const file of this.vitest.state.getFiles()) visit(file, file.filepath, []);
    emit("finished");
  }

  onTestRunEnd() {
    this.onFinished();
  }
}
