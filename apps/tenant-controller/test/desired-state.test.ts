import { hkdfSync } from 'node:crypto';
import { objectKey, tenantSettings } from '@isomer/api';
import { keyFingerprint } from '@isomer/protocol/pod-keys';
import { parseSettings } from '@isomer/service';
import { describe, expect, test } from '@jest/globals';
import * as fc from 'fast-check';
import { desiredState } from '../src/desired/desired-state.ts';
import { isAsWanted } from '../src/desired/drift.ts';
import { clusterSettings } from '../src/settings.ts';
import { isInRange, maySend, passes } from './support/flows.ts';

function stateFor(spec = {}, { variables = {}, generation = 0, ...site } = {}) {
  const tenant = tenantSettings({ metadata: { name: 'acme', uid: 'u1' }, spec: { namespace: 'acme', ...spec } });
  const cluster = parseSettings(clusterSettings, { TENANT_BOUND_SERVICES: 'executor', ...variables });
  const usual = { home: 'fission', mode: 'dynamic', listed: [], masters: { current: 'master' }, cluster };
  return desiredState(tenant, generation, { ...usual, ...site });
}

const ofKind = (state, name) => state.filter(({ kind }) => kind.kind === name).map(({ object }) => object);
const names = (state) => state.map(({ kind, object }) => `${kind.kind} ${objectKey(object)}`);

const KEYS = 'Secret acme/fission-internal-auth-keys';
const EXECUTOR = 'RoleBinding acme/isomer-tenant-executor';
const INGRESS = ['functions', 'container-functions', 'builders'].map(
  (name) => `NetworkPolicy acme/isomer-tenant-${name}`,
);
const EGRESS = 'NetworkPolicy acme/isomer-tenant-egress';
const LIMITS = ['LimitRange acme/isomer-tenant', 'ResourceQuota acme/isomer-tenant'];
const ACCESS = [
  ...['fission-fetcher', 'fission-builder', 'isomer-developer'].map((name) => `ServiceAccount acme/${name}`),
  'RoleBinding acme/isomer-tenant-developer',
  'RoleBinding fission/isomer-tenant-acme',
];

test.each([
  ['a customer', {}, {}, [KEYS, EXECUTOR, ...INGRESS, EGRESS, ...ACCESS, ...LIMITS]],
  ['a trusted tenant', { trusted: true }, {}, [KEYS, EXECUTOR, ...INGRESS, ...ACCESS]],
  ['the cluster mode', { trusted: true }, { mode: 'cluster' }, [KEYS, ...INGRESS, ...ACCESS]],
  ['policies off', {}, { variables: { TENANT_NETWORK_POLICIES: 'false' } }, [KEYS, EXECUTOR, ...ACCESS, ...LIMITS]],
  ['standalone', { quotas: { functions: 3 } }, { cluster: undefined }, [KEYS]],
])('the objects for %s', (_, spec, site, expected) => {
  expect(names(stateFor(spec, site))).toEqual(expected);
});

test('a tenant of the namespace "controller" gets its binding as any other does', () => {
  expect(names(stateFor({ namespace: 'controller' }))).toContain('RoleBinding fission/isomer-tenant-controller');
});

test("the keys' Secret names its masters, in any generation", () => {
  const [{ metadata }] = ofKind(
    stateFor({}, { masters: { current: 'new', previous: 'old' }, generation: 2 }),
    'Secret',
  );
  expect(metadata.labels).toMatchObject({
    'isomer.dev/master': keyFingerprint('new'),
    'isomer.dev/second-master': keyFingerprint('old'),
    'isomer.dev/tenant-namespace': 'acme',
  });
});

test('only the services and the developer have rights, and no account mounts a token', () => {
  const state = stateFor();
  const grants = ofKind(state, 'RoleBinding').map(({ roleRef, subjects }) => [
    roleRef.name,
    ...subjects.map(objectKey),
  ]);
  expect(grants).toEqual([
    ['isomer-executor-functions', 'fission/isomer-executor'],
    ['isomer-developer', 'acme/isomer-developer'],
    ['isomer-tenant-cli', 'acme/isomer-developer'],
  ]);
  expect(ofKind(state, 'ServiceAccount').map((one) => one.automountServiceAccountToken)).toEqual([false, false, false]);
});

