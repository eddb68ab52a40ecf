// The tests that SQLite and PostgreSQL share.
import type { StoreOptions } from '@isomer/statestore';
import { expect } from '@jest/globals';
import * as fc from 'fast-check';
import type { Flaw } from '../conformance/flaws.ts';
import { findViolation } from './checker.ts';
import { type History, Recorder, unansweredWrites } from './recorder.ts';
import { type Kind, WORKLOADS } from './workloads.ts';

/** The seed settles what each client asks. How their calls interleave is up to the machine. */
const seed = fc.readConfigureGlobal().seed ?? 0;
const KINDS = Object.keys(WORKLOADS) as Kind[];
/** Before a fault, and again after it. */
const CALLS = 50;
const MAX_TRIES = 20;
/** Calls in a round that overlap one of another process. */
const MIN_OVERLAPS = 20;

/** A history that lacked one of these would have proved little. */
const OUTCOMES: Record<Kind, string[]> = {
  key: ['set conflict', 'delete deleted'],
  quota: ['set conflict', 'set full', 'delete deleted'],
  log: ['append appended', 'append conflict', 'append full'],
  queue: ['enqueue duplicate', 'lease again', 'renew accepted', 'ack accepted', 'ack stale', 'kill accepted'],
};

function outcomesOf(histories: History[], kind: Kind): string[] {
  const operations = histories.flatMap((history) => (history.kind === kind ? history.operations : []));
  return operations.map(({ input, output }) => {
    const { status, duplicate, 0: first } = Object(output);
    return `${input.op} ${status ?? (duplicate ? 'duplicate' : first?.attempts > 1 ? 'again' : output)}`;
  });
}

function violationIn({ kind, partition, operations }: History): string | undefined {
  const violation = findViolation(WORKLOADS[kind], operations);
  return violation && `${partition}, seed ${seed}: ${JSON.stringify(violation, undefined, 1)}`;
}

function overlapping({ operations }: History): number {
  const answered = operations.filter(({ returnedAt }) => returnedAt);
  return answered.filter((a) =>
    answered.some((b) => a.client !== b.client && a.calledAt < b.calledAt && b.calledAt < Number(a.returnedAt)),
  ).length;
}

export type Fault = (recorder: Recorder) => Promise<unknown>;

/** Plays a round with the fault in its middle, again and again until that leaves a write in doubt. */
async function strike(recorder: Recorder, kind: Kind, name: string, fault: Fault): Promise<void> {
  for (let tries = 0; tries < MAX_TRIES; tries++) {
    const history = recorder.begin(kind);
    await recorder.progress(CALLS);
    await fault(recorder);
    await recorder.progress(CALLS);
    if (unansweredWrites(history).some(({ isInDoubt }) => isInDoubt)) return;
  }
  throw new Error(`In ${MAX_TRIES} tries, ${name} left no write of "${kind}" in doubt.`);
}

/** Every workload meets every fault. */
export async function expectLinearizable(options: StoreOptions, faults: Record<string, Fault>): Promise<void> {
  await using recorder = new Recorder({ ...options, seed });
  const played: History[] = [];
  for (const kind of KINDS) {
    for (const [name, fault] of Object.entries(faults)) await strike(recorder, kind, name, fault);
    const history = recorder.begin(kind);
    played.push(history);
    const isRich = () => OUTCOMES[kind].every((outcome) => outcomesOf([history], kind).includes(outcome));
    for (let tries = 0; tries < MAX_TRIES && !(isRich() && overlapping(history) >= MIN_OVERLAPS); tries++) {
      await recorder.progress(CALLS);
    }
  }
  const histories = await recorder.finish();

  expect(histories.flatMap((history) => violationIn(history) ?? [])).toEqual([]);
  for (const history of played) {
    expect(overlapping(history)).toBeGreaterThanOrEqual(MIN_OVERLAPS);
    expect([...new Set(outcomesOf([history], history.kind))]).toEqual(expect.arrayContaining(OUTCOMES[history.kind]));
  }
}

const FLAWED: [Flaw, Kind][] = [
  ['compare-and-swap as a read and then a write', 'key'],
  ['a quota as a count and then a write', 'quota'],
  ['an append as a look at the head and then a write', 'log'],
  ['settling without the epoch', 'queue'],
];

export async function expectFlawsRejected(options: StoreOptions): Promise<void> {
  await using recorder = new Recorder({ ...options, seed });
  for (const [flaw, kind] of FLAWED) {
    // A race is not lost in every round. The verdict that counts is the last, when every report is in.
    for (let tries = 0; tries < MAX_TRIES; tries++) {
      const history = recorder.begin(kind, flaw);
      await recorder.progress(3 * CALLS);
      recorder.begin(kind);
      await recorder.progress(CALLS);
      if (violationIn(history)) break;
    }
  }
  const rejected = (await recorder.finish()).filter(violationIn);
  expect([...new Set(rejected.map(({ flaw }) => flaw ?? 'none'))]).toEqual(FLAWED.map(([flaw]) => flaw));
}
