// Objects for comparing `admit` with a cluster's policies: many, and each near the edge of a rule.
import * as fc from 'fast-check';
import { BESIDE_THE_FETCHER, CONTAINER, INPUTS, POD } from '../src/rules/pod-safety.ts';
import { sample } from './samples.ts';

const reference = { type: 'name', name: 'hello', alias: 'prod', version: '' };
const retry = { maxAttempts: 2, backoffBase: '1s', backoffCap: '1m' };
const mounts = [
  { name: 'a', namespace: 'team', mountPath: '' },
  { name: 'b', namespace: 'team', mountPath: 'db' },
];
const container = { name: 'a', image: 'node-env', command: ['sh'], ports: [{ containerPort: 80, hostPort: 0 }] };
const pod = { containers: [container], volumes: [{ name: 'v', emptyDir: {} }], hostNetwork: false, nodeName: '' };
const comparison = { variable: '$.a', isNull: true };
const task = {
  type: 'Task',
  function: { name: 'hello', alias: 'prod', version: '' },
  timeout: '1m',
  retry,
  inputPath: '$',
  next: 'b',
};
const states = {
  a: { ...task, catch: ['a', 'b'].map((errorType) => ({ errorType, next: 'b', resultPath: '$.e' })) },
  b: {
    type: 'Choice',
    default: 'c',
    choices: [comparison, { and: [comparison], or: [] }, { not: comparison }].map((rule) => ({ ...rule, next: 'c' })),
  },
  c: { type: 'Wait', duration: '1s', next: 'e' },
  e: { type: 'Task', callback: { timeout: '1h' }, end: true },
};
const archive = { literal: 'dg==', url: '', checksum: { type: 'sha256', sum: 'ab' }, oci: { image: 'a' } };

const functionSpec = {
  environment: { name: 'node', namespace: 'team' },
  package: { packageref: { name: 'hello', namespace: 'team' } },
  secrets: mounts,
  configmaps: mounts,
  env: [
    { name: 'a', value: 'x' },
    { name: 'b', value: '', valueFrom: { configMapKeyRef: { name: 'db', key: 'url' } } },
  ],
  envFrom: [{ prefix: 'A_', secretRef: { name: 'db' } }],
  InvokeStrategy: {
    StrategyType: 'execution',
    ExecutionStrategy: { ExecutorType: 'newdeploy', MinScale: 1, MaxScale: 2, TargetCPUPercent: 80 },
  },
  podspec: pod,
  invocation: {
    retry,
    maxAge: '1h',
    onSuccess: { function: reference },
    onFailure: { topic: { messageQueueType: 'kafka', topic: 'failed' } },
  },
  state: { defaultTTL: '1h', sticky: { source: 'header', name: 'a' } },
  tool: { alias: 'prod', description: 'Greets.', inputSchema: { type: 'object' } },
};

/** By kind, changes to its sample that use most of the fields that rules read, and leave it valid. */
export const fullSamples = {
  Environment: { 'spec.runtime.podspec': pod, 'spec.builder': { image: 'a', container } },
  Function: { spec: functionSpec },
  Package: { 'spec.source': archive, 'spec.deployment': archive },
  HTTPTrigger: {
    'spec.prefix': '',
    'spec.functionref': reference,
    'spec.corsConfig': { allowOrigins: ['a'], allowCredentials: true },
    'spec.ingressconfig': { host: '*.example.com', path: '/a' },
    'spec.routeConfig': { provider: 'gateway', path: '/a', tls: '', gateway: { parentRefs: [{ name: 'a' }] } },
  },
  TimeTrigger: { 'spec.functionref': reference },
  KubernetesWatchTrigger: { 'spec.labelselector': { 'example.com/app': 'shop' } },
  MessageQueueTrigger: {
    'spec.mqtkind': '',
    'spec.respTopic': 'done',
    'spec.errorTopic': '',
    'spec.podspec': { containers: [{ name: 'a', image: '' }], hostPID: false },
  },
  FunctionVersion: { 'spec.snapshot': functionSpec },
  FunctionAlias: { 'spec.weight': 50, 'spec.secondaryVersion': 'other-v2', 'spec.functionName': 'hell' },
  Workflow: {
    'spec.states': { ...states, d: { type: 'Map', itemsPath: '$', branches: [{ startAt: 'a', states }], end: true } },
    'spec.defaultRetry': retry,
    'spec.timeout': '1h',
    'spec.historyRetention': { maxCount: 1, maxAge: '1h' },
  },
  WorkflowRun: {},
};

