import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { configMaps, httpTriggers, namespaces, tenants } from '@isomer/api';
import { createClient } from '@isomer/controller';
import { startEmbeddedApi } from '@isomer/embedded-api';
import { findCondition } from '@isomer/k8s-conditions';
import { parseSettings, Registry, silentLogger, systemClock } from '@isomer/service';
import { eventually } from '@isomer/service/testing';
import { runEdgeController } from '../src/edge/controller.ts';
import { releaseSettings } from '../src/settings.ts';

const stack = new AsyncDisposableStack();
let client;
let count = 0;

/** The embedded API has no Ingress or HTTPRoute, so each kind is kept as ConfigMaps, in a namespace of its own. */
function withEdgeKinds(real) {
  const isEdge = ({ plural }) => plural === 'ingresses' || plural === 'httproutes';
  const pack = ({ plural }, { metadata, spec }) => ({
    metadata: { ...metadata, namespace: plural },
    data: { spec: JSON.stringify(spec) },
  });
  const unpack = (stored) =>
    stored && { metadata: { ...stored.metadata, namespace: 'fission' }, spec: JSON.parse(stored.data?.spec ?? '{}') };
  const edge = {
    get: async ({ plural }, { name }) => unpack(await real.get(configMaps, { namespace: plural, name })),
    create: async (kind, object) => unpack(await real.create(configMaps, pack(kind, object))),
    replace: async (kind, object) => unpack(await real.replace(configMaps, pack(kind, object))),
    delete: ({ plural }, { name }, options) => real.delete(configMaps, { namespace: plural, name }, options),
    async snapshot({ plural }, options) {
      const { items, resourceVersion } = await real.snapshot(configMaps, { ...options, namespace: plural });
      return { items: items.map(unpack), resourceVersion };
    },
    async *watch({ plural }, options) {
      for await (const { type, object } of real.watch(configMaps, { ...options, namespace: plural }))
        yield { type, object: unpack(object) };
    },
  };
  return new Proxy(real, {
    get: (_, method) => real[method] && ((kind, ...rest) => (isEdge(kind) ? edge : real)[method](kind, ...rest)),
  });
}

async function addTenant(namespace, hosts) {
  await client.create(namespaces, { metadata: { name: namespace } });
  const { metadata } = await client.create(tenants, { metadata: { name: namespace }, spec: { namespace, hosts } });
  const admitted = {
    type: 'Admitted',
    status: 'True',
    reason: 'Test',
    message: '',
    lastTransitionTime: metadata.creationTimestamp,
  };
  await client.patchStatus(tenants, metadata, { status: { conditions: [admitted] } });
}

const exposed = ({ metadata }, reason) =>
  eventually(async () => {
    const { status } = await client.get(httpTriggers, metadata);
    expect(findCondition(status?.conditions, 'Exposed')).toMatchObject({ reason });
  });

async function expose(namespace, spec, reason) {
  const trigger = await client.create(httpTriggers, {
    metadata: { namespace, name: `t${++count}` },
    spec: { relativeurl: '/a', functionref: { type: 'name', name: 'fn' }, ...spec },
  });
  await exposed(trigger, reason);
  return trigger;
}

const objectsOf = async ({ metadata }) =>
  (await client.list(configMaps, { labelSelector: `triggerName=${metadata.name}` })).map(
    (object) => object.metadata.name,
  );
const ingress = (more) => ({ routeConfig: { provider: 'ingress', hostnames: ['www.acme.test'], ...more } });
const route = (parent, more) => ingress({ provider: 'gateway', gateway: { parentRefs: [parent] }, ...more });