test("a first tenant's keys are Fission's, with those of the old master beside them; the next has others", () => {
  const key = (master, service) =>
    btoa(Buffer.from(hkdfSync('sha256', master, '', `fission-internal-v1:${service}:acme`, 32)).toString('hex'));
  const keys = (site) => ofKind(stateFor({}, site), 'Secret')[0].data;
  expect(keys({ masters: { current: 'new', previous: 'old' } })).toEqual({
    ...{ fetcherKey: key('new', 'fetcher'), fetcherKeyOld: key('old', 'fetcher') },
    ...{ storageKey: key('new', 'storagesvc'), storageKeyOld: key('old', 'storagesvc') },
    ...{ builderKey: key('new', 'builder'), builderKeyOld: key('old', 'builder') },
  });
  const values = [0, 1, 2].flatMap((generation) => Object.values(keys({ generation })).filter(Boolean));
  expect(new Set(values).size).toBe(9);
});

test.each([
  [{}, { 'count/functions.fission.io': '1000', 'count/packages.fission.io': '10000', 'count/secrets': '1000' }],
  [
    { functions: 5, instances: 10 },
    { 'count/functions.fission.io': '5', 'count/configmaps': '1000', pods: '29' },
  ],
  [{ functions: 3000 }, { 'count/functions.fission.io': '3000', 'count/httptriggers.fission.io': '3000' }],
])('the quotas %j give the ResourceQuota %j', (quotas, hard) => {
  expect(ofKind(stateFor({ quotas }), 'ResourceQuota')[0].spec.hard).toMatchObject(hard);
});

test('a trusted tenant has only the limits that it names', () => {
  const [quota] = ofKind(stateFor({ trusted: true, quotas: { functions: 5 } }), 'ResourceQuota');
  expect(quota.spec.hard).toEqual({ 'count/functions.fission.io': '5' });
});

test.each([
  [undefined, 256, undefined],
  ['64Mi', 256, 256],
  ['1Gi', 1024, 1024],
])('with memoryPerFunction %s a container gets %d MiB and may have %s, so the fetcher fits', (memory, usual, most) => {
  const [range] = ofKind(stateFor({ quotas: { memoryPerFunction: memory } }), 'LimitRange');
  const amount = (mebibytes) => mebibytes && { memory: String(mebibytes * 2 ** 20) };
  expect(range.spec.limits).toEqual([
    { type: 'Container', default: amount(usual), defaultRequest: amount(16), max: amount(most) },
  ]);
});

test("the API server's respelling and others' additions are no drift, but any change of ours is", () => {
  const [wanted] = stateFor({ trusted: true, quotas: { functions: 1000 } }).slice(-1);
  const stored = (hard, labels = {}) => ({
    metadata: { ...wanted.object.metadata, labels: { ...wanted.object.metadata.labels, ...labels } },
    spec: { hard, scopes: [] },
    status: { used: {} },
  });
  expect(isAsWanted(stored({ 'count/functions.fission.io': '1k' }, { team: 'a' }), wanted)).toBe(true);
  expect(isAsWanted(stored({ 'count/functions.fission.io': '2k' }), wanted)).toBe(false);
  expect(isAsWanted(stored({ 'count/functions.fission.io': '1k', pods: '0' }), wanted)).toBe(false);
});

test.each([
  [{ TENANT_EGRESS_ALLOW: '[{' }, 'TENANT_EGRESS_ALLOW: expected JSON'],
  [{ TENANT_EGRESS_ALLOW: '[{"to":[]}]' }, 'TENANT_EGRESS_ALLOW: expected at least one peer'],
  [{ TENANT_EGRESS_DENY: '10.0.0.1' }, 'TENANT_EGRESS_DENY: expected ranges'],
  [{ TENANT_FETCHER_MEMORY: 'lots' }, 'TENANT_FETCHER_MEMORY: expected an amount'],
])('the setting %j is refused', (variables, message) => {
  expect(() => parseSettings(clusterSettings, variables)).toThrow(message);
});

