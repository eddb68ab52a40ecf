import type { Clock, Store } from '../store.ts';
import { deadLetterCases } from './dead-letters.ts';
import { keyValueCases } from './key-values.ts';
import { leaseCases } from './leases.ts';
import { logCases } from './log.ts';
import { namespaceCases } from './namespaces.ts';
import { queueCases } from './queues.ts';
import { storeCases } from './store.ts';
import { VirtualClock } from './support.ts';

export interface ConformanceOptions {
  /** Registers a test, as that of node:test, Jest or Vitest does. The tests fail by rejecting. */
  test(name: string, run: () => Promise<void>): unknown;
  /** An empty store that takes its time from `clock`, and sweeps only when asked. The suite closes it. */
  open(clock: Clock): Store | Promise<Store>;
}

const GROUPS = {
  keys: keyValueCases,
  log: logCases,
  queues: queueCases,
  leases: leaseCases,
  'dead letters': deadLetterCases,
  namespaces: namespaceCases,
  store: storeCases,
};

/** Registers the tests that hold a driver to the promises of `Store`. */
export function storeConformance({ test, open }: ConformanceOptions): void {
  for (const [group, cases] of Object.entries(GROUPS)) {
    for (const [name, run] of Object.entries(cases)) {
      test(`${group}: ${name}`, async () => {
        const clock = new VirtualClock();
        await using store = await open(clock);
        await run({ store, kv: store.kv, queues: store.queues, log: store.log, clock });
      });
    }
  }
}
