// Part of every JavaScript scenario file, as driver.py is of every Python one.
const _shown = [];
const _unusable = new Error('The job shows something that no reader could work out.');
const _stalled = new Error('A cell loops.');
const _layout = { depth: null, breakLength: Infinity, compact: true, maxArrayLength: null };
// V8 counts calls, and not lines. These make a step about as long as one of Python's.
const [_STEPS_OF_CALL, _STEPS_OF_CELL] = [2, 100];
// A batch of cells is this many steps long. One that has had this much CPU time is in a loop.
const [_BATCH_STEPS, _STALL_MILLISECONDS, _FIRST_STALL_MILLISECONDS] = [100000, 1000, 4000];
let _inspect, _vm, _context;

function show(value) {
  _shown.push(_inspect(value, _layout));
}

function _result(settings, failed, error) {
  if (failed) {
    const name = error?.constructor?.name ?? String(error);
    if (name === 'ReferenceError' || /call stack|Invalid \w+ length/.test(error?.message)) {
      throw _unusable;
    }
    const message = settings.verbatim && error?.message ? `: ${error.message}` : '';
    _shown.push(`throws ${name}${message}`);
  }
  const text = _shown.join('\n');
  if (text.length > settings.characters || text.includes('\n    at ')) throw _unusable;
  return text;
}

// A promise, if the cell returns one.
function _cell(run, values, settings) {
  _shown.length = 0;
  let pending;
  try {
    pending = run(...values);
  } catch (error) {
    return _result(settings, true, error);
  }
  const ended = (failed) => (error) => _result(settings, failed, error);
  return pending ? pending.then(ended(false), ended(true)) : _result(settings, false);
}

// Only vm can stop a loop. It goes by the wall's clock, so work that had to wait is done again.
function _limited(work, milliseconds) {
  for (let timeout = 1.5 * milliseconds; ; timeout *= 2) {
    const before = process.cpuUsage();
    try {
      return _vm.runInContext('work()', Object.assign(_context, { work }), { timeout });
    } catch (error) {
      if (error?.code !== 'ERR_SCRIPT_EXECUTION_TIMEOUT') throw error;
      if (process.cpuUsage(before).user / 1000 > milliseconds) throw _stalled;
    }
  }
}

async function _texts(run, cells, settings, size, milliseconds) {
  const texts = [];
  const batch = () => {
    const found = [];
    for (const values of cells.slice(texts.length, texts.length + size)) {
      found.push(_cell(run, values, settings));
      if (typeof found[found.length - 1] !== 'string') break;
    }
    return found;
  };
  while (texts.length < cells.length) {
    texts.push(...(milliseconds ? _limited(batch, milliseconds) : batch()));
    texts.push(await texts.pop());
  }
  return texts;
}

// The different results, and which of them each cell gave.
async function _answer([run, columns], settings, weight) {
  let cells = [[]];
  for (const column of columns) cells = cells.flatMap((cell) => column.map((v) => [...cell, v]));
  if (settings.backwards) cells.reverse();
  const size = Math.ceil(_BATCH_STEPS / (weight || _STEPS_OF_CELL));
  const texts = await _texts(run, cells, settings, size, weight && _STALL_MILLISECONDS);
  const known = new Map();
  const numbers = texts.map((text) => known.get(text) ?? known.set(text, known.size).size - 1);
  const whole = [...known.keys()].map((text) => Buffer.from(text).toString());
  return [whole, settings.backwards ? numbers.reverse() : numbers];
}

// For each template, the steps of one cell once caches are filled. Counting turns the optimiser off.
async function _weights(jobs, settings, inspector) {
  const session = new inspector.Session();
  const ask = (method, given) =>
    new Promise((done) => session.post(`Profiler.${method}`, given, (_, answer) => done(answer)));
  const calls = async () =>
    (await ask('takePreciseCoverage')).result
      .filter(({ url }) => url && !url.startsWith('node:'))
      .flatMap(({ functions }) => functions)
      .reduce((sum, { ranges }) => sum + ranges[0].count, 0);
  const [weights, attempts] = [new Map(), new Map()];
  session.connect();
  await ask('enable');
  await ask('startPreciseCoverage', { callCount: true, detailed: false });
  for (const [run, columns, template] of jobs) {
    attempts.set(template, (attempts.get(template) ?? 0) + 1);
    if (weights.has(template) || attempts.get(template) > 3) continue;
    const turns = columns.length ? [0, 1, 2] : [0];
    const cells = turns.map((turn) => columns.map((each, n) => each[(n + turn) % each.length]));
    try {
      await _texts(run, cells, settings, cells.length, _FIRST_STALL_MILLISECONDS);
      await calls();
      await _texts(run, cells, settings, cells.length, _FIRST_STALL_MILLISECONDS);
      const steps = Math.ceil(((await calls()) * _STEPS_OF_CALL) / cells.length) + _STEPS_OF_CELL;
      weights.set(template, steps <= settings.cell_steps ? steps : 0);
    } catch (error) {
      if (error === _stalled) break;
    }
  }
  await ask('stopPreciseCoverage');
  session.disconnect();
  return weights;
}

// For each job until the steps are spent: its answer or null, and its steps.
async function _drive(jobs, settings) {
  const load = (name) => (typeof require === 'function' ? require(name) : import(name));
  _vm = await load('vm');
  ({ inspect: _inspect, isDeepStrictEqual: globalThis.isDeepStrictEqual } = await load('util'));
  if (settings.alone) return (await _answer(jobs[0], settings, 0))[0][0];
  _context = _vm.createContext({});
  Error.stackTraceLimit = 1;
  const weights = settings.steps && (await _weights(jobs, settings, await load('inspector')));
  const answers = [];
  let left = settings.steps || Infinity;
  for (const job of jobs) {
    const weight = weights && (weights.get(job[2]) ?? 0);
    let [answer, steps] = [null, job[1].reduce((product, each) => product * each.length, weight)];
    try {
      if (steps > left) steps = 0;
      if (steps || !weights) answer = await _answer(job, settings, weight);
    } catch (error) {
      steps = error === _stalled ? Math.max(steps, settings.stall_steps) : Math.floor(steps / 2);
    }
    answers.push([answer, steps]);
    if ((left -= steps) <= 0) break;
  }
  return JSON.stringify(answers);
}
