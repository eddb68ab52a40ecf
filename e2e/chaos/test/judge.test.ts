// Each case spoils one thing in the evidence of a good run, and names the checks that must then fail.
import { expect, test } from '@jest/globals';
import { WORKFLOW_STEPS } from '../evidence.ts';
import { judge } from '../judge/index.ts';
import { outstanding } from '../judge/work.ts';

const START = Date.UTC(2026, 0, 1);
const at = (seconds) => START + 1000 * seconds;
const iso = (seconds) => new Date(at(seconds)).toISOString();
const MIB = 2 ** 20;

let serial = 0;
function idAt(seconds) {
  const time = at(seconds).toString(16).padStart(12, '0');
  return `${time.slice(0, 8)}-${time.slice(8)}-7000-8000-${String(++serial).padStart(12, '0')}`;
}

function bill({ books }, id, seconds, more = {}) {
  const usual = { function: 'worker', waitMs: 0, runMs: 1000, memoryMb: 256, status: 200, billed: true };
  const call = { id, startedAt: iso(seconds), ...usual, ...more };
  books.activations.push(call);
  if (call.billed)
    Object.assign(books.usage[0], { calls: books.usage[0].calls + 1, gbSeconds: books.usage[0].gbSeconds + 0.25 });
}

const unrecorded = (e, from, to = from) => e.ran.push({ stream: 'probe', id: 'web', callId: idAt(from), at: at(to) });

function ran(e, stream, id, seconds, key?, record?) {
  const callId = idAt(seconds);
  e.ran.push({ stream, id, callId, key, at: at(seconds) });
  bill(e, callId, seconds, record);
  return callId;
}

const sent = (e, stream, id, receipt, isAcknowledged = true, seconds = 1) =>
  e.sent.push({ stream, id, receipt, isAcknowledged, at: at(seconds), endedAt: at(seconds) });

const fault = (kind, target, from, to = from, more = {}) => ({
  kind,
  target,
  startedAt: at(from),
  endedAt: at(to),
  ...more,
});
const samples = (life, minutes, mibAt, filesAt = (_) => 30) =>
  Array.from({ length: minutes + 1 }, (_, minute) => {
    return { service: 'router', life, at: at(60 * minute), bytes: mibAt(minute) * MIB, openFiles: filesAt(minute) };
  });

/** A router is killed at 100 s, a function is paused from 200 to 210 s, and the database is cut off from 400 to 410 s. */
function goodRun() {
  const output = { id: 'w', ...Object.fromEntries(WORKFLOW_STEPS.map((step) => [step, `w/${step}`])) };
  const e = {
    trafficMs: 1_800_000,
    sent: [],
    ran: [],
    faults: [
      fault('kill', 'router', 100),
      fault('pause', 'fn:web', 200, 210),
      fault('cut', 'router', 400, 410, { peer: 'statestore', droppedPackets: 9 }),
    ],
    timers: [{ name: 'latest', periodMs: 2000, patienceMs: 60_000, from: at(0), to: at(2) }],
    outcomes: {
      asyncStatuses: { invocation: 'succeeded' },
      replies: ['k1', 'k2'],
      runs: [{ name: 'run', id: 'w', phase: 'Succeeded', output }],
      keptKeys: ['s'],
    },
    books: { activations: [], usage: [{ function: 'worker', calls: 0, gbSeconds: 0 }] },
    census: { at: at(900), pods: [{ name: 'pod', function: 'web' }], instances: ['pod'], functions: ['web'] },
    leftovers: [],
    restarts: { router: 1, executor: 0 },
    // It warms up in its first third.
    memory: samples('1', 30, (minute) => 50 + 5 * Math.min(minute, 10)),
    healing: { ms: 5000, unhealed: [] },
  };
  sent(e, 'http', 'h', ran(e, 'http', 'h', 1));
  const receipts = [
    ['async', 'a', 'invocation'],
    ['kafka', 'k1', '0'],
    ['kafka', 'k2', '0'],
    ['state', 's', ''],
    ['deployment', 'd', ''],
  ];
  for (const [stream, id, receipt] of receipts) {
    sent(e, stream, id, receipt);
    ran(e, stream, id, 1, `key-${id}`);
  }
  sent(e, 'workflow', 'w', 'run');
  for (const step of WORKFLOW_STEPS) ran(e, 'workflow', `w/${step}`, 1, step);
  for (const seconds of [0, 2]) ran(e, 'tick:latest', iso(seconds), seconds, `tick-${seconds}`);
  return e;
}

