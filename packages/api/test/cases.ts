// The cluster suite puts these to a real API server too.
import { MAX_LITERAL_BYTES } from '../src/index.ts';

const ES = 'spec.InvokeStrategy.ExecutionStrategy';
const bytes = (count) => Buffer.alloc(count).toString('base64');
const pod = (extra) => ({ containers: [{ name: 'a' }], ...extra });
const mount = (name, mountPath) => ({ name, namespace: 'team', mountPath });
const keyRef = { name: 'db', key: 'url' };
const container = { [ES]: { ExecutorType: 'container', MaxScale: 1 }, 'spec.podspec': pod() };
const ready = {
  type: 'Ready',
  status: 'True',
  reason: 'Available',
  message: '',
  lastTransitionTime: '2026-01-01T00:00:00Z',
};
const branch = { startAt: 'x', states: { x: { type: 'Succeed' } } };
const choice = (rule) => ({ 'spec.states.a': { type: 'Choice', choices: [{ next: 'a', ...rule }] } });
const toWorkflow = { type: 'workflow', name: 'orders' };
const isNull = { variable: '$.a', isNull: false };

/** By kind: changes to its sample, then the fields that are refused, if any. */
export const cases = {
  Environment: [
    [{ 'spec.runtime.podspec': pod({ hostNetwork: true, hostPID: false }) }, 'spec.runtime.podspec.hostNetwork'],
    [{ 'spec.builder.podspec': pod({ serviceAccountName: 'admin' }) }, 'spec.builder.podspec.serviceAccountName'],
    [
      { 'spec.runtime.podspec': pod({ volumes: [{ name: 'v', hostPath: { path: '/' } }] }) },
      'spec.runtime.podspec.volumes[0].hostPath',
    ],
    [
      { 'spec.runtime.container': { name: '', securityContext: { privileged: true } } },
      'spec.runtime.container.securityContext.privileged',
    ],
    [
      {
        'spec.builder.container': {
          name: '',
          securityContext: { capabilities: { add: ['NET_BIND_SERVICE', 'SYS_ADMIN'] } },
        },
      },
      'spec.builder.container.securityContext.capabilities.add',
    ],
    [
      { 'spec.runtime.podspec.containers': [{ name: 'a', image: 'node-env' }] },
      'spec.runtime.podspec.containers[0].name',
    ],
    [{ 'spec.runtime.podspec.containers': [{ name: 'a', image: 'node-env', command: ['sh'] }] }],
  ],
  Function: [
    [{ 'metadata.name': 'Hello' }, 'metadata.name'],
    [{ 'metadata.name': 'a.b', 'metadata.labels': { 'example.com/a_B': '' } }],
    [{ 'metadata.labels': { 'a/b/c': 'x', ok: 'two words' } }, 'metadata.labels', 'metadata.labels'],
    [{ 'metadata.annotations': { big: 'x'.repeat(256 * 1024) } }, 'metadata.annotations'],
    [{ 'status.conditions': [ready, ready] }, 'status.conditions[1]'],
    [{ 'spec.environment.namespace': 'other' }, 'spec.environment.namespace'],
    [{ 'spec.package.packageref.namespace': 'other' }, 'spec.package.packageref.namespace'],
    [
      {
        'spec.secrets': [
          { name: 'a', namespace: '' },
          { name: 'b', namespace: 'other' },
        ],
      },
      'spec.secrets[0].namespace',
      'spec.secrets[1].namespace',
    ],
    [{ 'spec.secrets': [mount('a'), mount('a')] }, 'spec.secrets[1]'],
    [{ 'spec.secrets': [mount('a', 'x/y')], 'spec.configmaps': [mount('a', 'x/y'), mount('b', '..data')] }],
    [{ 'spec.secrets': [mount('a'), mount('b', 'team//a/')] }, 'spec.secrets[1].mountPath'],
    ...['/etc', '../x', 'a/../..', 'a/../b', '.', './/.', 'a\\b'].map((path) => [
      { 'spec.configmaps': [mount('a', path)] },
      'spec.configmaps[0].mountPath',
    ]),
    [
      {
        'spec.env': [{ name: 'A', value: '', valueFrom: { secretKeyRef: keyRef } }],
        'spec.envFrom': [{ secretRef: { name: 'db' } }],
      },
    ],
    ...['FISSION_X', 'ISOMER_X', 'NODE_OPTIONS', 'no_proxy', '', 'A=B'].map((name) => [
      { 'spec.env': [{ name }] },
      'spec.env[0].name',
    ]),
    [{ 'spec.env': [{ name: 'A' }, { name: 'A' }] }, 'spec.env[1].name'],
    [{ 'spec.env': [{ name: 'A', value: 'x', valueFrom: { secretKeyRef: keyRef } }] }, 'spec.env[0]'],
    [{ 'spec.env': [{ name: 'A', valueFrom: { fieldRef: { fieldPath: 'metadata.name' } } }] }, 'spec.env[0].valueFrom'],
    [
      { 'spec.env': [{ name: 'A', valueFrom: { secretKeyRef: keyRef, configMapKeyRef: keyRef } }] },
      'spec.env[0].valueFrom',
    ],
    [{ 'spec.envFrom': [{ prefix: 'ISOMER_' }] }, 'spec.envFrom[0]', 'spec.envFrom[0].prefix'],
    [{ [ES]: { ExecutorType: 'pool' } }, `${ES}.ExecutorType`],
    [{ [ES]: { ExecutorType: 'newdeploy' } }, `${ES}.MaxScale`],
    [
      { [ES]: { ExecutorType: 'newdeploy', MinScale: 3, MaxScale: 2, TargetCPUPercent: 101 } },
      `${ES}.MaxScale`,
      `${ES}.TargetCPUPercent`,
    ],
    [{ [ES]: { ExecutorType: 'poolmgr', MinScale: 3, MaxScale: 0 } }],
    [container],
    [{ ...container, 'spec.podspec': undefined }, 'spec.podspec'],
    [{ ...container, 'spec.provisionedConcurrency.target': 1 }, 'spec.provisionedConcurrency'],
    [{ ...container, 'spec.envFrom': [{ secretRef: { name: 'db' } }], 'spec.secrets': [mount('a')] }, 'spec.envFrom'],
    [
      { 'spec.podspec': pod({ initContainers: [{ name: 'i', securityContext: { allowPrivilegeEscalation: true } }] }) },
      'spec.podspec.initContainers[0].securityContext.allowPrivilegeEscalation',
    ],
    [
      { 'spec.invocation.retry': { maxAttempts: 4, backoffBase: '2m', backoffCap: '1m' } },
      'spec.invocation.retry.maxAttempts',
      'spec.invocation.retry.backoffCap',
    ],
    ...['169h', '0s', '7d'].map((age) => [{ 'spec.invocation.maxAge': age }, 'spec.invocation.maxAge']),
    [{ 'spec.invocation.onFailure': {} }, 'spec.invocation.onFailure'],
    [{ 'spec.invocation.onFailure.function': toWorkflow }, 'spec.invocation.onFailure.function.type'],
    [{ 'spec.tool': { description: 'Greets.' } }],
    // Such functions are stored already. The condition ToolExposed says what is wrong with their tools.
    ...[{}, { description: ' \n' }, { inputSchema: {} }, { inputSchema: { type: 'string' } }].map((tool) => [
      { 'spec.tool': tool },
    ]),
    [{ 'spec.invocation.onSuccess.topic': { messageQueueType: 'statestore', topic: '_done' } }],
  ],
  Package: [
    [{ 'spec.deployment.literal': bytes(MAX_LITERAL_BYTES) }],
    [{ 'spec.source.literal': bytes(MAX_LITERAL_BYTES + 1) }, 'spec.source.literal'],
    [{ 'spec.deployment': { url: 'http://example.com/a', oci: { image: 'a' } } }, 'spec.deployment'],
    [{ 'spec.deployment.checksum': { sum: 'ab' } }, 'spec.deployment.checksum.type'],
    [{ 'spec.environment.namespace': 'other' }, 'spec.environment.namespace'],
  ],
  HTTPTrigger: [
    ...['', 'hello', '/', '/a/../b', '/readyz', '/fission-function/a'].map((path) => [
      { 'spec.relativeurl': path },
      'spec.relativeurl',
    ]),
    [{ 'spec.relativeurl': undefined, 'spec.prefix': '/a..b' }],
    [{ 'spec.prefix': '/auth/login' }, 'spec.prefix'],
    [{ 'spec.relativeurl': '/{unclosed', 'spec.corsConfig': { allowOrigins: ['nonsense'], maxAge: 'soon' } }],
    [{ 'spec.methods': ['GET', 'GET'] }, 'spec.methods[1]'],
    [{ 'spec.host': 'example.com:80' }, 'spec.host'],
    [{ 'spec.corsConfig': { allowOrigins: ['*'], allowCredentials: true } }, 'spec.corsConfig.allowOrigins'],
    [{ 'spec.functionref': { type: 'function-weights', name: '', functionweights: { a: 1 } } }],
    [{ 'spec.functionref': { type: 'function-weights', name: '', alias: 'prod' } }, 'spec.functionref.alias'],
    [{ 'spec.functionref': toWorkflow }],
    [{ 'spec.functionref': { ...toWorkflow, name: '' } }, 'spec.functionref.name'],
    [{ 'spec.functionref': { ...toWorkflow, alias: 'prod' } }, 'spec.functionref.alias'],
    [{ 'spec.functionref.alias': 'prod', 'spec.functionref.version': 'hello-v1' }, 'spec.functionref'],
    [{ 'spec.ingressconfig': { host: '*.example.com', path: 'a', annotations: null } }, 'spec.ingressconfig.path'],
    [
      { 'spec.routeConfig': { provider: 'gateway', tls: 'cert' } },
      'spec.routeConfig.gateway.parentRefs',
      'spec.routeConfig.tls',
    ],
  ],
  TimeTrigger: [[{ 'spec.cron': 'whenever' }], [{ 'spec.functionref.name': '' }, 'spec.functionref.name']],
  KubernetesWatchTrigger: [
    [{ 'spec.namespace': 'other', 'spec.type': 'secret' }, 'spec.namespace', 'spec.type'],
    [{ 'spec.labelselector': { app: 'shop' } }],
  ],
  MessageQueueTrigger: [
    [{ 'spec.messageQueueType': 'gcp-pubsub' }, 'spec.messageQueueType'],
    [{ 'spec.messageQueueType': 'nats-jetstream', 'spec.topic': 'orders.*' }],
    [{ 'spec.messageQueueType': 'redis', 'spec.mqtkind': 'keda', 'spec.topic': 'any:thing' }],
    [{ 'spec.topic': '_a', 'spec.errorTopic': 'a b' }, 'spec.topic', 'spec.errorTopic'],
    [
      { 'spec.podspec': { containers: [{ name: 'a', image: 'x' }], hostPID: true, nodeSelector: { a: 'b' } } },
      'spec.podspec.hostPID',
      'spec.podspec.containers[0].image',
    ],
  ],
  FunctionVersion: [
    [{ 'spec.sequence': 2 }, 'metadata.name'],
    [{ 'spec.snapshot.secrets': [{ name: 'a', namespace: 'other' }] }, 'spec.snapshot.secrets[0].namespace'],
  ],
  FunctionAlias: [
    [{ 'spec.functionName': 'hello' }, 'metadata.name'],
    [{ 'spec.version': '' }, 'spec'],
    [{ 'spec.weight': 0 }, 'spec.weight'],
    [{ 'spec.secondaryVersion': 'other-v1' }, 'spec.secondaryVersion'],
  ],
  Workflow: [
    [{ 'spec.startAt': 'toString' }, 'spec.startAt'],
    [{ 'spec.states': {} }, 'spec.states'],
    [{ 'spec.states.a.next': 'a' }, 'spec.states.a'],
    [
      { 'spec.states.a.duration': '1s', 'spec.states.a.inputPath': 'a' },
      'spec.states.a.duration',
      'spec.states.a.inputPath',
    ],
    [{ 'spec.states.a.function.alias': 'prod' }],
    [{ 'spec.states.a.function.version': 'Hello' }, 'spec.states.a.function.version'],
    [{ 'spec.states.a.function': { name: 'a', alias: 'prod', version: 'a-v1' } }, 'spec.states.a.function'],
    [{ 'spec.states.a.function.functionweights': { a: 1 } }, 'spec.states.a.function'],
    [{ 'spec.states.a.function.type': 'workflow' }, 'spec.states.a.function.type'],
    [{ 'spec.states.a': { type: 'Task', end: true } }, 'spec.states.a.function'],
    [{ 'spec.states.a': { type: 'Task', callback: { timeout: '72h' }, end: true } }],
    ...[undefined, '', '0s', '3d'].map((timeout) => [
      { 'spec.states.a.callback': { timeout } },
      'spec.states.a.callback.timeout',
    ]),
    [{ 'spec.states.a': { type: 'Succeed', callback: { timeout: '1h' } } }, 'spec.states.a.callback'],
    [
      {
        'spec.states.a.catch': [
          { errorType: 'E', next: 'a' },
          { errorType: 'E', next: 'b' },
        ],
      },
      'spec.states.a.catch[1].errorType',
      'spec.states.a.catch[1].next',
    ],
    [{ 'spec.states.a': { type: 'Map', itemsPath: '$.items', branches: [branch], end: true } }],
    [
      { 'spec.states.a': { type: 'Map', branches: [branch, branch], end: true } },
      'spec.states.a.itemsPath',
      'spec.states.a.branches',
    ],
    [
      {
        'spec.states.a': { type: 'Parallel', branches: [{ startAt: 'x', states: { x: { type: 'Map' } } }], end: true },
      },
      'spec.states.a.branches[0].states.x.type',
    ],
    [choice({ and: [isNull, { variable: '$.b', numericLessThan: '0.5' }] })],
    [choice({ ...isNull, stringEquals: '' }), 'spec.states.a.choices[0]'],
    [choice({ not: isNull, or: [isNull] }), 'spec.states.a.choices[0]'],
  ],
  WorkflowRun: [[{ 'spec.input': 'x'.repeat(256 * 1024) }, 'spec.input']],
  Namespace: [[{ 'metadata.name': 'a.b' }, 'metadata.name']],
  Secret: [
    [{ data: { '.env': bytes(1024 * 1024) } }],
    [{ data: { a: bytes(1024 * 1024) }, stringData: { b: 'x' } }, 'data'],
    ...['a/b', '..', '.', ''].map((key) => [{ stringData: { [key]: 'x' } }, 'data']),
  ],
  ConfigMap: [[{ binaryData: { key: 'dg==' } }, 'binaryData']],
  EndpointSlice: [[{ addressType: 'IPv6' }, 'endpoints[0].addresses']],
};

/** A kind, changes to its stored sample, a further change, and the field that cannot take it. */
export const immutables = [
  ['Environment', {}, { 'spec.version': 2 }, 'spec.version'],
  ['FissionTenant', {}, { 'spec.namespace': 'other' }, 'spec.namespace'],
  ['FunctionVersion', {}, { 'spec.snapshot.concurrency': 2 }, 'spec'],
  ['Package', { 'metadata.labels': { 'isomer.dev/version-of': 'hello' } }, { 'spec.buildcmd': 'make' }, 'spec'],
  ['WorkflowRun', {}, { 'spec.input': 1 }, 'spec'],
  ['Secret', {}, { type: 'example.com/other' }, 'type'],
  ['Secret', { immutable: true }, { stringData: { key: 'w' } }, 'data'],
  ['ConfigMap', { immutable: true }, { immutable: false }, 'immutable'],
];
