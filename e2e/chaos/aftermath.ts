// Waits for the platform to heal, and gathers the evidence. A wait that runs out is left for the judge to fail.
import { once } from 'node:events';
import { describeError } from '@isomer/service/errors';
import { workloadObjects } from '../support/workloads.ts';
import { type Evidence, type Injected, type Outcomes, STREAMS, type Stream, type Timer } from './evidence.ts';
import { batchesOf } from './inquiry.ts';
import { judgeBilling } from './judge/billing.ts';
import { HEALING_LIMIT_MS, orphans } from './judge/health.ts';
import { outstanding } from './judge/work.ts';
import { isReady } from './parties.ts';
import { insist, persist } from './persist.ts';
import type { Rig } from './rig.ts';
import { isFunction, ROUTER } from './schedule.ts';
import { FUNCTIONS, removeTriggers } from './workload.ts';

const SETTLING_MS = 60_000;
const ROUTER_PORT = 8888;
const KEYS_IN_A_CALL = 50;

/** `flowing` resolves when the last of the traffic has been answered. */
export async function heal(rig: Rig, timers: Timer[], flowing: Promise<void>): Promise<Evidence['healing']> {
  const { parties, traffic, ledger, inquiry } = rig;
  const began = Date.now();
  const signal = AbortSignal.any([rig.interrupted, AbortSignal.timeout(HEALING_LIMIT_MS)]);
  const overdue = once(signal, 'abort');
  const unhealed: string[] = [];
  async function until(what: string, check: () => unknown): Promise<void> {
    let complaint: string | undefined = 'no answer';
    const checking = persist({ signal }, async () => {
      try {
        await check();
        complaint = undefined;
      } catch (error) {
        complaint = describeError(error);
        throw error;
      }
    });
    await Promise.race([checking.catch(() => {}), signal.aborted || overdue]);
    if (complaint) unhealed.push(`${what}: ${complaint}`);
  }

  await Promise.all([
    until('the traffic', () => flowing),
    ...STREAMS.map((stream) => until(`new work (${stream})`, () => traffic.send(stream))),
    until('the services', async () => {
      await parties.refresh();
      const unready = parties.names.filter((party) => !isFunction(party) && !parties.podsOf(party).every(isReady));
      insist(unready.length === 0, `${unready} is not ready`);
      for (const address of parties.addressesOf(ROUTER))
        for (const name of FUNCTIONS) await traffic.probe(name, { router: `http://${address}:${ROUTER_PORT}` });
    }),
  ]);
  await until('the backlog', async () => {
    const waiting = outstanding({ ...ledger, timers });
    insist(waiting.length === 0, `${waiting.length} have not run, such as ${waiting[0]}`);
    insist(!(await inquiry.hasPendingCalls()), 'asynchronous calls are pending');
    const running = (await inquiry.runs()).find(({ phase }) => ['Pending', 'Running'].includes(phase ?? 'Pending'));
    insist(!running, `the run ${running?.name} has not ended`);
  });
  rig.interrupted.throwIfAborted();
  return { ms: Date.now() - began, unhealed };
}

/** Reads until `isSettled`, or for as long as that may take, and resolves to the last reading. */
async function settled<T>({ interrupted }: Rig, read: () => Promise<T>, isSettled: (value: T) => boolean): Promise<T> {
  const deadline = Date.now() + SETTLING_MS;
  return persist({ limitMs: 2 * SETTLING_MS, signal: interrupted }, async () => {
    const value = await read();
    insist(isSettled(value) || Date.now() > deadline, 'It has not settled.');
    return value;
  });
}

async function outcomesOf(rig: Rig): Promise<Outcomes> {
  const { ledger, inquiry, kafka, topic, traffic } = rig;
  const promised = (stream: Stream) => ledger.sent.filter((one) => one.stream === stream && one.isAcknowledged);
  const idsOf = (stream: Stream) => promised(stream).map(({ id }) => id);
  const read = <T>(ask: () => Promise<T>) => settled(rig, ask, () => true);
  async function keptKeys(): Promise<string[]> {
    const kept: string[] = [];
    for (const recall of batchesOf(idsOf('state'), KEYS_IN_A_CALL))
      kept.push(...((await read(() => traffic.probe('worker', { recall }))) as string[]).filter(Boolean));
    return kept;
  }
  const [asyncStatuses, runs, replies, kept] = await Promise.all([
    read(() => inquiry.asyncStatuses(promised('async').map(({ receipt }) => receipt))),
    read(() => inquiry.runs()),
    settled(
      rig,
      async () => (await kafka.read(topic.respTopic)).map(({ payload }) => String(payload).replaceAll('"', '')),
      (ids) => new Set(idsOf('kafka')).isSubsetOf(new Set(ids)),
    ),
    keptKeys(),
  ]);
  return { asyncStatuses, runs, replies, keptKeys: kept };
}

export async function gather(rig: Rig, faults: Injected[]) {
  const { client, ledger, inquiry, namespace } = rig;
  const outcomes = await outcomesOf(rig);
  await removeTriggers(client);
  const [census, { ran, books }] = await Promise.all([
    settled(
      rig,
      () => inquiry.census(),
      (found) => orphans(found).length === 0,
    ),
    settled(
      rig,
      async () => ({ books: await inquiry.books(), ran: [...ledger.ran], faults }),
      (reading) => judgeBilling(reading).every(({ met }) => met),
    ),
  ]);
  await namespace.kubectl('delete', 'functions,environments', '--all', '--wait=false');
  const leftovers = await settled(
    rig,
    () => workloadObjects(client),
    (objects) => objects.length === 0,
  );
  return { outcomes, census, ran, books, leftovers };
}