/** The call stays, and so its bill is right, but it was for something else. */
const forget = (id) => (e) =>
  Object.assign(
    e.ran.find((call) => call.id === id),
    { stream: 'probe' },
  );
const swap = (first, second) => (e) => {
  const [a, b] = [first, second].map((id) => e.ran.findIndex((call) => call.id === id));
  [e.ran[a], e.ran[b]] = [e.ran[b], e.ran[a]];
};
const nextTickRunsAt = (seconds) => (e) => {
  forget(iso(0))(e);
  e.ran.find(({ id }) => id === iso(2)).at = at(seconds);
};
const set = (pick, fields) => (e) => Object.assign(pick(e), fields);
const whole = (e) => e;

const SPOILED = [
  ['a 200 with no call', forget('h'), 'Answers of 200 that no function gave'],
  ["a 200 with another call's id", set((e) => e.sent[0], { receipt: 'x' }), 'Answers of 200 that no function gave'],
  ['a 202 with no call', forget('a'), 'Asynchronous calls lost'],
  ['a dead letter', set((e) => e.outcomes, { asyncStatuses: { invocation: 'failed' } }), 'Asynchronous calls lost'],
  ['no 202 at all', set((e) => e.sent[1], { isAcknowledged: false }), 'Asynchronous calls lost'],
  ['a message with no call', forget('k2'), 'Kafka messages or their replies lost'],
  ['a message with no reply', (e) => e.outcomes.replies.pop(), 'Kafka messages or their replies lost'],
  ['a skipped step', forget('w/charge'), 'Workflow runs lost or wrong'],
  ['a run that is stuck', set((e) => e.outcomes.runs[0], { phase: 'Running' }), 'Workflow runs lost or wrong'],
  ['a wrong output', set((e) => e.outcomes.runs[0].output, { ship: 'x' }), 'Workflow runs lost or wrong'],
  ['a lost key', (e) => e.outcomes.keptKeys.pop(), 'Writes of state lost'],
  ['code that never ran', forget('d'), 'Deployments that never served'],
  ['the last tick missing', forget(iso(2)), 'Ticks lost, policy latest'],
  ['a tick passed over too soon', nextTickRunsAt(59), 'Ticks lost, policy latest'],
  ['a repeated HTTP call', (e) => ran(e, 'http', 'h', 2), 'Synchronous calls that ran twice'],
  ['a second run', (e) => e.outcomes.runs.push({ name: 'other', id: 'w' }), 'Starts that made two runs'],
  ['a tick stored twice', (e) => ran(e, 'tick:latest', iso(2), 3, 'other'), 'Repeats under another id'],
  ['swapped messages', swap('k1', 'k2'), 'Messages and ticks out of order'],
  ['swapped ticks', swap(iso(0), iso(2)), 'Messages and ticks out of order'],
  ['a record stored twice', (e) => bill(e, e.ran[0].callId, 1), 'Calls recorded twice'],
  ['two calls under one id', (e) => e.ran.push({ ...e.ran[1] }), 'Calls recorded twice'],
  ['a call added twice', (e) => e.books.usage[0].calls++, "Functions whose totals are not their calls' sum"],
  ['time added twice', (e) => e.books.usage[0].gbSeconds++, "Functions whose totals are not their calls' sum"],
  ['a made-up call, during a fault', (e) => bill(e, idAt(205), 205), 'Billed calls that did not run'],
  [
    'a bill for a fault of the platform',
    (e) => bill(e, idAt(405), 405, { status: 500 }),
    'Billed calls that did not run',
  ],
  ['a record lost 3 s before the kill', (e) => unrecorded(e, 97), 'Calls that ran and have no record'],
  ['a record lost after the kill', (e) => unrecorded(e, 100.5), 'Calls that ran and have no record'],
  ['a record lost in another fault', (e) => unrecorded(e, 405), 'Calls that ran and have no record'],
  [
    'a good call for free',
    (e) => ran(e, 'probe', 'p', 405, '', { billed: false }),
    'Calls that ran and are recorded as free',
  ],
  [
    'a call cut off for no reason',
    (e) => ran(e, 'probe', 'p', 900, '', { billed: false, status: 500 }),
    'Calls that ran and are recorded as free',
  ],
  ['a fault with no target', set((e) => e.faults[1], { error: 'no pod' }), 'Faults that were not made'],
  ['a cut that dropped nothing', set((e) => e.faults[2], { droppedPackets: 0 }), 'Faults that were not made'],
  [
    'a warm call that needed the database',
    (e) => sent(e, 'http', 'x', '500', false, 405),
    'Warm calls that failed with router and pod unharmed',
  ],
  [
    'a failure long after the kill',
    (e) => sent(e, 'http', 'x', '500', false, 150),
    'Warm calls that failed with router and pod unharmed',
  ],
  ['a crash', (e) => e.restarts.executor++, 'Services that crashed by themselves'],
  ['a pod that the executor forgot', (e) => e.census.pods.push({ name: 'stray' }), 'Orphaned pods'],
  ['a pod whose function has gone', (e) => e.census.functions.pop(), 'Orphaned pods'],
  ['a pod that never ends', (e) => e.census.pods.push({ name: 'stuck', deadline: at(800) }), 'Orphaned pods'],
  ['an instance with no pod', (e) => e.census.instances.push('phantom'), 'Orphaned pods'],
  ['a leftover', (e) => e.leftovers.push('Service/x'), 'Objects left once the functions are deleted'],
  ['no healing', (e) => e.healing.unhealed.push('the backlog'), 'From the end of the traffic until all is healed'],
  ['a leak in one replica', (e) => e.memory.push(...samples('2', 30, (minute) => 50 + minute)), 'Memory of router'],
  [
    'a leak of sockets',
    set(whole, {
      memory: samples(
        '1',
        30,
        () => 50,
        (minute) => 3 * minute,
      ),
    }),
    'Memory of router',
  ],
  ['only short lives', set(whole, { memory: samples('1', 14, () => 50) }), 'Memory of router'],
  ['no samples', set(whole, { memory: [] }), 'Memory of any service'],
];

