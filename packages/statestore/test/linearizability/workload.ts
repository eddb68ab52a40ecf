import type { Store } from '@isomer/statestore';
import type { Model } from './checker.ts';

export interface Dice {
  /** A whole number from 0 to `count - 1`. */
  below(count: number): number;
  /** Unique in the history, so that a read names the write that it saw. */
  token(): string;
}

/** What clients do to one scope, stream or lane, and what they may see. Inputs and outputs are JSON. */
export interface Workload<State, Input extends { op: string }, Output> extends Model<State, Input, Output> {
  /** One client's calls. It is sent the output of each, or undefined if that failed. */
  calls(dice: Dice): Generator<Input, never, Output | undefined>;
  /** Made once all clients are gone and the clock is a day ahead. They show all that is stored. */
  finalCalls: Input[];
  perform(store: Store, partition: string, input: Input): Promise<Output>;
  reads: string[];
}

/** Milliseconds on the machine's monotonic clock, which all processes share. */
export const monotonicMs = () => Number(process.hrtime.bigint() / 1000n) / 1000;

export const toText = (bytes: Uint8Array | undefined) => Buffer.from(bytes ?? []).toString();

/** For models that leave no choice: `apply` gives the one output, and the state after it. */
export function deterministic<State, Input, Output>(
  apply: (state: State, input: Input) => [Output, State],
): Model<State, Input, Output>['step'] {
  return (state, { input, output, returnedAt }) => {
    const [expected, after] = apply(state, input);
    return returnedAt === undefined || JSON.stringify(output) === JSON.stringify(expected) ? [after] : [];
  };
}
