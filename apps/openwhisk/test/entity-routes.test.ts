import { randomBytes } from 'node:crypto';
import { environments, functions, messageQueueTriggers, packages, secrets, timeTriggers } from '@isomer/api';
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { resourceName } from '../src/entities/names.ts';
import { feedName } from '../src/feeds/mapping.ts';
import { createWorld, pairs, refusal, script, sequence } from './entity-world.ts';

let world;
beforeAll(async () => {
  world = await createWorld();
});
afterAll(() => world.close());

test('describes itself, and keeps a caller to its namespace', async () => {
  const [ann, bob] = [await world.tenant({ callsPerMinute: 60 }), await world.tenant()];
  expect((await world.send('GET', '/')).body.runtimes.nodejs).toContainEqual(
    expect.objectContaining({ kind: 'nodejs:20', default: true }),
  );
  expect((await world.send('GET', '/api/v1/')).body.api_version_path).toBe('v1');
  expect(await world.send('GET', '/api/v1/namespaces')).toEqual(refusal(401, 'authentication'));
  expect((await ann.get(`/api/v1/namespaces/${encodeURIComponent(ann.name)}/limits`)).body.invocationsPerMinute).toBe(
    60,
  );
  for (const path of [`${bob.name}/actions`, `${bob.namespace}/actions/a`, 'whisk.system/triggers'])
    expect(await ann.get(`/api/v1/namespaces/${path}`)).toEqual(refusal(403, 'not authorized'));
  expect(await ann.put('actions/s', { exec: { kind: 'sequence', components: [`/${bob.name}/a`] } })).toEqual(
    refusal(403, bob.name),
  );
  expect(await ann.put('packages/p', { binding: { namespace: bob.name, name: 'p' } })).toEqual(refusal(403, bob.name));
});

test('creates, merges and deletes an action', async () => {
  const ann = await world.tenant();
  const path = 'actions/My%20action%20%26%20co';
  const first = {
    ...script(),
    parameters: pairs({ a: 1, b: 2 }),
    annotations: pairs({ x: 1, y: 2 }),
    limits: { timeout: 1500 },
  };
  expect((await ann.put(`${path}?overwrite=false`, first)).body).toEqual({
    ...{ namespace: ann.name, name: 'My action & co', version: '0.0.1', publish: false, updated: world.clock.now() },
    exec: { kind: 'nodejs:20', binary: false, code: first.exec.code },
    parameters: first.parameters,
    annotations: pairs({ 'provide-api-key': false, x: 1, y: 2, exec: 'nodejs:20' }),
    limits: { timeout: 1500, memory: 256, logs: 10, concurrency: 1 },
  });
  expect(await world.client.get(environments, { namespace: ann.namespace, name: 'node' })).toBeDefined();
  expect(await ann.put(path, first)).toEqual(refusal(409, 'resource already exists'));
  expect(await ann.put(`triggers/${path.slice(8)}?overwrite=true`, {})).toEqual(refusal(409, 'not in this collection'));

  await ann.put(`${path}?overwrite=true`, {
    parameters: pairs({ c: 3 }),
    annotations: pairs({ z: 3 }),
    delAnnotations: ['x'],
    limits: { memory: 512 },
  });
  const { body } = await ann.get(`${path}?`);
  expect(body).toMatchObject({
    version: '0.0.2',
    parameters: pairs({ c: 3 }),
    exec: { code: first.exec.code },
    limits: { timeout: 1500, memory: 512 },
  });
  expect(body.annotations.map(({ key }) => key)).toEqual(['provide-api-key', 'y', 'exec', 'z']);
  expect((await ann.get(`${path}?code=false`)).body.exec).toEqual({ kind: 'nodejs:20', binary: false });
  expect(await ann.kinds()).toEqual(['Function', 'Package', 'Secret']);
  expect((await ann.delete(path)).body.version).toBe('0.0.2');
  expect(await ann.get(path)).toEqual(refusal(404, 'does not exist'));
  expect(await ann.kinds()).toEqual([]);
});

