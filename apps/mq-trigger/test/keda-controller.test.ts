// The embedded API has no Deployments, no KEDA and no server-side apply, so a map stands in for those.
// e2e/cluster/keda.test.ts has the real ones.
import { EventEmitter, on } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { leases, messageQueueTriggers, namespaces, secrets } from '@isomer/api';
import { createClient, Tenancy, WatchCache } from '@isomer/controller';
import { startEmbeddedApi } from '@isomer/embedded-api';
import { silentLogger as log, PlatformError, parseSettings, Registry } from '@isomer/service';
import { eventually, ManualClock } from '@isomer/service/testing';
import { openStore } from '@isomer/statestore';
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { TriggerSecrets } from '../src/connections/secrets.ts';
import { kedaSettings, startConnectors } from '../src/keda/index.ts';

const LABEL = 'isomer.dev/connector';
const REF = { namespace: 'shop', name: 'orders' };
const ALL = ['Deployment', 'ScaledObject', 'Secret', 'TriggerAuthentication'];
const clock = new ManualClock();
const stack = new AsyncDisposableStack();
const cluster = { hasKeda: false, objects: new Map(), events: new EventEmitter(), writes: 0 };
let [client, triggers, leader, follower] = [];

function put(kind, object) {
  const key = `${kind} ${object.metadata.name}`;
  const version = ++cluster.writes;
  const uid = cluster.objects.get(key)?.metadata.uid ?? `uid-${version}`;
  const stored = { ...object, metadata: { ...object.metadata, uid, resourceVersion: String(version) } };
  cluster.objects.set(key, stored);
  if (object.metadata.labels?.[LABEL]) cluster.events.emit(kind, { type: 'MODIFIED', object: stored });
  return stored;
}

function remove(kind, name) {
  const object = cluster.objects.get(`${kind} ${name}`);
  if (cluster.objects.delete(`${kind} ${name}`)) cluster.events.emit(kind, { type: 'DELETED', object });
}

function withClusterKinds(real) {
  const isMapped = ({ kind }, { name = '', labelSelector }) =>
    kind === 'Secret' ? labelSelector || name.startsWith('fission-internal') : ALL.includes(kind);
  const labelled = (kind) =>
    [...cluster.objects].filter(([key, { metadata }]) => key.startsWith(kind) && metadata.labels?.[LABEL]);
  const mapped = {
    get: async ({ kind }, { name }) => cluster.objects.get(`${kind} ${name}`),
    delete: async ({ kind }, { name }) => remove(kind, name),
    snapshot: async ({ kind }) => ({ items: labelled(kind).map(([, object]) => object), resourceVersion: '1' }),
    async *watch({ kind }, { signal }) {
      for await (const [event] of on(cluster.events, kind, { signal })) yield event;
    },
  };
  const own = {
    apply: async ({ kind }, object) => put(kind, object),
    async request() {
      if (!cluster.hasKeda) throw new PlatformError('NOT_SERVED', 'no such group');
      return { resources: [{ name: 'scaledobjects' }, { name: 'triggerauthentications' }] };
    },
  };
  const method = (name) => (kind, what, options) =>
    (mapped[name] && isMapped(kind, what) ? mapped : real)[name](kind, what, options);
  return new Proxy(real, {
    get: (_, name) => own[name] ?? (typeof real[name] === 'function' ? method(name) : real[name]),
  });
}

const until = (check) =>
  eventually(async () => {
    await clock.advance(200);
    await check();
  });
const kinds = () => [...cluster.objects.keys()].map((key) => key.split(' ')[0]).sort();
const deployment = () => cluster.objects.get('Deployment orders');
const imageOf = () => deployment().spec.template.spec.containers[0].image;
const bothSay = (expected) =>
  until(() => {
    for (const replica of [leader, follower])
      expect(replica.placementOf(triggers.get('shop/orders'))).toMatchObject(expected);
  });

