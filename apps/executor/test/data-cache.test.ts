import { secrets } from '@isomer/api';
import { WatchCache } from '@isomer/controller';
import { silentLogger } from '@isomer/service';
import { eventually } from '@isomer/service/testing';
import { afterEach, beforeEach, expect, jest, test } from '@jest/globals';
import { DataCache } from '../src/revisions/data-cache.ts';
import { FakeCluster } from './support/fake-cluster.ts';

const ref = { namespace: 'shop', name: 'db' };
let [cluster, names, get, cache, watching] = [];

async function store(password, type) {
  const stored = cluster.put('secrets', { metadata: ref, data: { password } }, type);
  await eventually(() => expect(names.get('shop/db')).toEqual(type ? undefined : stored));
  return stored;
}
const read = async () => (await cache.read('Secret', ref))?.values.get('password');

beforeEach(async () => {
  [cluster, watching] = [new FakeCluster(), new AbortController()];
  get = jest.fn(async () => cluster.all('secrets')[0]);
  names = new WatchCache(cluster.client, secrets, { log: silentLogger });
  cache = new DataCache({ get }, { Secret: names });
  await names.start(watching.signal);
});
afterEach(() => watching.abort());

test('a Secret is fetched once for each version, and forgotten when it is deleted', async () => {
  await store('old');
  expect([await read(), await read(), get.mock.calls.length]).toEqual(['old', 'old', 1]);
  await store('new');
  expect([await read(), await read(), get.mock.calls.length]).toEqual(['new', 'new', 2]);
  await store('new', 'DELETED');
  expect(await read()).toBeUndefined();
});

test('an answer that a change overtook is not kept', async () => {
  const old = await store('old');
  get.mockImplementationOnce(() => store('new').then(() => old));
  expect([await read(), await read()]).toEqual(['old', 'new']);
});
