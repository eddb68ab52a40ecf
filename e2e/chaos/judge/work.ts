// Nothing that was acknowledged is lost.
import { isDeepStrictEqual } from 'node:util';
import type { Finding } from '../../bench/report.ts';
import { type Evidence, type Ran, type Sent, STREAMS, type Stream, type Timer, WORKFLOW_STEPS } from '../evidence.ts';
import { count, none, repeated } from './finding.ts';

type Ledger = Pick<Evidence, 'sent' | 'ran' | 'timers'>;

const acknowledged = (sent: Sent[], stream: Stream) =>
  sent.filter((one) => one.stream === stream && one.isAcknowledged);

/** In the order in which each first ran. */
const runsOf = (ran: Ran[], stream: string) =>
  Map.groupBy(
    ran.filter((call) => call.stream === stream),
    ({ id }) => id,
  );

const callsFor = ({ stream, id }: Sent) =>
  stream === 'workflow' ? WORKFLOW_STEPS.map((step) => `${id}/${step}`) : [id];

function neverRan({ sent, ran }: Ledger, stream: Stream): Sent[] {
  const runs = runsOf(ran, stream);
  return acknowledged(sent, stream).filter((one) => !callsFor(one).every((id) => runs.has(id)));
}

function ticksOf(ran: Ran[], { name, periodMs, patienceMs, from, to }: Timer) {
  const runs = runsOf(ran, `tick:${name}`);
  const firstRuns = [...runs].map(([id, calls]) => ({ due: Date.parse(id), at: calls[0]?.at ?? 0 }));
  firstRuns.sort((a, b) => a.due - b.due);
  const ticks = { due: 0, passedOver: 0, lost: [] as string[] };
  for (let due = Math.ceil(from / periodMs) * periodMs; due <= to; due += periodMs) {
    ticks.due++;
    const next = firstRuns.find((run) => run.due >= due);
    if (next?.due === due) continue;
    if (next && next.at - due >= patienceMs) ticks.passedOver++;
    else ticks.lost.push(new Date(due).toISOString());
  }
  return ticks;
}

/** What the functions have yet to be called for. */
export const outstanding = (ledger: Ledger): string[] => [
  ...STREAMS.flatMap((stream) => neverRan(ledger, stream).map(({ id }) => id)),
  ...ledger.timers.flatMap((timer) => ticksOf(ledger.ran, timer).lost),
];

function lost(evidence: Evidence, stream: Stream, what: string, isComplete: (one: Sent) => boolean): Finding {
  const promised = acknowledged(evidence.sent, stream);
  const missing = new Set([...neverRan(evidence, stream), ...promised.filter((one) => !isComplete(one))]);
  const repeats = [...runsOf(evidence.ran, stream).values()].reduce((sum, { length }) => sum + length - 1, 0);
  const ids = [...missing].map(({ id }) => id);
  return none(what, ids, promised.length, stream === 'deployment' ? '' : ` (${count(repeats)} repeats)`);
}

/** Of each partition and timer, what first ran ahead of something earlier. */
function outOfOrder({ sent, ran, timers }: Ledger): string[] {
  const partitionOf = new Map(acknowledged(sent, 'kafka').map(({ id, receipt }) => [id, receipt]));
  const places = new Map([...partitionOf.keys()].map((id, place) => [id, place]));
  const messages = [...runsOf(ran, 'kafka').keys()].filter((id) => places.has(id));
  const lines = [
    ...Map.groupBy(messages, (id) => partitionOf.get(id)).values(),
    ...timers.map(({ name }) => [...runsOf(ran, `tick:${name}`).keys()]),
  ];
  const placeOf = (id: string) => places.get(id) ?? Date.parse(id);
  return lines.flatMap((ids) => ids.filter((id, index) => placeOf(id) > placeOf(ids[index + 1] ?? id)));
}

export function judgeWork(evidence: Evidence): Finding[] {
  const { ran, timers, outcomes } = evidence;
  const [replies, keptKeys] = [new Set(outcomes.replies), new Set(outcomes.keptKeys)];
  const runs = new Map(outcomes.runs.map((run) => [run.name, run]));
  const calls = runsOf(ran, 'http');
  const hasSucceeded = ({ id, receipt }: Sent) => {
    const output = { id, ...Object.fromEntries(WORKFLOW_STEPS.map((step) => [step, `${id}/${step}`])) };
    return runs.get(receipt)?.phase === 'Succeeded' && isDeepStrictEqual(runs.get(receipt)?.output, output);
  };
  const keyed = Map.groupBy(
    ran.filter(({ key }) => key),
    ({ stream, id }) => `${stream} ${id}`,
  );
  const rekeyed = [...keyed].filter(([, all]) => new Set(all.map(({ key }) => key)).size > 1).map(([id]) => id);
  const synchronous = ran.filter(({ stream }) => stream === 'http' || stream === 'state').map(({ id }) => id);

  return [
    lost(evidence, 'http', 'Answers of 200 that no function gave', ({ id, receipt }) =>
      (calls.get(id) ?? []).some(({ callId }) => callId === receipt),
    ),
    lost(
      evidence,
      'async',
      'Asynchronous calls lost',
      ({ receipt }) => outcomes.asyncStatuses[receipt] === 'succeeded',
    ),
    lost(evidence, 'kafka', 'Kafka messages or their replies lost', ({ id }) => replies.has(id)),
    lost(evidence, 'workflow', 'Workflow runs lost or wrong', hasSucceeded),
    lost(evidence, 'state', 'Writes of state lost', ({ id }) => keptKeys.has(id)),
    lost(evidence, 'deployment', 'Deployments that never served', () => true),
    ...timers.map((timer) => {
      const { due, passedOver, lost } = ticksOf(ran, timer);
      return none(`Ticks lost, policy ${timer.name}`, lost, due, ` (${count(passedOver)} passed over by the policy)`);
    }),
    none('Synchronous calls that ran twice', repeated(synchronous), synchronous.length),
    none('Starts that made two runs', repeated(outcomes.runs.map(({ id }) => id)), outcomes.runs.length),
    none('Repeats under another id', rekeyed, keyed.size),
    none('Messages and ticks out of order', outOfOrder(evidence)),
  ];
}
