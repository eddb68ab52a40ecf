// Wing and Gong's search for a legal order of a history, with Lowe's cache of the configurations already tried.

export interface Operation<Input = unknown, Output = unknown> {
  input: Input;
  calledAt: number;
  /** Both are missing if it failed or never returned. It may then take effect at any later time, or never. */
  output?: Output;
  returnedAt?: number;
}

export interface Model<State, Input, Output> {
  initial: State;
  /** The states that can follow: none if the output is impossible. States are compared as JSON, and never changed. */
  step(state: State, operation: Operation<Input, Output>): State[];
}

export interface Violation {
  /** How many answered operations the longest legal order has. */
  ordered: number;
  /** At the end of that order. */
  state: unknown;
  /** One of these had to come next, and none can. */
  stuck: Operation[];
}

const MAX_CONFIGURATIONS = 1_000_000;

const bit = (index: number) => 1n << BigInt(index);

/** Returns nothing if the history is linearizable, and throws if the search is too long to finish. */
export function findViolation<State, Input, Output>(
  model: Model<State, Input, Output>,
  history: readonly Operation<Input, Output>[],
  maxConfigurations = MAX_CONFIGURATIONS,
): Violation | undefined {
  const sorted = history.toSorted((a, b) => a.calledAt - b.calledAt);
  const answered = sorted.filter(({ returnedAt }) => returnedAt !== undefined);
  const unanswered = sorted.filter(({ returnedAt }) => returnedAt === undefined);
  // `done` and `used` are sets of indices into those two.
  const stack = [{ state: model.initial, done: 0n, used: 0n, ordered: 0 }];
  const tried = new Map<string, bigint[]>();
  let longest: Violation | undefined;
  let configurations = 0;

  for (let top = stack.pop(); top; top = stack.pop()) {
    const { state, done, used, ordered } = top;
    if (ordered === answered.length) return undefined;
    // Whatever can be reached from here could also be reached with fewer unanswered operations spent.
    const key = `${done.toString(32)} ${JSON.stringify(state)}`;
    const earlier = tried.get(key) ?? [];
    if (earlier.some((fewer) => (fewer & used) === fewer)) continue;
    tried.set(key, [...earlier, used]);
    if (++configurations > maxConfigurations) throw new Error(`No verdict after ${maxConfigurations} configurations.`);

    // An operation can be next unless another that is still to be ordered returned before it was called.
    let firstReturn = Infinity;
    const next: [number, Operation<Input, Output>][] = [];
    for (const [index, operation] of answered.entries()) {
      if (operation.calledAt > firstReturn) break;
      if (done & bit(index)) continue;
      firstReturn = Math.min(firstReturn, operation.returnedAt as number);
      next.push([index, operation]);
    }
    if (ordered > (longest?.ordered ?? -1)) longest = { ordered, state, stuck: next.map(([, operation]) => operation) };

    // The last pushed is tried first, so unanswered operations are spent only where nothing else works.
    for (const [index, operation] of unanswered.entries()) {
      if (operation.calledAt > firstReturn || used & bit(index)) continue;
      for (const after of model.step(state, operation)) stack.push({ ...top, state: after, used: used | bit(index) });
    }
    for (const [index, operation] of next.reverse()) {
      for (const after of model.step(state, operation)) {
        stack.push({ state: after, done: done | bit(index), used, ordered: ordered + 1 });
      }
    }
  }
  return longest;
}
