import { isOwnRuntime } from '../src/index.ts';
import { names, policy, poolPod } from './samples.ts';

const runtimeOf = (...args) => poolPod(...args).spec.containers[0];

test('a plain Environment gets its runtime, then the fetcher, and nothing from Kubernetes', () => {
  const { metadata, spec } = poolPod();
  const [runtime, fetcher] = spec.containers;
  expect(metadata).toEqual({ labels: { executorType: 'poolmgr', managed: 'true' } });
  expect(spec).toMatchObject({
    automountServiceAccountToken: false,
    enableServiceLinks: false,
    terminationGracePeriodSeconds: 90,
    securityContext: { seccompProfile: { type: 'RuntimeDefault' } },
  });
  expect(names(spec.containers)).toEqual(['node', 'fetcher']);
  expect(runtime.env).toBeUndefined();
  expect(runtime.securityContext).toEqual({ allowPrivilegeEscalation: false, capabilities: { drop: ['NET_RAW'] } });
  const folders = ['/userfunc', '/secrets', '/configs', '/etc/podinfo'];
  expect(runtime.volumeMounts.map(({ mountPath }) => mountPath)).toEqual(folders);
  expect(fetcher.volumeMounts.map(({ mountPath }) => mountPath)).toEqual([...folders, '/fetcher-state']);
  expect(names(spec.volumes).toSorted()).toEqual(names(fetcher.volumeMounts).toSorted());
  for (const { lifecycle } of spec.containers) {
    expect(lifecycle).toEqual({ preStop: { httpGet: { path: '/await-release', port: 8000 } } });
  }
  expect(fetcher.readinessProbe).toMatchObject({ httpGet: { path: '/readiness-healthz' }, periodSeconds: 1 });
  expect(fetcher.readinessProbe.initialDelaySeconds).toBeUndefined();
});

test('the fetcher learns its pod and mode, and needs only the current keys', () => {
  const { env } = poolPod({}, { mode: 'shared' }).spec.containers[1];
  const key = (key, optional) => ({ secretKeyRef: { name: 'fission-internal-auth-keys', key, optional } });
  expect(Object.fromEntries(env.map(({ name, value, valueFrom }) => [name, value ?? valueFrom]))).toEqual({
    POD_UID: { fieldRef: { fieldPath: 'metadata.uid' } },
    POD_NAMESPACE: { fieldRef: { fieldPath: 'metadata.namespace' } },
    STORAGE_URL: 'http://storagesvc.fission',
    FETCHER_MODE: 'shared',
    FETCHER_KEY_DIGEST: { fieldRef: { fieldPath: "metadata.labels['isomer.dev/fetcher-key']" } },
    FISSION_FETCHER_KEY: key('fetcherKey', false),
    FISSION_FETCHER_KEY_OLD: key('fetcherKeyOld', true),
    FISSION_STORAGE_KEY: key('storageKey', false),
    FISSION_STORAGE_KEY_OLD: key('storageKeyOld', true),
    NODE_OPTIONS: '--max-semi-space-size=1',
    MALLOC_ARENA_MAX: '1',
    MALLOC_MMAP_THRESHOLD_: '131072',
  });
});

test('sidecars, init containers, volumes and placement merge as in Fission', () => {
  const volume = (name) => ({ name, configMap: { name } });
  const mount = (name) => ({ name, mountPath: `/etc/${name}` });
  const placement = {
    hostname: 'worker',
    runtimeClassName: 'nvidia',
    nodeSelector: { gpu: 'yes' },
    tolerations: [{ key: 'gpu', operator: 'Exists' }],
    dnsConfig: { options: [{ name: 'ndots', value: '1' }] },
  };
  const { spec } = poolPod({
    container: { name: 'node', args: ['-a'], volumeMounts: [mount('one')], env: [{ name: 'A', value: '1' }] },
    podspec: {
      ...placement,
      containers: [
        { name: 'logs', image: 'tail', volumeMounts: [{ name: 'userfunc', mountPath: '/code' }] },
        { name: 'node', args: ['-b'], volumeMounts: [mount('two')], env: [{ name: 'B', value: '$(A)' }] },
      ],
      initContainers: [{ name: 'init', image: 'busybox', volumeMounts: [mount('one')] }],
      volumes: [volume('one'), volume('two')],
    },
  });
  expect(spec).toMatchObject(placement);
  expect(names(spec.containers)).toEqual(['node', 'fetcher', 'logs']);
  expect(names(spec.initContainers)).toEqual(['init']);
  expect(spec.containers[0].args).toEqual(['-a', '-b']);
  expect(names(spec.containers[0].env)).toEqual(['A', 'B']);
  expect(names(spec.containers[0].volumeMounts).slice(-2)).toEqual(['one', 'two']);
});

