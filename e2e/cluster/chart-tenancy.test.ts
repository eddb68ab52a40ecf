// What the chart makes of the values for tenants.
import { expect, test } from '@jest/globals';
import { find, nested, podOf, problemsWith, render, variablesOf } from './support/chart.ts';

const FIXED = {
  'internalAuth.existingSecret': 'mine',
  'statestore.embedded.existingSecret': 'db',
  'billing.ingest.existingSecret': 'token',
  'console.existingSecret': 'key',
};
/** What `--reuse-values` leaves of the defaults, coming from a chart that had no tenants. */
const OLD_VALUES = {
  tenantController: null,
  access: null,
  'tenancy.idlePoolSeconds': null,
  'tenancy.egress': null,
  'router.redis': null,
  'edge.tenantAnnotations': null,
  'edge.tenantGateways': null,
};

const renderFlat = (flat) => render(nested({ ...FIXED, ...flat }));
const deploymentsOf = (objects) =>
  objects.filter(({ kind }) => kind === 'Deployment').map(({ metadata }) => metadata.name);

test.each([
  [
    'dynamic',
    'default,shop',
    'buildermgr,event-trigger,executor,mqtrigger-statestore,release-controller,router,workflow',
  ],
  ['static', 'default,shop', undefined],
  ['cluster', undefined, undefined],
])('in the %s mode every service is told so, also with the values of an older chart', async (mode, listed, bound) => {
  const values = { 'tenancy.mode': mode, additionalFissionNamespaces: ['shop'], 'tenancy.idlePoolSeconds': null };
  const [objects, reused] = await Promise.all([renderFlat(values), renderFlat({ ...values, ...OLD_VALUES })]);
  expect(reused).toEqual(objects);
  for (const name of deploymentsOf(objects)) {
    const { FISSION_TENANCY_MODE, FISSION_RESOURCE_NAMESPACES } = variablesOf(objects, name);
    expect([FISSION_TENANCY_MODE, FISSION_RESOURCE_NAMESPACES]).toEqual([mode, listed]);
  }
  const { tenantsUrl, accessPods } = find(objects, 'ConfigMap', 'isomer-endpoints').data;
  if (mode === 'static') {
    expect([tenantsUrl, accessPods]).toEqual([undefined, undefined]);
    expect(objects.filter(({ metadata }) => /tenant|access/.test(metadata.name))).toEqual([]);
  } else {
    expect([tenantsUrl, accessPods]).toEqual([
      'http://tenant-controller.fission:8894',
      'isomer-access-0,isomer-access-1',
    ]);
    expect(variablesOf(objects, 'tenant-controller').TENANT_BOUND_SERVICES).toBe(bound);
  }
});

test('the relay holds no token and no Secret', async () => {
  const { spec } = find(await render(), 'StatefulSet', 'isomer-access').spec.template;
  expect(spec.automountServiceAccountToken).toBe(false);
  expect(JSON.stringify(spec)).not.toMatch(/secret/i);
});

test.each([{ 'internalAuth.enabled': false }, { 'access.enabled': false }, { 'access.replicas': 0 }])(
  'with %j there is no relay, and tenants may port-forward to no pod',
  async (values) => {
    const objects = await renderFlat(values);
    expect(find(objects, 'StatefulSet', 'isomer-access')).toBeUndefined();
    expect(find(objects, 'Role', 'isomer-tenant-cli').rules.flatMap(({ resources }) => resources)).toEqual([
      'configmaps',
    ]);
  },
);

test('the values for brokers, idle pools, the edge and Redis reach their services', async () => {
  const allow = [{ to: [{ ipBlock: { cidr: '10.0.5.0/24' } }], ports: [{ port: 9092 }] }];
  const url = 'rediss://:the-password@redis.example.com:6379';
  const objects = await renderFlat({
    tenancy: { idlePoolSeconds: 600, maxObjects: 1_000_000, egress: { allow, deny: ['203.0.113.0/24', '::/0'] } },
    edge: { tenantAnnotations: ['a/b', 'c'], tenantGateways: ['edge/public'] },
    'fetcher.resource.mem.limits': '0.5Gi',
    'router.redis.url': url,
  });
  const controller = variablesOf(objects, 'tenant-controller');
  expect(JSON.parse(controller.TENANT_EGRESS_ALLOW)).toEqual(allow);
  expect(controller).toMatchObject({
    TENANT_EGRESS_DENY: '203.0.113.0/24,::/0',
    TENANT_MAX_OBJECTS: '1000000',
    TENANT_FETCHER_MEMORY: String(2 ** 29),
  });
  expect(variablesOf(objects, 'executor').EXECUTOR_IDLE_POOL_SECONDS).toBe('600');
  expect(variablesOf(objects, 'release-controller')).toMatchObject({
    EDGE_TENANT_ANNOTATIONS: 'a/b,c',
    EDGE_TENANT_GATEWAYS: 'edge/public',
  });
  expect(variablesOf(objects, 'router').ROUTER_REDIS_URL).toEqual({
    secretKeyRef: { name: 'isomer-redis', key: 'url' },
  });
  expect(find(objects, 'Secret', 'isomer-redis').data).toEqual({ url: btoa(url) });
  expect(JSON.stringify(objects)).not.toContain('the-password');

  const [another, own, none] = await Promise.all(
    [{ url: 'redis://other' }, { existingSecret: 'cache' }, {}].map((redis) => renderFlat({ 'router.redis': redis })),
  );
  expect(podOf(another, 'router').metadata).not.toEqual(podOf(objects, 'router').metadata);
  expect(variablesOf(own, 'router').ROUTER_REDIS_URL).toEqual({ secretKeyRef: { name: 'cache', key: 'url' } });
  expect(variablesOf(none, 'router')).not.toHaveProperty('ROUTER_REDIS_URL');
});

test.each([
  [{}, undefined],
  [{ secret: 'a-master-key-of-32-characters-ok' }, 'true'],
  [{ oldSecret: 'an-old-master-of-32-characters-ok' }, 'true'],
])('with internalAuth %j, pinned-by-values is %s', async (internalAuth, pinned) => {
  const { metadata } = find(await render({ internalAuth }), 'Secret', 'fission-internal-auth');
  expect(metadata.annotations['isomer.dev/pinned-by-values']).toBe(pinned);
});

test.each([
  [{ 'router.redis': { url: 'redis://:the-password@a', existingSecret: 'cache' } }, 'keep one source'],
  [{ 'router.redis.url': 'the-password@redis:6379' }, 'write it as redis://'],
  [{ 'tenancy.egress.allow': [{ ports: [{ port: 9092 }] }] }, 'tenancy/egress/allow'],
  [{ 'tenancy.egress.deny': ['10.0.0.1'] }, 'tenancy/egress/deny'],
])('%j is refused with "%s"', async (values, advice) => {
  const problems = await problemsWith(values);
  expect(problems).toContain(advice);
  expect(problems).not.toContain('the-password');
});