beforeAll(async () => {
  const directory = stack.adopt(mkdtempSync(join(tmpdir(), 'isomer-keda-')), (path) =>
    rmSync(path, { recursive: true }),
  );
  const api = stack.adopt(await startEmbeddedApi({ directory, log }), (open) => open.close());
  client = stack.adopt(createClient({ server: api.url, ca: api.ca, token: api.token }), (open) => open.close());
  const { kv } = stack.adopt(openStore({ driver: 'memory', clock, sweepMs: 0 }), (open) => open.close());
  const { signal } = stack.adopt(new AbortController(), (watching) => watching.abort());
  await client.create(namespaces, { metadata: { name: 'shop' } });
  await client.create(secrets, { metadata: { ...REF, name: 'redis' }, data: { password: btoa('first') } });
  const reading = {
    mqtkind: 'keda',
    messageQueueType: 'redis',
    topic: 'jobs',
    secret: 'redis',
    metadata: { address: 'redis.test' },
  };
  const spec = { ...reading, functionref: { type: 'name', name: 'ship' } };
  await client.create(messageQueueTriggers, { metadata: REF, spec });
  triggers = new WatchCache(client, messageQueueTriggers, { log });
  await triggers.start(signal);

  async function replica(CONNECTOR_IMAGE) {
    const variables = { CONNECTOR_API_HOST: '127.0.0.1', CONNECTOR_API_PORT: '0', KEDA_DISCOVERY_SECONDS: '1' };
    const settings = { ...parseSettings(kedaSettings, variables), CONNECTOR_IMAGE, MQ_DRAIN_SECONDS: 1 };
    const tenancy = new Tenancy({ client, settings: { FISSION_RESOURCE_NAMESPACES: ['shop'] }, log });
    const context = {
      triggers,
      tenancy,
      secrets: new TriggerSecrets(client, { log }, signal),
      registry: new Registry(),
    };
    const started = await startConnectors({ ...context, client: withClusterKinds(client), kv, settings, log, clock });
    return stack.adopt(started, (running) => running.stop());
  }
  leader = await replica('ours:1');
  await eventually(async () => expect(await client.list(leases)).toHaveLength(1));
  follower = await replica('ours:2');
});
afterAll(() => stack.disposeAsync());

test("without KEDA the shared consumer reads; with it, a name that is somebody else's is left to them", async () => {
  await bothSay({ by: 'shared', why: 'KEDA is not installed in this cluster.' });
  const theirs = put('Deployment', { metadata: REF, spec: {} });
  cluster.hasKeda = true;
  await bothSay({ by: 'shared', why: expect.stringContaining('Deployment "orders" is somebody else\'s') });
  expect([...cluster.objects.values()]).toEqual([theirs]);
});

test('what Fission made for the trigger is replaced, by the leader alone, and then nothing more is written', async () => {
  const { uid } = triggers.get('shop/orders').metadata;
  const fissions = put('Deployment', { metadata: { ...REF, ownerReferences: [{ uid }] }, spec: {} });
  await client.patch(messageQueueTriggers, REF, { spec: { maxRetries: 1 } });
  await bothSay({ by: 'connector', conditions: [{}, { type: 'Ready', reason: 'ConnectorStarting' }] });
  expect([kinds(), imageOf(), deployment().metadata.uid === fissions.metadata.uid]).toEqual([ALL, 'ours:1', false]);
  const { writes } = cluster;
  await client.patch(messageQueueTriggers, REF, { spec: { pollingInterval: 9 } });
  await until(() => expect(cluster.objects.get('ScaledObject orders').spec.pollingInterval).toBe(9));
  await bothSay({ by: 'connector' });
  expect(cluster.writes).toBe(writes + 1);
});

test('drift and deletions are repaired, and a changed Secret reaches KEDA and the pods', async () => {
  const before = deployment().spec.template;
  put('Deployment', { ...deployment(), spec: { template: { spec: { containers: [{ image: 'other' }] } } } });
  remove('TriggerAuthentication', 'orders-auth-trigger');
  await until(() => expect([kinds(), imageOf()]).toEqual([ALL, 'ours:1']));
  await client.patch(secrets, { ...REF, name: 'redis' }, { data: { password: btoa('second') } });
  await until(() => expect(deployment().spec.template).not.toEqual(before));
  expect(cluster.objects.get('Secret fission-internal-auth-connector-orders').data.password).toBe(btoa('second'));
});

test('the objects go with the kind, come back with it, and go with KEDA', async () => {
  await client.patch(messageQueueTriggers, REF, { spec: { mqtkind: 'fission' } });
  await until(() => expect(kinds()).toEqual([]));
  await client.patch(messageQueueTriggers, REF, { spec: { mqtkind: 'keda' } });
  await until(() => expect(kinds()).toEqual(ALL));
  cluster.hasKeda = false;
  await bothSay({ by: 'shared' });
  await until(() => expect(kinds()).toEqual(['ScaledObject', 'TriggerAuthentication']));
});
