import { configMaps } from '@isomer/api';
import { eventually } from '@isomer/service/testing';
import { afterAll, afterEach, beforeAll, expect, jest, test } from '@jest/globals';
import { Catalog } from '../src/entities/catalog.ts';
import { toResources } from '../src/entities/mapping.ts';
import { resourceName } from '../src/entities/names.ts';
import { Scanner } from '../src/entities/scanner.ts';
import { ORPHAN_AGE_MS, sweep } from '../src/entities/sweeper.ts';
import { createWorld, pairs, refusal, script } from './entity-world.ts';

let world;
beforeAll(async () => {
  world = await createWorld();
});
afterEach(() => jest.restoreAllMocks());
afterAll(() => world.close());

const MIB = 2 ** 20;

test('lists, counts and creates among large entities, without reading them all at once', async () => {
  const ann = await world.tenant();
  const annotations = pairs({ note: 'x'.repeat(40_000) });
  for (let updated = 1; updated <= 60; updated++) {
    const trigger = { type: 'trigger', name: `t${updated}`, version: '0.0.1', publish: false, parameters: [] };
    await world.client.create(configMaps, toResources({ ...trigger, updated, annotations }, ann).head);
  }
  const [whole, paged] = [jest.spyOn(world.client, 'snapshot'), jest.spyOn(world.client, 'forEach')];
  const { body } = await ann.get('triggers?skip=5&limit=40');
  expect(body.map(({ name }) => name)).toEqual(Array.from({ length: 40 }, (_, at) => `t${55 - at}`));
  for (const trigger of body) expect(trigger.annotations).toEqual(annotations);
  expect((await ann.get('triggers?count=true')).body).toEqual({ triggers: 60 });
  const limited = ann.on(world.replica({ OPENWHISK_MAX_ENTITIES: '61' }));
  expect((await limited.put('triggers/last', {})).status).toBe(200);
  expect(await limited.put('triggers/over', {})).toEqual(refusal(403, '61 entities'));
  expect(whole).not.toHaveBeenCalled();
  expect(new Set(paged.mock.calls.map(([, { pageSize }]) => pageSize))).toEqual(new Set([50]));
});

test("a namespace's scans take turns, and keep at most 32 MiB", async () => {
  const [started, held] = [[], Promise.withResolvers()];
  const scanner = new Scanner({
    async forEach(_, { namespace }, visit) {
      started.push(namespace);
      await held.promise;
      for (let count = 0; count < 33; count++) visit({});
    },
  });
  const scan = (namespace, kept) => scanner.metadata([configMaps], { namespace }, () => kept);
  const scans = [scan('a', 'x'.repeat(MIB)).catch(({ status }) => status), scan('a', 1), scan('b', 1)];
  await eventually(() => expect(started).toEqual(['a', 'b']));
  held.resolve();
  expect(await Promise.all(scans)).toEqual([413, Array(33).fill(1), Array(33).fill(1)]);
});

test('the cache lets the oldest read go past 32 MiB', async () => {
  const catalog = new Catalog(world.client, world.clock, 200);
  const reads = [];
  for (const key of 'abacdb')
    await catalog.reused(`space/${key}`, async () => {
      reads.push(key);
      return 'x'.repeat(10 * MIB);
    });
  expect(reads.join('')).toBe('abcdb');
});

test('a feed call through a binding counts among the requests in flight', async () => {
  const ann = await world.tenant();
  await ann.put('packages/clock', { binding: { namespace: 'whisk.system', name: 'alarms' } });
  const replica = world.replica({ OPENWHISK_MAX_IN_FLIGHT: '1' });
  const [limited, held] = [ann.on(replica), Promise.withResolvers()];
  const removal = jest.spyOn(replica.services.catalog, 'forget');
  const get = world.client.get.bind(world.client);
  const reads = jest
    .spyOn(world.client, 'get')
    .mockImplementation((...given) => held.promise.then(() => get(...given)));
  const call = () => limited.post('actions/clock/alarm?blocking=true', { lifecycleEvent: 'DELETE', triggerName: 't' });
  const first = call();
  await eventually(() => expect(reads).toHaveBeenCalled());
  expect(await limited.get('triggers')).toEqual(refusal(429, 'requests in flight'));
  expect(await call()).toEqual(refusal(429, 'requests in flight'));
  held.resolve();
  expect([(await first).status, (await call()).status]).toEqual([200, 200]);
  expect(removal).toHaveBeenCalledTimes(2);
});

test('updates and sweeps tell used parts from unused ones without a whole list', async () => {
  const ann = await world.tenant();
  const parameters = pairs({ a: 1 });
  await ann.put('packages/p', { parameters });
  await ann.put('actions/p/a', { ...script(), parameters });
  await ann.put('triggers/t', {});
  await ann.post('/api/v1/namespaces/whisk.system/actions/alarms/alarm', { triggerName: 't', cron: '0 * * * *' });
  const used = await ann.kinds();
  expect(used).toContain('TimeTrigger');
  await ann.put('triggers/gone', { parameters });
  await world.client.delete(configMaps, { namespace: ann.namespace, name: resourceName('gone') });
  const whole = jest.spyOn(world.client, 'snapshot');
  expect((await ann.put('actions/p/a?overwrite=true', script('function main() { return {}; }'))).status).toBe(200);
  await world.clock.advance(ORPHAN_AGE_MS + 2000);
  await sweep(world.services, ann.namespace);
  expect(whole).not.toHaveBeenCalled();
  expect(await ann.kinds()).toEqual(used);
  expect((await ann.get('packages/p')).body).toMatchObject({ parameters, actions: [{ name: 'a' }] });
  expect((await ann.get('actions/p/')).body).toMatchObject([{ name: 'a' }]);
});
