// Part of every JavaScript scenario file, as driver.py is of every Python one.
const _shown = [];
const _unusable = new Error('The job shows something that no reader could work out.');
let _inspect;

function show(value) {
  _shown.push(_inspect(value, _layout));
}

const _layout = { depth: null, breakLength: Infinity, compact: true, maxArrayLength: null };

function _failure(error, settings) {
  const name = error?.constructor?.name ?? String(error);
  if (name === 'ReferenceError' || /call stack|Invalid \w+ length/.test(error?.message)) {
    throw _unusable;
  }
  _shown.push(`throws ${name}${settings.verbatim && error?.message ? `: ${error.message}` : ''}`);
}

function _result(settings) {
  const text = _shown.splice(0).join('\n');
  if (text.length > settings.characters || text.includes('\n    at ')) throw _unusable;
  if (settings.verbatim) return text;
  let hash = 0x811c9dc5; // FNV-1a
  for (let n = 0; n < text.length; n++) hash = Math.imul(hash ^ text.charCodeAt(n), 0x01000193);
  return (hash >>> 0).toString(16).padStart(8, '0');
}

// Yields each promise that a cell returns, so that only cells that need to are waited for.
function* _answer([run, columns], settings) {
  let cells = [[]];
  for (const column of columns) cells = cells.flatMap((cell) => column.map((v) => [...cell, v]));
  if (settings.backwards) cells.reverse();
  const results = [];
  for (const values of cells) {
    _shown.length = 0;
    try {
      const pending = run(...values);
      if (pending) yield pending;
    } catch (error) {
      _failure(error, settings);
    }
    results.push(_result(settings));
  }
  return (settings.backwards ? results.reverse() : results).join('');
}

async function _finish(steps, limited) {
  let step = limited(() => steps.next());
  while (!step.done) {
    step = await step.value.then(
      () => steps.next(),
      (error) => steps.throw(error),
    );
  }
  return step.value;
}

async function _drive(jobs, settings) {
  const load = (name) => (typeof require === 'function' ? require(name) : import(name));
  const vm = await load('vm');
  _inspect = (await load('util')).inspect;
  if (settings.alone) return _finish(_answer(jobs[0], settings), (work) => work());
  // Only vm can stop a loop, and it counts the wall's time, of which a busy machine needs more.
  const context = vm.createContext({});
  const timeout = Math.ceil(500 + 8000 * settings.job_seconds);
  const limited = (work) => vm.runInContext('work()', Object.assign(context, { work }), { timeout });
  const clock = () => process.cpuUsage().user / 1e6;
  const deadline = clock() + settings.seconds;
  const answers = [];
  Error.stackTraceLimit = 1;
  for (const job of jobs) {
    const started = clock();
    if (started > deadline) break;
    const answer = await _finish(_answer(job, settings), limited).catch(() => null);
    answers.push([answer, clock() - started]);
  }
  return JSON.stringify(answers);
}
