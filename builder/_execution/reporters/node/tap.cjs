// Runs a framework that can print TAP, such as ava or tap. The arguments are its command.
const { spawnSync } = require("node:child_process");
const { relative } = require("node:path");
const { emit, fail, isWanted, name, request } = require("./events.cjs");

const RESULT =
  /^(not )?ok \d+(?: -)? (.*?)(?: # (time=.*|skip.*|todo.*))?\n(  ---\n[^]*?\n  \.\.\.$)?/gim;
const NOISE = /^  (?:at|stack|duration_ms|source):.*\n(?:   .*\n|\n)*|^  (?:---|\.\.\.)$/gm;
const [program, ...options] = process.argv.slice(2);

for (const file of request().files) {
  const path = relative(process.cwd(), file);
  const { stdout, stderr } = spawnSync(program, [...options, path], {
    encoding: "utf8",
    maxBuffer: 2 ** 26,
  });
  // tap wraps the whole file in one test.
  const output =
    /^# Subtest: (.*)/m.exec(stdout)?.[1] === path ? stdout.replace(/^ {4}/gm, "") : stdout;
  const results = [...`${output}\n`.matchAll(RESULT)].filter(
    ([, , title]) => !title.includes(path) && !title.startsWith("Uncaught exception in"),
  );
  if (!results.length) emit("unloadable", "", /^.*Error\b.*/m.exec(stderr + stdout)?.[0] ?? stderr);
  for (const [whole, failed, title, note = "", details = ""] of results) {
    const test = name(file, [title]);
    if (/^(skip|todo)/i.test(note) || /^# *(skip|todo)/i.test(title) || !isWanted(test)) continue;
    const inner = /^ +not ok .*/m.exec(
      output.split(`# Subtest: ${title}\n`)[1]?.split(whole)[0] ?? "",
    );
    if (failed)
      fail(test, details.replace(NOISE, "").trim() || inner?.[0].trim() || "failed", details);
    else emit("passed", test);
  }
}
emit("finished");