const TEXTS = [
  ...['', 'a', 'b', 'A', 'a b', 'a.b', '_a', 'a=', 'é', 'a\n', 'hello', 'other-v1', 'x'.repeat(64), '*', '$'],
  ...['/', '/a/..', '/readyz', './db/', 'team/a', '0', '0s', '-1s', '.5h', '169h', '1d', '1µs', 'FISSION_'],
  ...['container', 'poolmgr', 'keda', 'statestore', 'function-weights', 'ingress', 'Map', 'Task', 'Fail', 'fetcher'],
  'workflow',
];

function* changesBelow(path, value) {
  const others = { string: TEXTS, number: [-1, 0, 1, 4, 11, 101], boolean: [true, false] }[typeof value];
  for (const other of others ?? [Array.isArray(value) ? [] : {}]) yield { [path]: other };
  if (!/\.\d+$/.test(path)) yield* [{ [path]: undefined }, { [path]: null }];
  if (others) return;
  for (const [key, child] of Object.entries(value)) {
    if (!key.includes('.')) yield* changesBelow(`${path}.${key}`, child);
  }
}

/** Seeded picks among all the single changes to the kind's full sample. */
export async function nearMisses(kind, share) {
  const full = JSON.stringify(sample(kind, fullSamples[kind]).spec);
  const all = Object.entries(JSON.parse(full)).flatMap(([key, value]) => [...changesBelow(`spec.${key}`, value)]);
  const size = Math.ceil(all.length * share);
  const [picked] = await fc.sample(fc.subarray(all, { minLength: size, maxLength: size }), { numRuns: 1 });
  return picked.map((change) => ({ change, object: sample(kind, { spec: JSON.parse(full), ...change }) }));
}

/** A value of the field's type that the check bars. */
function barredValue(key, { bars }) {
  if (bars !== 'anything') return bars.value ?? bars.prefix ?? [bars.itemsBut, 'SYS_ADMIN'];
  if (/^(host[NPI][^o]|hostProcess|privileged|allowPriv|share)/.test(key)) return true;
  if (/^(namespaceSelector|serviceAccountToken|podCertificate)$/.test(key)) return {};
  return { hostPort: 80, priority: 1, namespaces: ['a'], ephemeralContainers: [{ name: 'a' }] }[key] ?? 'a';
}

/** What the shapes require beside the barred field. */
const REQUIRED = {
  containers: { name: 'a' },
  initContainers: { name: 'a' },
  container: { name: 'a' },
  volumes: { name: 'a' },
  env: { name: 'a' },
  secrets: { namespace: 'team' },
  ports: { containerPort: 80 },
  secretKeyRef: { key: 'a' },
  podspec: { containers: [] },
};

function* breaches([step, ...rest], check) {
  const inList = rest[0] === '*';
  const below = inList ? rest.slice(1) : rest;
  for (const key of step.split('|')) {
    if (below.length === 0) yield { [key]: barredValue(key, check) };
    for (const inner of below.length > 0 ? breaches(below, check) : []) {
      const child = { ...REQUIRED[key], ...inner };
      yield { [key]: inList ? [child] : child };
    }
  }
}

function* unsafe(kind, base, under, checks) {
  for (const [path, check] of Object.entries(checks)) {
    for (const change of breaches([...under, ...path.split('.')], check)) {
      const changes = Object.entries(change).map(([key, value]) => [`${base}.${key}`, value]);
      yield { change, object: sample(kind, Object.fromEntries(changes)) };
    }
  }
}

function* unsafePods(kind, base) {
  yield* unsafe(kind, base, ['podspec'], POD);
  yield* unsafe(kind, base, ['podspec', 'containers|initContainers', '*'], CONTAINER);
  for (const source of ['hostPath', 'nfs']) {
    const change = { [`${base}.podspec`]: { containers: [], volumes: [{ name: 'a', [source]: { path: '/' } }] } };
    yield { change, object: sample(kind, change) };
  }
}

/** By kind, one object for each row of the pod-safety tables in each place where it applies. */
export const unsafeObjects = {
  Function: [...unsafePods('Function', 'spec'), ...unsafe('Function', 'spec', [], INPUTS)],
  FunctionVersion: [...unsafePods('FunctionVersion', 'spec.snapshot')],
  Environment: ['spec.runtime', 'spec.builder'].flatMap((base) => [
    ...unsafePods('Environment', base),
    ...unsafe('Environment', base, ['container'], CONTAINER),
    ...unsafe('Environment', base, [], BESIDE_THE_FETCHER),
  ]),
};
