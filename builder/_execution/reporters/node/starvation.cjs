// Whether a test spent much of its time waiting for a core.
const { existsSync, readFileSync } = require("node:fs");

const STATISTICS = "/proc/self/schedstat";
const IS_COUNTED = existsSync(STATISTICS);
// Kept now, since tests may replace it.
const now = process.hrtime.bigint;
const waited = () => (IS_COUNTED ? BigInt(readFileSync(STATISTICS, "utf8").split(" ")[1]) : 0n);
const clocks = new Map();

function start(test) {
  clocks.set(test, { since: now(), before: waited() });
}

// The first call after a test's start settles the answer.
function of(test) {
  const clock = clocks.get(test);
  if (!clock) return false;
  return (clock.isStarved ??= 3n * (waited() - clock.before) > now() - clock.since);
}

module.exports = { of, start };
