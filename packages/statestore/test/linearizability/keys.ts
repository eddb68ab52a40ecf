import { deterministic, toText, type Workload } from './workload.ts';

type Entry = { value: string; version: number };
/** By key, and the keys are 0, 1 and so on. */
type State = (Entry | null)[];
type Input =
  | { op: 'get'; key: number }
  | { op: 'list' }
  | { op: 'set'; key: number; value: string; ifVersion?: number | undefined; maxKeys?: number | undefined }
  | { op: 'delete'; key: number; ifVersion?: number | undefined };
/** A write gives its version, or why it was refused. */
type Output = Entry | null | string[] | number | string;

function apply(state: State, input: Input): [Output, State] {
  const keys = state.flatMap((entry, key) => (entry ? [`${key}`] : []));
  if (input.op === 'list') return [keys, state];
  const entry = state[input.key] ?? null;
  if (input.op === 'get') return [entry, state];
  const version = entry?.version ?? 0;
  if ((input.ifVersion ?? version) !== version) return ['conflict', state];
  if (input.op === 'delete') return ['deleted', state.with(input.key, null)];
  if (!entry && keys.length >= (input.maxKeys ?? Infinity)) return ['full', state];
  return [version + 1, state.with(input.key, { value: input.value, version: version + 1 })];
}

/** A scope of `count` keys, whose writers all name `maxKeys`. */
export function keysWorkload(count: number, maxKeys?: number): Workload<State, Input, Output> {
  const initial: State = Array(count).fill(null);
  return {
    initial,
    step: deterministic(apply),
    reads: ['get', 'list'],
    finalCalls: initial.map((_, key) => ({ op: 'get', key })),

    *calls({ below, token }) {
      for (;;) {
        const key = below(count);
        const roll = below(maxKeys ? 12 : 7);
        if (roll < 5) {
          const ifVersion = ((yield { op: 'get', key }) as Entry | null | undefined)?.version ?? 0;
          if (roll === 0 && ifVersion > 0) yield { op: 'delete', key, ifVersion };
          else yield { op: 'set', key, value: token(), ifVersion, maxKeys };
        } else if (roll === 7) yield { op: 'list' };
        else yield roll % 2 ? { op: 'set', key, value: token(), maxKeys } : { op: 'delete', key };
      }
    },

    async perform({ kv }, keyspace, input) {
      const scope = { namespace: 'team', owner: 'proof', keyspace };
      if (input.op === 'list') return kv.list(scope);
      const key = `${input.key}`;
      if (input.op === 'delete') return kv.delete(scope, key, { ifVersion: input.ifVersion });
      if (input.op === 'get') {
        const entry = await kv.get(scope, key);
        return entry ? { value: toText(entry.value), version: entry.version } : null;
      }
      const result = await kv.set(scope, key, Buffer.from(input.value), { ifVersion: input.ifVersion, maxKeys });
      return result.status === 'written' ? result.version : result.status;
    },
  };
}
