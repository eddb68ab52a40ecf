import { admit, coreResources, fissionResources } from '../src/index.ts';

const functionref = { type: 'name', name: 'hello' };
const functionSpec = {
  environment: { name: 'node', namespace: 'team' },
  package: { packageref: { name: 'hello', namespace: 'team' } },
  InvokeStrategy: { ExecutionStrategy: { ExecutorType: 'poolmgr' } },
};

/** A small valid object of each kind, less its envelope. */
const bodies = {
  Environment: { spec: { version: 3, runtime: { image: 'node-env' } } },
  Function: { spec: functionSpec },
  Package: { spec: { environment: { name: 'node', namespace: 'team' } } },
  HTTPTrigger: { spec: { relativeurl: '/hello', methods: ['GET'], functionref } },
  TimeTrigger: { spec: { cron: '@hourly', functionref } },
  KubernetesWatchTrigger: { spec: { namespace: 'team', type: 'Pod', functionref } },
  MessageQueueTrigger: { spec: { topic: 'orders', messageQueueType: 'kafka', functionref } },
  CanaryConfig: { spec: { trigger: 'hello', oldfunction: 'old', newfunction: 'new' } },
  FissionTenant: { spec: { namespace: 'team' } },
  FunctionVersion: {
    spec: {
      functionName: 'hello',
      functionUID: 'u',
      functionGeneration: 1,
      sequence: 1,
      snapshot: functionSpec,
      packageDigest: 'sha256:0',
      publishedAt: '2026-01-01T00:00:00Z',
    },
  },
  FunctionAlias: { spec: { functionName: 'other', version: 'other-v1' } },
  Workflow: { spec: { startAt: 'a', states: { a: { type: 'Task', function: { name: 'hello' }, end: true } } } },
  WorkflowRun: { spec: { workflowRef: 'orders' } },
  Namespace: {},
  Secret: { data: { key: 'dg==' } },
  ConfigMap: { data: { key: 'v' } },
  EndpointSlice: { addressType: 'IPv4', endpoints: [{ addresses: ['127.0.0.1'] }], ports: null },
  Lease: { spec: { holderIdentity: 'a', renewTime: '2026-01-01T00:00:00.123456Z' } },
  Event: { involvedObject: { kind: 'Function', name: 'hello' }, eventTime: null },
};

export const resources = [...fissionResources, ...coreResources];
export const resourceOf = (kind) => resources.find((resource) => resource.kind === kind);

/** `changes` maps dotted paths to their new values. */
export function sample(kind, changes = {}) {
  const metadata = { name: 'hello-v1', ...(resourceOf(kind).namespaced && { namespace: 'team' }) };
  const object = JSON.parse(JSON.stringify({ metadata, ...bodies[kind] }));
  for (const [path, value] of Object.entries(changes)) {
    const keys = path.split('.');
    let parent = object;
    for (const key of keys.slice(0, -1)) parent = parent[key] ??= {};
    parent[keys.at(-1)] = value;
  }
  return object;
}

export const judge = (kind, changes, previous) => admit(resourceOf(kind), sample(kind, changes), previous);
export const problemsOf = (kind, changes, previous) => judge(kind, changes, previous).problems ?? [];