const ALLOWED = [
  ['nothing', whole],
  ['a refused call that never ran', (e) => sent(e, 'async', 'x', '503', false)],
  ['a repeat under the same id', (e) => ran(e, 'kafka', 'k1', 5, 'key-k1')],
  ['a tick passed over after a minute', nextTickRunsAt(60)],
  ["a killed router's last second", (e) => unrecorded(e, 99)],
  ['a call that outlived its router', (e) => unrecorded(e, 99.9, 101)],
  [
    'an answer that was held up until its router was killed',
    (e) => e.faults.push(fault('pause', 'fn:worker', 90, 105)) && unrecorded(e, 90),
  ],
  ['a bill for a call that timed out in a paused pod', (e) => bill(e, idAt(205), 205, { status: 504 })],
  ['a free call whose lease was lost', (e) => ran(e, 'probe', 'p', 405, '', { billed: false, status: 499 })],
  ['a call that failed with its router', (e) => sent(e, 'http', 'x', '0', false, 100)],
  ['a pod in its grace period', (e) => e.census.pods.push({ name: 'going', deadline: at(910) })],
  ['growth in a process that was soon killed', (e) => e.memory.push(...samples('2', 5, (minute) => 20 * minute))],
];

function failuresAfter(change) {
  const evidence = goodRun();
  change(evidence);
  return judge(evidence).flatMap(({ what, met }) => (met ? [] : what));
}

test.each(SPOILED)('%s fails the run', (_, change, check) => expect(failuresAfter(change)).toEqual([check]));

test.each(ALLOWED)('%s does not', (_, change) => expect(failuresAfter(change)).toEqual([]));

test('every check has a case that fails it', () => {
  expect(SPOILED.map(([, , check]) => check)).toEqual(expect.arrayContaining(judge(goodRun()).map(({ what }) => what)));
});

test("the heap's least use stands beside a service's memory, though scrapes were missed", () => {
  const evidence = goodRun();
  for (const [minute, sample] of evidence.memory.entries()) {
    if (minute % 10 !== 3) sample.heapBytes = (minute % 2 ? 90 : 20 + Math.floor(minute / 10)) * MIB;
  }
  expect(judge(evidence).find(({ what }) => what === 'Memory of router').measured).toContain('(heap 21.0 to 22.0)');
});

test('healing waits for whatever has not run', () => {
  const evidence = goodRun();
  expect(outstanding(evidence)).toEqual([]);
  for (const id of ['a', 'w/ship', iso(2)]) forget(id)(evidence);
  expect(outstanding(evidence)).toEqual(['a', 'w', iso(2)]);
});
