// Seeded workflows, and functions whose replies depend only on what they are sent.
export function seeded(seed: number) {
  let state = seed;
  return () => {
    state = (Math.imul(state, 1_664_525) + 1_013_904_223) >>> 0;
    return (Math.imul(state ^ (state >>> 15), 0x2c1b3c6d) >>> 0) / 2 ** 32;
  };
}

const task = (name: string, more = {}) => ({ type: 'Task', function: { type: 'name', name }, ...more });

/** Each gives states that begin with `at` and go on by `exit`. */
const PLAIN = {
  task: (at, exit) => ({ [at]: task('note', exit) }),
  retry: (at, exit) => ({ [at]: task('flaky', { retry: { maxAttempts: 3 }, ...exit }) }),
  wait: (at, exit) => ({ [at]: { type: 'Wait', duration: '3s', ...exit } }),
  approval: (at, exit) => ({ [at]: task('ask', { callback: { timeout: '1h' }, resultPath: '$.answer', ...exit }) }),
  resume: (at, exit) => ({ [at]: task('mended', exit) }),
  caught: (at, exit) => ({
    [at]: task('refuse', { catch: [{ errorType: 'Declined', next: `${at}-undo`, resultPath: '$.error' }], ...exit }),
    [`${at}-undo`]: task('note', exit),
  }),
  loop: (at, exit) => ({
    [at]: task('count', { next: `${at}-again` }),
    [`${at}-again`]: {
      type: 'Choice',
      choices: [{ variable: '$.odd', booleanEquals: true, next: at }],
      default: `${at}-out`,
    },
    [`${at}-out`]: task('note', exit),
  }),
};

const FORKS = {
  parallel: (at, exit, branch) => ({
    [at]: { type: 'Parallel', branches: [branch(), branch()], resultPath: `$.${at}`, ...exit },
  }),
  map: (at, exit, branch) => ({
    [at]: {
      type: 'Map',
      itemsPath: '$.items',
      maxConcurrency: 2,
      branches: [branch()],
      resultPath: `$.${at}`,
      ...exit,
    },
  }),
  abandoned: (at, exit) => ({
    [at]: {
      type: 'Parallel',
      branches: ['hang', 'refuse'].map((name) => ({
        startAt: `${at}-${name}`,
        states: { [`${at}-${name}`]: task(name, { end: true }) },
      })),
      catch: [{ errorType: 'Fission.BranchFailed', next: `${at}-undo`, resultPath: '$.error' }],
      ...exit,
    },
    [`${at}-undo`]: task('note', exit),
  }),
};

/** Any three seeds in a row have every kind of state between them. */
export function scenarioFor(seed: number) {
  const random = seeded(seed);
  const [plain, forks] = [Object.values(PLAIN), Object.values(FORKS)];
  const anyPlain = () => plain[Math.floor(random() * plain.length)];
  let names = 0;
  function machine(pieces) {
    const starts = pieces.map(() => `s${names++}`);
    const branch = () => machine([anyPlain()]);
    const exitOf = (index) => (starts[index + 1] ? { next: starts[index + 1] } : { end: true });
    const states = pieces.map((piece, index) => piece(starts[index], exitOf(index), branch));
    return { startAt: starts[0], states: Object.assign({}, ...states) };
  }
  const pieces = [forks[seed % 3], ...plain.filter((_, index) => index % 3 === seed % 3)];
  pieces.splice(Math.floor(random() * pieces.length), 0, pieces.shift());
  return { spec: machine(pieces), input: { trail: [], items: [0, 1, 2].map((item) => ({ item, trail: [] })) } };
}

/** Undefined for a function that never answers. Each adds to the trail, so a lost or repeated step shows in the result. */
export function replyOf(name: string, { state, attempt, input, isMended }) {
  const noted = { ...input, trail: [...input.trail, state] };
  if (name === 'hang') return undefined;
  if (name === 'refuse') return [402, { errorType: 'Declined', cause: state }];
  if (name === 'flaky' && attempt < 3) return [500, 'try again'];
  if (name === 'mended' && !isMended) return [400, 'not yet'];
  return [200, name === 'count' ? { ...noted, odd: !input.odd } : noted];
}
