import { once } from 'node:events';
import { request } from 'node:http';
import { messageQueueTriggers } from '@isomer/api';
import { deriveKey } from '@isomer/hmac-auth';
import { connectorKeys, connectorTokens, signAsConnector } from '@isomer/protocol/connector';
import { eventually } from '@isomer/service/testing';
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { MASTER, send } from './support/harness.ts';
import { startMeterHarness } from './support/meter-harness.ts';

const OWN = '/fission-function/shop/ship';
let [h, ship, stranger, orders, elsewhere] = [];

const holder = ({ metadata }, keyGeneration = 0) => ({ triggerUid: metadata.uid, keyGeneration });
const keyOf = (trigger, current = MASTER) => connectorKeys({ current }, holder(trigger))[0];
const tokenOf = (trigger, name, current = MASTER) => connectorTokens({ current }, holder(trigger), name)[0];
const post = (path, headers, url = h.functionsUrl) => send(url, path, { method: 'POST', body: 'message', headers });

function signed(uri, { trigger = orders, key = keyOf(trigger), body = 'message', url, ...headers } = {}) {
  return post(uri, { ...signAsConnector(key, trigger.metadata.uid, { method: 'POST', uri, body }), ...headers }, url);
}

async function addTrigger(namespace, name) {
  const spec = { mqtkind: 'keda', messageQueueType: 'redis', topic: 'jobs' };
  const trigger = await h.client.create(messageQueueTriggers, { metadata: { namespace, name }, spec });
  await eventually(async () => expect((await signed('/', { trigger })).status).toBe(404));
  return trigger;
}

beforeAll(async () => {
  h = await startMeterHarness();
  ship = await h.recorder(undefined, {
    namespace: 'shop',
    name: 'ship',
    annotations: { 'isomer.dev/private': 'true' },
  });
  await h.recorder(undefined, { namespace: 'shop', name: 'bill' });
  stranger = await h.recorder(undefined, { name: 'stranger' });
  [orders, elsewhere] = [await addTrigger('shop', 'orders'), await addTrigger('default', 'orders')];
});
afterAll(() => h.close());

test("a signed call is metered as its trigger's, whatever it claims, and keeps a trigger's headers", async () => {
  const reply = await signed(OWN, { 'x-isomer-trigger': 'timer/other', 'x-fission-mqtrigger-topic': 'jobs' });
  expect(await h.lastRecord(reply)).toMatchObject({
    namespace: 'shop',
    trigger: 'queue',
    triggerName: 'orders',
    status: 200,
  });
  const { headers, body } = ship.calls.at(-1);
  expect([String(body), headers['x-fission-mqtrigger-topic']]).toEqual(['message', 'jobs']);
  expect(Object.keys(headers).filter((name) => name.startsWith('x-fission-auth'))).toEqual([]);
  expect((await signed(OWN, { key: keyOf(orders, 'the-master-before') })).status).toBe(200);
});

test('its key opens no other namespace, and no other listener; no other key passes for it', async () => {
  const statuses = await Promise.all(
    [
      signed('/fission-function/stranger', { 'x-isomer-function-namespace': 'default' }),
      signed('/fission-function/default/stranger'),
      signed(OWN, { trigger: elsewhere }),
      signed(OWN, { key: keyOf(elsewhere) }),
      signed(OWN, { key: connectorKeys({ current: MASTER }, holder(orders, 1))[0] }),
      signed(OWN, { key: deriveKey(MASTER, 'router-internal') }),
      signed(OWN, { body: 'another' }),
      signed(OWN, { url: h.internalUrl }),
    ].map(async (reply) => (await reply).status),
  );
  expect(statuses).toEqual([404, 404, 404, 401, 401, 401, 401, 401]);
  expect(stranger.calls).toEqual([]);
});

test('a token in the URL opens one function, which does not get to see it', async () => {
  const token = tokenOf(orders, 'ship');
  const reply = await post(`/connector/${token}/ship`);
  const record = await h.lastRecord(reply);
  expect(record).toMatchObject({ function: 'ship', trigger: 'queue', triggerName: 'orders', status: 200 });
  expect(JSON.stringify([record, ship.calls.at(-1)])).not.toContain(token.split('.')[1]);
  expect((await post(`/connector/${tokenOf(orders, 'ship', 'the-master-before')}/ship`)).status).toBe(200);
  for (const path of [`${token}/bill`, `${token}/ship/more`, `${token}0/ship`, `${orders.metadata.uid}/ship`, '']) {
    expect([path, (await post(`/connector/${path}`)).status]).toEqual([path, 401]);
  }
});

test("both end with their trigger, and are not its namesake's", async () => {
  const brief = await addTrigger('shop', 'brief');
  await h.client.delete(messageQueueTriggers, brief.metadata);
  await addTrigger('shop', 'brief');
  expect((await signed(OWN, { trigger: brief })).status).toBe(401);
  expect((await post(`/connector/${tokenOf(brief, 'ship')}/ship`)).status).toBe(401);
});

test("bodies that are still arriving fill only their namespace's share, and give it back", async () => {
  function begin(bytes) {
    const signature = signAsConnector(Buffer.alloc(32), orders.metadata.uid, { method: 'POST', uri: OWN });
    const headers = { ...signature, 'content-length': bytes };
    const outgoing = request(h.functionsUrl + OWN, { method: 'POST', headers, agent: false }).on('error', () => {});
    outgoing.flushHeaders();
    return outgoing;
  }
  const firstStatus = async (all) => (await Promise.race(all.map((one) => once(one, 'response'))))[0].statusCode;
  const slow = Array.from({ length: 8 }, () => begin(16 * 2 ** 20));
  expect(await firstStatus(slow)).toBe(503);
  expect((await signed('/fission-function/stranger', { trigger: elsewhere })).status).toBe(200);
  for (const outgoing of slow) outgoing.destroy();
  await eventually(async () => {
    const tooLarge = begin(18 * 2 ** 20);
    expect(await firstStatus([tooLarge]).finally(() => tooLarge.destroy())).toBe(413);
  });
});
