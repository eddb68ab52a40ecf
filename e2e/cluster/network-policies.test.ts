// The test cluster enforces no NetworkPolicy, so this reads the chart's and the tenants' as a network plugin would.
import { beforeAll, expect, test } from '@jest/globals';
import { networkPoliciesFor } from '../../apps/tenant-controller/src/desired/network.ts';
import { clusterSettings } from '../../apps/tenant-controller/src/settings.ts';
import { passes } from '../../apps/tenant-controller/test/support/flows.ts';
import { render, variablesOf } from './support/chart.ts';
import { PLATFORM_NAMESPACE } from './support/target.ts';

const SERVICES = [
  'router',
  'executor',
  'storagesvc',
  'release-controller',
  'statesvc',
  'mqtrigger-statestore',
  'event-trigger',
  'tenant-controller',
  'billing-ingest',
  'buildermgr',
  'workflow',
  'openwhisk',
  'console',
  'isomer-access',
];
const pods = {
  pool: { namespace: 'default', labels: { executorType: 'poolmgr' } },
  newdeploy: { namespace: 'shop', labels: { executorType: 'newdeploy' } },
  container: { namespace: 'shop', labels: { executorType: 'container' } },
  // An Environment's labels reach its pods, so a user can choose these.
  lookalike: { namespace: 'shop', labels: { executorType: 'poolmgr', svc: 'executor' } },
  impostor: { namespace: 'shop', labels: { executorType: 'poolmgr', svc: 'router' } },
  acme: { namespace: 'acme', labels: { executorType: 'poolmgr' } },
  bolt: { namespace: 'bolt', labels: { executorType: 'newdeploy', svc: 'access' } },
  boltContainer: { namespace: 'bolt', labels: { executorType: 'container' } },
  builder: { namespace: 'shop', labels: { 'isomer.dev/builder': 'node', svc: 'buildermgr' } },
  acmeBuilder: { namespace: 'acme', labels: { 'isomer.dev/builder': 'node' } },
  connector: { namespace: 'acme', labels: { app: 'orders', 'isomer.dev/connector': 'uid' } },
  gateway: { namespace: 'gateway', labels: { app: 'gateway' } },
  prometheus: { namespace: 'monitoring', labels: { app: 'prometheus' } },
  outsider: {},
};
let policies;
let chartPolicies;

beforeAll(async () => {
  const gateway = { namespaceSelector: { matchLabels: { 'kubernetes.io/metadata.name': 'gateway' } } };
  const objects = await render({
    additionalFissionNamespaces: ['shop'],
    networkPolicy: { routerInternalFrom: [gateway] },
    openwhisk: { enabled: true, from: [gateway] },
    console: { from: [gateway] },
    billing: { ingest: { from: [gateway] } },
    tenancy: { egress: { allow: [{ to: [{ ipBlock: { cidr: '10.0.5.0/24' } }], ports: [{ port: 9092 }] }] } },
  });
  chartPolicies = objects.filter(({ kind }) => kind === 'NetworkPolicy');
  const settings = clusterSettings.parse(variablesOf(objects, 'tenant-controller'));
  const ofTenant = (namespace) => networkPoliciesFor({ namespace, isTrusted: false }, PLATFORM_NAMESPACE, settings);
  policies = [...chartPolicies, ...['acme', 'bolt'].flatMap(ofTenant)];
  for (const { metadata, spec } of objects.filter(({ kind }) => kind === 'Deployment' || kind === 'StatefulSet')) {
    pods[metadata.name] = { namespace: metadata.namespace, labels: spec.template.metadata.labels };
  }
});

const WITH_FETCHER = ['pool', 'newdeploy', 'lookalike', 'impostor', 'acme', 'bolt'];
const FUNCTIONS = [...WITH_FETCHER, 'container', 'boltContainer'];
const NOT_FUNCTIONS = [...SERVICES, 'statestore', 'gateway', 'prometheus'];

test.each([
  ['router', 8888, [...NOT_FUNCTIONS, ...FUNCTIONS, 'builder', 'acmeBuilder', 'connector', 'outsider']],
  ['router', 8889, [...SERVICES, 'statestore', 'gateway']],
  ['router', 8890, [...WITH_FETCHER, 'connector']],
  ['mqtrigger-statestore', 8896, ['connector']],
  ['statesvc', 8893, ['isomer-access', ...WITH_FETCHER]],
  [
    'statestore',
    5432,
    [
      'router',
      'statesvc',
      'mqtrigger-statestore',
      'event-trigger',
      'workflow',
      'openwhisk',
      'tenant-controller',
      'billing-ingest',
    ],
  ],
  [
    'billing-ingest',
    8895,
    ['router', 'executor', 'isomer-access', 'tenant-controller', 'openwhisk', 'console', 'gateway'],
  ],
  ['executor', 8888, ['router', 'executor', 'isomer-access', 'openwhisk', 'console']],
  [
    'storagesvc',
    8000,
    ['executor', 'isomer-access', 'tenant-controller', 'buildermgr', 'openwhisk', 'console', ...WITH_FETCHER],
  ],
  ['buildermgr', 8897, ['isomer-access']],
  ['workflow', 8892, ['router', 'isomer-access', 'console']],
  ['console', 8899, ['gateway']],
  ['openwhisk', 8898, ['gateway', ...WITH_FETCHER]],
  ...['builder', 'acmeBuilder'].flatMap((pod) => [8000, 8001].map((port) => [pod, port, ['buildermgr']])),
  ['tenant-controller', 8894, ['isomer-access']],
  ['isomer-access', 8902, []],
  ...SERVICES.map((service) => [service, 8080, NOT_FUNCTIONS]),
  ['executor', 9229, []],
  ['pool', 8888, ['router', 'executor']],
  ['pool', 8000, ['executor']],
  ['newdeploy', 8888, ['router', 'executor']],
  ['newdeploy', 8000, ['executor']],
  ['container', 3000, ['router', 'executor']],
  ['acme', 8888, ['router', 'executor']],
  ['bolt', 8000, ['executor']],
  ['boltContainer', 3000, ['router', 'executor']],
])('%s:%d is open to %j and to nobody else', (target, port, allowed) => {
  const sources = Object.keys(pods).filter((source) => passes(policies, pods[source], pods[target], port));
  expect(sources.sort()).toEqual(allowed.toSorted());
});

test.each([
  ['DNS', { namespace: 'kube-system', labels: { 'k8s-app': 'kube-dns' } }, 53, true],
  ['the listed broker', { address: '10.0.5.7' }, 9092, true],
  ['the internet', { address: '203.0.113.7' }, 443, true],
  ["the broker's other ports", { address: '10.0.5.7' }, 22, false],
  ['the API server', { address: '10.96.0.1' }, 443, false],
  ["a cloud's metadata", { address: '169.254.169.254' }, 80, false],
  ['a Redis beside the platform', { namespace: PLATFORM_NAMESPACE, labels: { app: 'redis' } }, 6379, false],
  ["another namespace's database", { namespace: 'shop', labels: { app: 'database' } }, 5432, false],
])("the verdict on a tenant's pod and %s", (_, target, port, isAllowed) => {
  expect(passes(policies, pods.acme, target, port)).toBe(isAllowed);
});

test("the chart limits neither what a pod sends, nor what a function namespace's other pods receive", () => {
  expect(new Set(chartPolicies.flatMap(({ spec }) => spec.policyTypes))).toEqual(new Set(['Ingress']));
  expect(passes(policies, pods.newdeploy, { namespace: 'shop', labels: { app: 'database' } }, 5432)).toBe(true);
});
