// Mistakes that a driver's author could make, each laid over a store that works.
import { setTimeout as sleep } from 'node:timers/promises';
import type { EventLog, KeyValues, Queues, Store } from '@isomer/statestore';

interface Changes {
  kv?: Partial<KeyValues>;
  queues?: Partial<Queues>;
  log?: Partial<EventLog>;
  sweep?: Store['sweep'];
}

/** Stands for the way to a database and back. */
const roundTrip = () => sleep(2);
const MOST_EPOCHS = 20;

const FLAWS = {
  'compare-and-swap as a read and then a write': ({ kv }) => ({
    kv: {
      async set(scope, key, value, { ifVersion, ...options } = {}) {
        if (ifVersion !== undefined) {
          if (((await kv.get(scope, key))?.version ?? 0) !== ifVersion) return { status: 'conflict' };
          await roundTrip();
        }
        return kv.set(scope, key, value, options);
      },
    },
  }),
  'a quota as a count and then a write': ({ kv }) => ({
    kv: {
      async set(scope, key, value, { maxKeys = Infinity, ...options } = {}) {
        const others = (await kv.list(scope)).filter((other) => other !== key);
        if (others.length >= maxKeys) return kv.set(scope, key, value, { ...options, maxKeys });
        await roundTrip();
        return kv.set(scope, key, value, options);
      },
    },
  }),
  'an append as a look at the head and then a write': ({ log }) => ({
    log: {
      async append(stream, events, { expectedHead, ...options } = {}) {
        const { head } = await log.info(stream);
        if (head !== (expectedHead ?? head)) return { status: 'conflict', head };
        await roundTrip();
        return log.append(stream, events, options);
      },
    },
  }),
  'settling without the epoch': ({ queues }) => ({
    queues: {
      async settle({ id, epoch }, settlement) {
        for (let guess = epoch; guess < epoch + MOST_EPOCHS; guess++) {
          if ((await queues.settle({ id, epoch: guess }, settlement)) === 'accepted') return 'accepted';
        }
        return 'stale';
      },
    },
  }),
  'follow-ups as a second step': ({ queues }) => ({
    queues: {
      async settle(receipt, settlement) {
        if (!('followUps' in settlement)) return queues.settle(receipt, settlement);
        const { followUps = [], ...alone } = settlement;
        if ((await queues.settle(receipt, alone)) === 'stale') return 'stale';
        await roundTrip();
        for (const message of followUps) await queues.enqueue(message);
        return 'accepted';
      },
    },
  }),
  'a renewal that changes nothing': () => ({ queues: { renew: async () => 'accepted' } }),
  'dedup keys ignored': ({ queues }) => ({
    queues: { enqueue: (message) => queues.enqueue({ ...message, dedupKey: undefined }) },
  }),
  'a redrive across namespaces': ({ queues }) => ({
    queues: { redrive: ({ queue }, ids) => queues.redrive({ queue }, ids) },
  }),
  'keys in the order of UTF-16': ({ kv }) => ({ kv: { list: async (...args) => (await kv.list(...args)).sort() } }),
  'expiry one millisecond late': ({ kv }) => ({
    kv: {
      set: (scope, key, value, options) =>
        kv.set(scope, key, value, { ...options, ttlMs: options?.ttlMs && options.ttlMs + 1 }),
    },
  }),
  'lone surrogates replaced': ({ kv }) => ({ kv: { get: (scope, key) => kv.get(scope, key.toWellFormed()) } }),
  'no sweep': () => ({ sweep: async () => 0 }),
} satisfies Record<string, (store: Store) => Changes>;

export type Flaw = keyof typeof FLAWS;

function overlay<T extends object>(base: T, changes: object = {}): T {
  return new Proxy(base, {
    get(target, name) {
      const found = Reflect.get(name in changes ? changes : target, name);
      // Not bound: Node 24's `await using` takes a bound function for no function.
      return typeof found === 'function' ? (...args) => found.apply(target, args) : found;
    },
  });
}

export function withFlaw(store: Store, flaw: Flaw): Store {
  const { kv, queues, log, ...others }: Changes = FLAWS[flaw](store);
  const parts = { kv: overlay(store.kv, kv), queues: overlay(store.queues, queues), log: overlay(store.log, log) };
  return overlay(store, { ...parts, ...others });
}
