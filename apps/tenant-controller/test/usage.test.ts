import { packages } from '@isomer/api';
import { runStreamPrefix } from '@isomer/protocol/workflow-api';
import { silentLogger } from '@isomer/service';
import { ManualClock } from '@isomer/service/testing';
import { openStore } from '@isomer/statestore';
import { streamOf } from '@isomer/topics';
import { expect, jest, test } from '@jest/globals';
import { Meter } from '../src/control/usage.ts';
import { Literals } from '../src/data/literals.ts';
import { bytesInStore } from '../src/data/stored.ts';

const EVERY_MS = 10_000;
const { signal } = new AbortController();
const namesOf = (count) => Array.from({ length: count }, (_, n) => `t${n}`);

/** Its tenants have a quota of 100 bytes, and have been counted twice. */
async function meterOf(count) {
  const tenantOf = (name) => ({
    metadata: { name, uid: `uid-${name}` },
    spec: { namespace: name, quotas: { storedBytes: '100' } },
  });
  const data = new Map();
  const countData = jest.fn(async (names) => names.map((name) => data.get(name) ?? 0));
  const meter = new Meter({
    ...{ claims: { servedIn: tenantOf }, clock: new ManualClock(), everyMs: EVERY_MS },
    ...{ countCode: async () => 10, countData, onChange() {} },
  });
  const pauseAfter = async (name) => (await meter.measure(name, signal)).againInMs;
  for (const name of [...namesOf(count), ...namesOf(count)]) await pauseAfter(name);
  countData.mockClear();
  return { meter, data, countData, pauseAfter, tenantOf };
}

test.each([
  [5, EVERY_MS],
  [50, 10 * EVERY_MS],
  [500, 15 * 60_000],
])('each of %i resting tenants is counted in full every %i ms', async (count, pauseMs) => {
  const { pauseAfter } = await meterOf(count);
  expect(await pauseAfter('t0')).toBe(pauseMs);
});

test('one look finds the resting tenant that writes, which is then counted often while it changes or is full', async () => {
  const { meter, data, countData, pauseAfter, tenantOf } = await meterOf(500);
  expect(await meter.stirred()).toEqual([]);
  data.set('t7', 20).set('t8', 20);
  meter.forget(tenantOf('t8'));
  expect(await meter.stirred()).toEqual(['t7']);
  expect(countData).toHaveBeenCalledTimes(2);

  expect([await pauseAfter('t7'), await pauseAfter('t7')]).toEqual([EVERY_MS, 15 * 60_000]);
  expect(await meter.stirred()).toEqual([]);
  data.set('t7', 90);
  expect([await pauseAfter('t7'), await pauseAfter('t7')]).toEqual([EVERY_MS, EVERY_MS]);
});

test('the data of more namespaces than a page holds is counted in a few questions', async () => {
  await using store = openStore({ driver: 'memory' });
  const event = (bytes) => [{ type: '', payload: new Uint8Array(bytes) }];
  await store.kv.set({ namespace: 't1', owner: 'o', keyspace: 'k' }, 'key', new Uint8Array(4));
  await store.log.append(streamOf({ namespace: 't1', topic: 'news' }), event(10));
  await store.log.append(`${runStreamPrefix('t1100')}run`, event(20));
  const asked = [jest.spyOn(store.namespaces, 'bytes'), jest.spyOn(store.log, 'bytesUnder')];
  const bytes = await bytesInStore({ store }, namesOf(1200));
  expect([...bytes.entries()].filter(([, count]) => count > 0)).toEqual([
    [1, 17],
    [1100, 20],
  ]);
  expect(asked.map(({ mock }) => mock.calls.length)).toEqual([2, 4]);
});

test("after a start, a namespace's inline code is read by one list, and only once", async () => {
  const items = namesOf(20).map((name) => ({
    metadata: { namespace: 'team', name, uid: name, generation: 1 },
    spec: { deployment: { literal: 'AAAA' } },
  }));
  const client = {
    snapshot: async () => ({ items: items.map(({ metadata }) => ({ metadata })), resourceVersion: '1' }),
    watch: () => ({ [Symbol.asyncIterator]: () => ({ next: () => new Promise(() => {}) }) }),
    forEach: jest.fn(async (_kind, _options, visit) => items.forEach(visit)),
    get: jest.fn(),
  };
  const literals = new Literals({ client, log: silentLogger, clock: new ManualClock() }, () => {});
  await literals.start(signal);
  expect([await literals.bytesIn('team', signal), await literals.bytesIn('team', signal)]).toEqual([60, 60]);
  expect(client.forEach.mock.calls).toEqual([
    [packages, expect.objectContaining({ namespace: 'team' }), expect.anything()],
  ]);
  expect(client.get).not.toHaveBeenCalled();
});