test('what a Go client writes for unset fields changes nothing', () => {
  const container = { name: '', image: '', resources: {}, env: null, lifecycle: {} };
  const podspec = { containers: [container], volumes: null, securityContext: {}, runtimeClassName: '' };
  const spec = { imagepullsecret: '', resources: { limits: { cpu: '0' } } };
  expect(poolPod({ container, podspec, spec }, { resources: {}, env: null, envFrom: [] })).toEqual(poolPod());
});

test("a Function's variables come after its Environment's", () => {
  const variable = (name, value) => ({ name, value });
  const source = (name) => ({ configMapRef: { name } });
  const container = { name: '', env: [variable('A', 'env'), variable('B', 'env')], envFrom: [source('env')] };
  expect(runtimeOf({ container }, { env: [variable('A', 'fn')], envFrom: [source('fn')] })).toMatchObject({
    env: [variable('A', 'fn'), variable('B', 'env')],
    envFrom: [source('env'), source('fn')],
  });
});

test.each([
  [{ limits: { memory: '1Gi' } }, { limits: { cpu: '1', memory: '1Gi' }, requests: { memory: '128Mi' } }],
  [{ limits: { memory: '0', cpu: 2 } }, { limits: { cpu: '2', memory: '256Mi' }, requests: { memory: '128Mi' } }],
  [{ limits: { memory: '64Mi' } }, { limits: { cpu: '1', memory: '64Mi' }, requests: { memory: '64Mi' } }],
])("a Function's resources %j over its Environment's", (resources, expected) => {
  const spec = { resources: { limits: { cpu: '1', memory: '256Mi' }, requests: { memory: '128Mi' } } };
  expect(runtimeOf({ spec }, { resources }).resources).toEqual(expected);
});

test("the operator's pull secrets stay beside the Environment's, for the fetcher's image", () => {
  const own = { ...policy, imagePullSecrets: [{ name: 'mirror' }], runtimePullPolicy: 'Always' };
  const { spec } = poolPod({ spec: { imagepullsecret: 'private' } }, { policy: own });
  expect(names(spec.imagePullSecrets)).toEqual(['mirror', 'private']);
  expect(spec.containers[0].imagePullPolicy).toBe('Always');
});

test.each([
  [
    'the name in runtime.container',
    { container: { name: 'main' }, podspec: { containers: [{ name: 'main', args: ['x'] }] } },
    {},
  ],
  ["the Function's own name", {}, { podSpec: { containers: [{ name: 'hello', args: ['x'] }] } }],
])('%s means the runtime', (_, overrides, options) => {
  expect(poolPod(overrides, options).spec.containers).toMatchObject([
    { name: 'node', args: ['x'] },
    { name: 'fetcher' },
  ]);
});

test('an Environment with dots in its name has a valid container', () => {
  const podspec = { containers: [{ name: 'node.22', args: ['x'] }] };
  expect(runtimeOf({ metadata: { name: 'node.22' }, podspec })).toMatchObject({ name: 'node-22', args: ['x'] });
});

test("a tenant's hook replaces ours whole, and its grace period can only be longer", () => {
  const lifecycle = { preStop: { exec: { command: ['flush'] } } };
  expect(runtimeOf({ container: { name: '', lifecycle } }).lifecycle).toEqual(lifecycle);
  const grace = (terminationGracePeriodSeconds) =>
    poolPod({ podspec: { containers: [], terminationGracePeriodSeconds } }).spec.terminationGracePeriodSeconds;
  expect([grace(1), grace(360)]).toEqual([90, 360]);
});

test('our own runtime runs without root or capabilities', () => {
  expect(runtimeOf({ image: 'localhost/isomer-node-env:test' }).securityContext).toEqual({
    allowPrivilegeEscalation: false,
    runAsNonRoot: true,
    capabilities: { drop: ['NET_RAW', 'ALL'] },
  });
});

test.each([
  ['isomer-node-env', true],
  ['registry.example:5000/mirror/isomer-node-env:1.2@sha256:ab', true],
  ['registry.example/isomer/python-env:1', true],
  ['ghcr.io/fission/node-env', false],
  ['isomer-node-env/other:1', false],
  ['not-isomer-node-env', false],
  ['node-env:isomer-node-env', false],
])('isOwnRuntime(%s) is %s', (image, expected) => {
  expect(isOwnRuntime(image)).toBe(expected);
});