test('refuses bad actions with the reason, and stores nothing', async () => {
  const ann = await world.tenant({ memoryPerFunction: 256 * 2 ** 20 });
  for (const [path, body, status, error] of [
    ['a', { exec: { kind: 'java:8', code: 'x' } }, 400, "'java:8' is not supported"],
    ['a', { exec: { kind: 'blackbox', image: 'x' } }, 400, "'blackbox' is not supported"],
    ['a', {}, 400, 'exec undefined'],
    ['a', '{', 400, 'malformed'],
    ['a', { ...script(), parameters: { a: 1 } }, 400, 'parameters'],
    ['a', { ...script(), limits: { timeout: 99 } }, 400, 'below'],
    ['a', { ...script(), limits: { memory: 512 } }, 400, 'threshold of 256 MB'],
    ['a', { ...script(), parameters: pairs({ a: 'x'.repeat(2 ** 20) }) }, 413, 'parameters'],
    ['a', script(Buffer.from('PK\x03\x04 cut short').toString('base64')), 400, 'zip'],
    ['a%2Fb', script(), 400, 'illegal'],
    ['none/a', script(), 404, 'does not exist'],
    ['a', sequence(), 400, 'No component'],
    ['a', sequence('none'), 400, 'component does not exist'],
    ['a', sequence('a'), 400, 'itself'],
  ])
    expect(await ann.put(`actions/${path}`, body)).toEqual(refusal(status, error));
  expect(await ann.kinds()).toEqual([]);
});

test('large code goes through storage, and comes back unchanged', async () => {
  const ann = await world.tenant();
  const code = randomBytes(3 * 2 ** 20).toString('base64');
  expect((await ann.put('actions/big', script(code))).status).toBe(200);
  const [{ spec }] = await world.client.list(packages, { namespace: ann.namespace });
  expect(spec.deployment.type).toBe('url');
  const { exec } = (await ann.get('actions/big')).body;
  expect([exec.binary, exec.code === code]).toEqual([true, true]);
});

test('lists newest first, in pages, and bounds what a namespace holds', async () => {
  const ann = await world.tenant({ functions: 2 });
  for (const [name, body] of [
    ['a', script()],
    ['A', script()],
    ['s', sequence('a', 'A')],
  ]) {
    await world.clock.advance(1);
    await ann.put(`actions/${name}`, body);
  }
  const names = async (query) => (await ann.get(`actions${query}`)).body.map(({ name }) => name);
  expect([await names('/?limit=0&skip=0'), await names('?limit=1&skip=1')]).toEqual([['s', 'A', 'a'], ['A']]);
  expect((await ann.get('actions?count=true')).body).toEqual({ actions: 3 });
  for (const query of ['limit=201', 'skip=-1', 'count=maybe'])
    expect(await ann.get(`actions?${query}`)).toEqual(refusal(400, 'malformed'));
  expect(await ann.put('actions/third', script())).toEqual(refusal(403, '2 functions'));
  expect(await ann.on(world.replica({ OPENWHISK_MAX_ENTITIES: '3' })).put('triggers/t', {})).toEqual(
    refusal(403, '3 entities'),
  );
});

test('an action becomes a sequence and back, and sequences stay finite', async () => {
  const ann = await world.tenant();
  await ann.put('actions/a', script());
  await ann.put('actions/b', { ...script(), parameters: pairs({ p: 1 }) });
  const { body } = await ann.put('actions/b?overwrite=true', sequence(...Array(26).fill('a')));
  expect(body.parameters).toEqual(pairs({ _actions: Array(26).fill(`/${ann.name}/a`) }));
  expect(await ann.kinds()).toEqual(['ConfigMap', 'Function', 'Package']);
  expect(await ann.put('actions/c', sequence('b', 'b'))).toEqual(refusal(400, 'Too many'));
  expect(await ann.put('actions/a?overwrite=true', sequence('b'))).toEqual(refusal(400, 'itself'));
  expect((await ann.put('actions/b?overwrite=true', script())).body).toMatchObject({
    version: '0.0.3',
    parameters: [],
  });
  expect(await ann.kinds()).toEqual(['Function', 'Function', 'Package', 'Package']);
});