beforeAll(async () => {
  const directory = await mkdtemp(join(tmpdir(), 'isomer-edge-'));
  stack.defer(() => rm(directory, { recursive: true }));
  const api = stack.adopt(await startEmbeddedApi({ directory, log: silentLogger }), (open) => open.close());
  client = stack.adopt(createClient({ server: api.url, ca: api.ca, token: api.token }), (open) => open.close());
  for (const name of ['ingresses', 'httproutes']) await client.create(namespaces, { metadata: { name } });
  await addTenant('acme', ['*.acme.test']);
  const settings = parseSettings(releaseSettings, {
    FISSION_TENANCY_MODE: 'dynamic',
    FISSION_RESOURCE_NAMESPACES: 'default',
    GATEWAY_API_ENABLED: 'true',
    GATEWAY_DEFAULT_PARENTREF: 'usual',
    EDGE_TENANT_GATEWAYS: 'edge/public',
    EDGE_TENANT_ANNOTATIONS: 'safe.test/*',
  });
  const term = new AbortController();
  const deps = {
    client: withEdgeKinds(client),
    settings,
    log: silentLogger,
    clock: systemClock,
    registry: new Registry(),
  };
  const running = runEdgeController(deps, term.signal);
  stack.defer(() => {
    term.abort();
    return running;
  });
});
afterAll(() => stack.disposeAsync());

test.each([
  ['acme', ingress({ tls: 'tenant.acme.www', annotations: { 'safe.test/a': '' } }), 'IngressApplied'],
  ['acme', route({ name: 'public', namespace: 'edge' }), 'GatewayPending'],
  ['acme', route({ name: 'usual' }, { hostnames: ['*.acme.test'] }), 'GatewayPending'],
  ['default', ingress({ hostnames: ['*'], tls: 'any', annotations: { 'nginx.test/snippet': '' } }), 'IngressApplied'],
])('%s may have %j', async (namespace, spec, reason) => {
  const trigger = await expose(namespace, spec, reason);
  const { name } = trigger.metadata;
  expect(await objectsOf(trigger)).toEqual([namespace === 'default' ? name : expect.stringMatching(`^${name}-`)]);
});

test.each([
  ['acme', { createingress: true }, 'HostNotAllowed'],
  ['acme', ingress({ hostnames: ['www.acme.test', '*'] }), 'HostNotAllowed'],
  ['acme', ingress({ hostnames: ['other.test'] }), 'HostNotAllowed'],
  [
    'acme',
    { host: 'a.acme.test', createingress: true, ingressconfig: { host: 'other.test', tls: 'tenant.acme.a' } },
    'HostNotAllowed',
  ],
  ['acme', route({ name: 'usual' }, { hostnames: [] }), 'HostNotAllowed'],
  ['default', ingress({ hostnames: ['WWW.acme.test'] }), 'HostNotAllowed'],
  ['acme', ingress({ path: '/a; b' }), 'PathNotAllowed'],
  ['acme', ingress({ tls: 'tenant.acme-corp.www' }), 'TlsSecretNotAllowed'],
  ['acme', ingress({ annotations: { 'nginx.test/snippet': '' } }), 'AnnotationNotAllowed'],
  ['acme', route({ name: 'public' }), 'GatewayNotAllowed'],
])('%s may not have %j', async (namespace, spec, reason) => {
  expect(await objectsOf(await expose(namespace, spec, reason))).toEqual([]);
});

test('an object outlasts a bad edit, but not the loss of its host or its tenant', async () => {
  const ours = await expose('default', ingress({ hostnames: ['bolt.test'] }), 'IngressApplied');
  await addTenant('bolt', ['bolt.test']);
  await exposed(ours, 'HostNotAllowed');
  expect(await objectsOf(ours)).toEqual([]);

  const theirs = await expose('bolt', ingress({ hostnames: ['bolt.test'] }), 'IngressApplied');
  await client.patch(httpTriggers, theirs.metadata, { spec: { routeConfig: { tls: 'platform' } } });
  await exposed(theirs, 'TlsSecretNotAllowed');
  expect(await objectsOf(theirs)).toHaveLength(1);

  await client.delete(tenants, { name: 'bolt' });
  await eventually(async () => expect(await objectsOf(theirs)).toEqual([]));
  await exposed(ours, 'IngressApplied');
});
