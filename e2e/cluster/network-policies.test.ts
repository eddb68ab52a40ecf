// The test cluster enforces no NetworkPolicy, so this reads the chart's as a network plugin would.
import { beforeAll, expect, test } from '@jest/globals';
import { render } from './support/chart.ts';

function selects({ matchLabels = {}, matchExpressions = [] }, labels) {
  const meets = ({ key, operator, values }) =>
    ({ In: values?.includes(labels[key]), DoesNotExist: !(key in labels) })[operator] ?? unknown(operator);
  return Object.entries(matchLabels).every(([key, value]) => labels[key] === value) && matchExpressions.every(meets);
}

function unknown(feature) {
  throw new Error(`This test cannot evaluate ${feature}.`);
}

function isPeer({ namespaceSelector, podSelector = {}, ipBlock }, source, policyNamespace) {
  if (ipBlock) unknown('ipBlock');
  if (!source.namespace) return false;
  const inNamespace = namespaceSelector
    ? selects(namespaceSelector, { 'kubernetes.io/metadata.name': source.namespace })
    : source.namespace === policyNamespace;
  return inNamespace && selects(podSelector, source.labels);
}

function passes(policies, source, target, port) {
  const guards = policies.filter(
    ({ metadata, spec }) => metadata.namespace === target.namespace && selects(spec.podSelector, target.labels),
  );
  const admits = ({ from, ports }) =>
    (!ports?.length || ports.some((allowed) => allowed.port === port)) &&
    (!from?.length || from.some((peer) => isPeer(peer, source, target.namespace)));
  return guards.length === 0 || guards.some(({ spec }) => spec.ingress.some(admits));
}

const SERVICES = ['router', 'executor', 'storagesvc', 'release-controller', 'statesvc', 'mqtrigger-statestore'];
const pods = {
  pool: { namespace: 'default', labels: { executorType: 'poolmgr' } },
  newdeploy: { namespace: 'shop', labels: { executorType: 'newdeploy' } },
  container: { namespace: 'shop', labels: { executorType: 'container' } },
  // An Environment's labels reach its pods, so a user can choose these.
  lookalike: { namespace: 'shop', labels: { executorType: 'poolmgr', svc: 'executor' } },
  impostor: { namespace: 'shop', labels: { executorType: 'poolmgr', svc: 'router' } },
  gateway: { namespace: 'gateway', labels: { app: 'gateway' } },
  prometheus: { namespace: 'monitoring', labels: { app: 'prometheus' } },
  outsider: {},
};
let policies;

beforeAll(async () => {
  const gateway = { namespaceSelector: { matchLabels: { 'kubernetes.io/metadata.name': 'gateway' } } };
  const objects = await render({
    additionalFissionNamespaces: ['shop'],
    networkPolicy: { routerInternalFrom: [gateway] },
  });
  policies = objects.filter(({ kind }) => kind === 'NetworkPolicy');
  for (const { metadata, spec } of objects.filter(({ kind }) => kind === 'Deployment' || kind === 'StatefulSet')) {
    pods[metadata.name] = { namespace: metadata.namespace, labels: spec.template.metadata.labels };
  }
});

const WITH_FETCHER = ['pool', 'newdeploy', 'lookalike', 'impostor'];
const FUNCTIONS = [...WITH_FETCHER, 'container'];
const NOT_FUNCTIONS = [...SERVICES, 'statestore', 'gateway', 'prometheus'];

test.each([
  ['router', 8888, [...NOT_FUNCTIONS, ...FUNCTIONS, 'outsider']],
  ['router', 8889, [...SERVICES, 'statestore', 'gateway']],
  ['router', 8890, WITH_FETCHER],
  ['statesvc', 8893, WITH_FETCHER],
  ['statestore', 5432, ['router', 'statesvc', 'mqtrigger-statestore']],
  ['executor', 8888, ['router', 'executor']],
  ['storagesvc', 8000, ['executor', ...WITH_FETCHER]],
  ...SERVICES.map((service) => [service, 8080, NOT_FUNCTIONS]),
  ['executor', 9229, []],
  ['pool', 8888, ['router', 'executor']],
  ['pool', 8000, ['executor']],
  ['newdeploy', 8888, ['router', 'executor']],
  ['newdeploy', 8000, ['executor']],
  ['container', 3000, ['router', 'executor']],
])('%s:%d is open to %j and to nobody else', (target, port, allowed) => {
  const sources = Object.keys(pods).filter((source) => passes(policies, pods[source], pods[target], port));
  expect(sources.sort()).toEqual(allowed.toSorted());
});

test("nothing limits what a pod sends, nor what a function namespace's other pods receive", () => {
  expect(new Set(policies.flatMap(({ spec }) => spec.policyTypes))).toEqual(new Set(['Ingress']));
  expect(passes(policies, pods.newdeploy, { namespace: 'shop', labels: { app: 'database' } }, 5432)).toBe(true);
});