test('packages and bindings', async () => {
  const ann = await world.tenant();
  await ann.put('packages/p', { parameters: pairs({ a: 'p', b: 'p', c: 'p' }) });
  await ann.put('actions/p/x', { ...script(), parameters: pairs({ c: 'x' }) });
  await ann.put('packages/b', { binding: { namespace: '_', name: 'p' }, parameters: pairs({ b: 'b', c: 'b' }) });
  expect((await ann.get('actions/b/x')).body).toMatchObject({
    namespace: `${ann.name}/p`,
    parameters: pairs({ a: 'p', b: 'b', c: 'x' }),
  });
  const binding = { namespace: ann.name, name: 'p' };
  expect((await ann.get('packages/b')).body).toMatchObject({ binding, actions: [{ name: 'x' }], feeds: [] });
  expect((await ann.get('packages')).body.map((each) => each.binding)).toEqual([binding, false]);
  expect((await ann.get('actions/b/')).body).toMatchObject([{ name: 'x', exec: { binary: false } }]);
  expect(await ann.put('actions/b/y', script())).toEqual(refusal(400, 'not permitted on package binding'));
  expect(await ann.put('packages/c', { binding: { namespace: '_', name: 'b' } })).toEqual(
    refusal(400, 'another package binding'),
  );
  expect(await ann.put('packages/p?overwrite=true', { binding })).toEqual(refusal(409, 'cannot be converted'));
  expect(await ann.put('packages/default', {})).toEqual(refusal(403, 'reserved'));

  await ann.put('packages/p?overwrite=true', { parameters: pairs({ a: 'new' }) });
  const { spec } = await world.client.get(functions, { namespace: ann.namespace, name: resourceName('p/x') });
  const { name, key } = spec.env.find((each) => each.name === 'OPENWHISK_PACKAGE_PARAMETERS').valueFrom.secretKeyRef;
  expect(JSON.parse(atob((await world.client.get(secrets, { namespace: ann.namespace, name })).data[key]))).toEqual(
    pairs({ a: 'new' }),
  );
  expect(await ann.delete('packages/p')).toEqual(refusal(409, 'contains 1 entity'));
  for (const path of ['packages/b', 'packages/p?force=true']) expect((await ann.delete(path)).status).toBe(200);
  expect(await ann.kinds()).toEqual([]);
});

test('triggers and rules', async () => {
  const ann = await world.tenant();
  await ann.put('triggers/t', { parameters: pairs({ a: 1 }) });
  const rule = { trigger: '/_/t', action: '/_/a' };
  expect(await ann.put('rules/r', rule)).toEqual(refusal(400, `${ann.name}/a does not exist`));
  await ann.put('actions/a', script());
  const action = { path: ann.name, name: 'a' };
  expect((await ann.put('rules/r', rule)).body).toMatchObject({ status: 'active', action, trigger: { name: 't' } });
  expect(await ann.post('rules/r', { status: 'off' })).toEqual(refusal(400, 'status'));
  await ann.post('rules/r', { status: 'inactive', trigger: null, action: null });
  expect((await ann.get('triggers/t')).body.rules).toEqual({ [`${ann.name}/r`]: { action, status: 'inactive' } });
  await ann.put('triggers/u', {});
  expect((await ann.put('rules/r?overwrite=true', { trigger: '/_/u' })).body).toMatchObject({
    status: 'inactive',
    version: '0.0.2',
  });
  expect((await ann.get('triggers/t')).body.rules).toBeUndefined();
  expect((await ann.get('rules')).body[0].status).toBeUndefined();
});

