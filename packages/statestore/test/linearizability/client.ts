// A process that calls the store until its standard input, which names the rounds, ends. It reports on descriptor 3.
import { createHash } from 'node:crypto';
import { writeSync } from 'node:fs';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import { isUnavailable } from '@isomer/statestore';
import { type Flaw, withFlaw } from '../conformance/flaws.ts';
import { type Dice, monotonicMs } from './workload.ts';
import { type Kind, openOnHistoryTime, WORKLOADS } from './workloads.ts';

/** Each round has a scope, stream or lane of its own, which keeps the histories short enough to search. */
export interface Round {
  partition: string;
  kind: Kind;
  flaw?: Flaw | undefined;
}

export type Report =
  | { call: number; partition: string; input: { op: string }; at: number }
  | { call: number; output: unknown; at: number }
  | { call: number; failed: true };

/** More than one, so that a driver's batches have several writes. */
const CALLERS = 2;

const { name, seed, ...options } = JSON.parse(process.argv[2] as string);
const store = openOnHistoryTime(options);
let round: Round | undefined;
let isEnding = false;
let [calls, tokens] = [0, 0];

/** Written before the call goes on, so no kill can hide a call that was made. */
const report = (line: Report) => writeSync(3, `${JSON.stringify(line)}\n`);

function diceFor(caller: number, { partition }: Round): Dice {
  let rolls = 0;
  const roll = () => createHash('sha256').update(`${seed} ${name} ${caller} ${partition} ${rolls++}`).digest();
  return { below: (count) => roll().readUInt32BE() % count, token: () => `${name}.${tokens++}` };
}

/** Writes that fail all through an outage would prove nothing, and each would double the search. */
async function untilAvailable(): Promise<void> {
  while (!isEnding && (await store.ready().then(() => false, isUnavailable))) await sleep(20);
}

async function play(caller: number, own: Round): Promise<void> {
  const { partition, kind, flaw } = own;
  const dice = diceFor(caller, own);
  const inputs = WORKLOADS[kind].calls(dice);
  const used = flaw ? withFlaw(store, flaw) : store;
  for (let output: unknown; round === own; await sleep(1 + dice.below(3))) {
    const input = inputs.next(output).value;
    const call = calls++;
    report({ call, partition, input, at: monotonicMs() });
    try {
      output = await WORKLOADS[kind].perform(used, partition, input);
      report({ call, output, at: monotonicMs() });
    } catch (error) {
      if (!isUnavailable(error)) throw error;
      report({ call, failed: true });
      output = undefined;
      await untilAvailable();
    }
  }
}

async function keepPlaying(caller: number): Promise<void> {
  while (!isEnding) await (round ? play(caller, round) : sleep(5));
}

createInterface(process.stdin)
  .on('line', (line) => {
    round = JSON.parse(line);
  })
  .on('close', () => {
    isEnding = true;
    round = undefined;
  });
await untilAvailable();
await Promise.all(Array.from({ length: CALLERS }, (_, caller) => keepPlaying(caller)));
await store.close();