describe('network policies', () => {
  const kafka = { namespaceSelector: { matchLabels: { 'kubernetes.io/metadata.name': 'kafka' } } };
  const variables = {
    TENANT_EGRESS_ALLOW: JSON.stringify([{ to: [kafka], ports: [{ port: 9092 }] }]),
    TENANT_EGRESS_DENY: '198.51.100.0/24 2001:db8:1::/48 fd00::/8',
  };
  const policies = [{}, { namespace: 'rival' }, { namespace: 'ours', trusted: true }].flatMap((spec) =>
    ofKind(stateFor(spec, { variables }), 'NetworkPolicy'),
  );
  const pod = (namespace, labels) => ({ namespace, labels, address: '10.244.0.7' });
  const pool = { executorType: 'poolmgr' };
  const services = ['router', 'executor', 'storagesvc', 'statesvc', 'statestore', 'tenant-controller', 'redis'];
  const parties = {
    ...Object.fromEntries(services.map((svc) => [svc, pod('fission', { svc })])),
    pool: pod('acme', pool),
    container: pod('acme', { executorType: 'container' }),
    impostor: pod('acme', { ...pool, svc: 'router' }),
    database: pod('acme', { app: 'database' }),
    rival: pod('rival', pool),
    rivalDatabase: pod('rival', { svc: 'storagesvc' }),
    trusted: pod('ours', pool),
    dns: pod('kube-system', { 'k8s-app': 'kube-dns' }),
    kafka: pod('kafka', {}),
  };

  test.each(['pool', 'container', 'impostor', 'database'])("the customer's %s pod reaches only these", (source) => {
    const { database: _, ...targets } = parties;
    const ports = [53, 443, 5432, 6379, 8000, 8080, 8888, 8889, 8890, 8893, 8894, 9092];
    const open = Object.keys(targets).flatMap((target) =>
      ports.filter((port) => passes(policies, parties[source], targets[target], port)).map((n) => `${target}:${n}`),
    );
    expect(open).toEqual(['router:8888', 'router:8890', 'storagesvc:8000', 'statesvc:8893', 'dns:53', 'kafka:9092']);
    expect(passes(policies, parties[source], parties.dns, 53, 'UDP')).toBe(true);
    expect(passes(policies, parties[source], parties.database, 5432)).toBe(true);
  });

  test.each([
    ['pool', 8888, ['router', 'executor']],
    ['pool', 8000, ['executor']],
    ['container', 3000, ['router', 'executor']],
    ['trusted', 8888, ['router', 'executor']],
  ])('%s:%d is open to %j alone', (target, port, allowed) => {
    const sources = Object.keys(parties).filter((source) => passes(policies, parties[source], parties[target], port));
    expect(sources).toEqual(allowed);
  });

  test('of addresses a customer reaches only public ones, and a trusted tenant any', () => {
    const open = ['203.0.113.9', '2001:db8:2::1'];
    const closed = [
      ...['169.254.169.254', '100.100.100.200', '168.63.129.16', '192.0.0.192', 'fd00:ec2::254', 'fe80::1'],
      ...['10.96.0.1', '172.31.0.1', '192.168.1.1', '198.51.100.7', '2001:db8:1::7'],
      ...['::ffff:169.254.169.254', '64:ff9b::a9fe:a9fe', '2002:a9fe:a9fe::'],
    ];
    const reached = (source) => [...open, ...closed].filter((address) => maySend(policies, source, { address }, 80));
    expect(reached(parties.pool)).toEqual(open);
    expect(reached(parties.trusted)).toEqual([...open, ...closed]);
  });

  test('whatever ranges the operator denies are closed, in a policy that Kubernetes accepts', async () => {
    const range = (address, bits) => fc.tuple(address, fc.integer({ min: 0, max: bits }));
    const v6 = fc.integer({ min: 0, max: 0xffff }).map((first) => `${first.toString(16)}::1`);
    const ranges = fc.array(fc.oneof(range(fc.ipV4(), 32), range(v6, 16)), { minLength: 1, maxLength: 4 });
    const property = fc.asyncProperty(ranges, async (denied) => {
      const TENANT_EGRESS_DENY = denied.map((parts) => parts.join('/')).join();
      const made = ofKind(stateFor({}, { variables: { TENANT_EGRESS_DENY } }), 'NetworkPolicy');
      for (const [address] of denied) expect(maySend(made, parties.pool, { address }, 443)).toBe(false);
      const blocks = made.at(-1).spec.egress.flatMap(({ to }) => to.flatMap(({ ipBlock }) => ipBlock ?? []));
      const isInside = (inner, outer) =>
        isInRange(inner.split('/')[0], outer) && Number(inner.split('/')[1]) > Number(outer.split('/')[1]);
      expect(blocks.flatMap(({ cidr, except }) => except.filter((inner) => !isInside(inner, cidr)))).toEqual([]);
    });
    const examples = [
      [
        [
          ['0.0.0.0', 0],
          ['::', 0],
        ],
      ],
    ];
    await fc.assert(property, { seed: 6, numRuns: 40, examples });
  });
});