async function feedOf(ann, path, parameters) {
  await ann.put('triggers/t?overwrite=true', {});
  const call = (lifecycleEvent, more = {}) =>
    ann.post(`${path}?blocking=true`, { lifecycleEvent, triggerName: '/_/t', authKey: ann.auth, ...more });
  const ref = { namespace: ann.namespace, name: feedName('t') };
  const created = await call('CREATE', parameters);
  const token = atob((await world.client.get(secrets, ref))?.data.token ?? '');
  const relay = async (given = token) =>
    (await world.send('POST', `/api/v1/feeds/${ref.namespace}/${ref.name}`, { n: 1 }, { 'x-feed-token': given }))
      .status;
  return { created, call, ref, relay, fired: () => world.fired.filter(([name]) => name === ann.name) };
}
const ALARMS = '/api/v1/namespaces/whisk.system/actions/alarms';

test('an alarm is a TimeTrigger, whose relay fires the trigger between its dates', async () => {
  const ann = await world.tenant();
  const dates = { startDate: world.clock.now() + 1000, stopDate: world.clock.now() + 2000 };
  const feed = await feedOf(ann, `${ALARMS}/alarm`, { cron: '0 9 * * *', timezone: 'Europe/Berlin', ...dates });
  expect(feed.created).toMatchObject({ status: 200, body: { response: { success: true } } });
  await feed.call('UPDATE', { cron: '0 8 1 0 *' });
  expect((await world.client.get(timeTriggers, feed.ref)).spec.cron).toMatch(
    /^CRON_TZ=Europe\/Berlin 0 8 1 (1|jan) \*$/i,
  );
  expect((await feed.call('READ')).body.response.result.config).toEqual({
    name: 't',
    namespace: ann.name,
    cron: '0 8 1 0 *',
    timezone: 'Europe/Berlin',
    ...dates,
  });
  expect([await feed.relay('wrong'), await feed.relay()]).toEqual([401, 204]);
  for (const ms of [1000, 1001]) await world.clock.advance(ms).then(() => feed.relay());
  expect(feed.fired()).toEqual([[ann.name, 't', { n: 1 }]]);
  expect(await ann.kinds()).toEqual(['ConfigMap']);
});

test('a feed that fires once can take its trigger with it', async () => {
  const ann = await world.tenant();
  const feed = await feedOf(ann, `${ALARMS}/once`, { date: world.clock.now() + 60_000, deleteAfterFire: 'true' });
  for (const ms of [0, 61_000]) await world.clock.advance(ms).then(() => feed.relay());
  expect([feed.fired().length, await feed.relay(), await ann.kinds()]).toEqual([1, 401, []]);
});

test('a Kafka feed takes parameters from a binding, and goes with its trigger', async () => {
  const ann = await world.tenant();
  const parameters = pairs({ kafka_brokers_sasl: ['a.test:9093', 'b.test:9093'], user: 'u', password: 'hunter2' });
  await ann.put('packages/hub', { binding: { namespace: 'whisk.system', name: 'messaging' }, parameters });
  const feed = await feedOf(ann, 'actions/hub/messageHubFeed', { topic: 'orders' });
  const trigger = await world.client.get(messageQueueTriggers, feed.ref);
  expect(trigger.spec).toMatchObject({
    topic: 'orders',
    secret: feed.ref.name,
    metadata: { bootstrapServers: 'a.test:9093,b.test:9093' },
  });
  expect(JSON.stringify([trigger, await feed.call('READ')])).not.toContain('hunter2');
  for (const path of ['triggers/t', 'packages/hub']) await ann.delete(path);
  expect(await ann.kinds()).toEqual([]);
});

test.each([
  ['alarm', { cron: 'soon' }, 'cron'],
  ['alarm', { cron: '* * * * *', timezone: 'Mars' }, 'timezone'],
  ['interval', { minutes: 0 }, 'minutes'],
  ['once', { date: '2001-01-01' }, 'later than'],
  ['interval', { minutes: 1, triggerName: '/other/t' }, 'not authorized'],
])('%s refuses %j as an action would', async (kind, parameters, error) => {
  const ann = await world.tenant();
  const { created } = await feedOf(ann, `${ALARMS}/${kind}`, parameters);
  expect([created.status, created.body.response.result.error]).toEqual([502, expect.stringContaining(error)]);
  expect(await ann.kinds()).toEqual(['ConfigMap']);
});
