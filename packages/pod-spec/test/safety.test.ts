import { admit, fissionResources } from '@isomer/api';
import { UnsafePod } from '../src/index.ts';
import { containerFunction, environment, functionPod, poolPod, routes } from './samples.ts';

const KEYS = 'fission-internal-auth-keys';
const keyVariable = { name: 'KEY', valueFrom: { secretKeyRef: { name: KEYS, key: 'fetcherKey' } } };
const security = (securityContext) => ({ securityContext });
const volume = (source) => ({ volumes: [{ name: 'v', ...source }] });

const unsafeContainers = [
  ['securityContext.privileged', security({ privileged: true })],
  ['securityContext.allowPrivilegeEscalation', security({ allowPrivilegeEscalation: true })],
  ['securityContext.capabilities.add', security({ capabilities: { add: ['NET_BIND_SERVICE', 'SYS_ADMIN'] } })],
  ['securityContext.runAsUser', security({ runAsUser: 0 })],
  ['securityContext.procMount', security({ procMount: 'Unmasked' })],
  ['securityContext.seccompProfile.type', security({ seccompProfile: { type: 'Unconfined' } })],
  ['securityContext.appArmorProfile.type', security({ appArmorProfile: { type: 'Unconfined' } })],
  ['securityContext.seLinuxOptions.type', security({ seLinuxOptions: { type: 'spc_t' } })],
  ['securityContext.windowsOptions.hostProcess', security({ windowsOptions: { hostProcess: true } })],
  ['ports[0].hostPort', { ports: [{ containerPort: 80, hostPort: 80 }] }],
  ['livenessProbe.httpGet.host', { livenessProbe: { httpGet: { host: 'elsewhere.invalid', port: 80 } } }],
  [
    'lifecycle.postStart.httpGet.host',
    { lifecycle: { postStart: { httpGet: { host: 'elsewhere.invalid', port: 80 } } } },
  ],
  ['env[0].valueFrom.secretKeyRef.name', { env: [keyVariable] }],
  ['envFrom[0].secretRef.name', { envFrom: [{ secretRef: { name: 'fission-internal-auth' } }] }],
];

const antiAffinity = { requiredDuringSchedulingIgnoredDuringExecution: [{ namespaceSelector: {}, topologyKey: 'k' }] };

const unsafePods = [
  ...['hostNetwork', 'hostPID', 'hostIPC'].map((field) => [field, { [field]: true }]),
  ...['serviceAccountName', 'serviceAccount', 'nodeName', 'priorityClassName'].map((field) => [
    field,
    { [field]: 'x' },
  ]),
  ['priority', { priority: 1000 }],
  ['ephemeralContainers', { ephemeralContainers: [{ name: 'debug' }] }],
  ['securityContext.runAsUser', security({ runAsUser: 0 })],
  ['securityContext.seccompProfile.type', security({ seccompProfile: { type: 'Unconfined' } })],
  [
    'affinity.podAntiAffinity.requiredDuringSchedulingIgnoredDuringExecution[0].namespaceSelector',
    { affinity: { podAntiAffinity: antiAffinity } },
  ],
  ['volumes[0].hostPath', volume({ hostPath: { path: '/' } })],
  ['volumes[0].nfs', volume({ nfs: { server: 'files.invalid', path: '/' } })],
  ['volumes[0].secret.secretName', volume({ secret: { secretName: KEYS } })],
  ['volumes[0].csi.nodePublishSecretRef.name', volume({ csi: { nodePublishSecretRef: { name: KEYS } } })],
  ['volumes[0].projected.sources[0].secret.name', volume({ projected: { sources: [{ secret: { name: KEYS } }] } })],
  [
    'volumes[0].projected.sources[0].serviceAccountToken',
    volume({ projected: { sources: [{ serviceAccountToken: {} }] } }),
  ],
  ...unsafeContainers.flatMap(([field, fields]) => {
    const container = { name: 'extra', image: 'x', ...fields };
    return [
      [`containers[1].${field}`, { containers: [{ name: '' }, container] }],
      [`initContainers[0].${field}`, { initContainers: [container] }],
    ];
  }),
];

function refusedFields(kind, object) {
  const { problems = [] } = admit(
    fissionResources.find((resource) => resource.kind === kind),
    object,
  );
  return problems.map(({ field }) => field);
}

test.each(unsafePods)('%s is refused at admission, and again wherever a pod is made', (field, fields) => {
  const podspec = { containers: [], ...fields };
  expect(refusedFields('Environment', environment({ podspec }))).toEqual([`spec.runtime.podspec.${field}`]);
  expect(refusedFields('Environment', environment({ spec: { builder: { podspec } } }))).toEqual([
    `spec.builder.podspec.${field}`,
  ]);
  expect(refusedFields('Function', containerFunction({ podspec }))).toEqual([`spec.podspec.${field}`]);
  for (const build of Object.values(routes)) expect(() => build(podspec)).toThrow(`podspec.${field}: `);
});

test.each(unsafeContainers)('%s is refused in runtime.container', (field, fields) => {
  const container = { name: '', ...fields };
  expect(refusedFields('Environment', environment({ container }))).toEqual([`spec.runtime.container.${field}`]);
  expect(() => poolPod({ container })).toThrow(`spec.runtime.container.${field}: `);
});

test.each([
  ['secrets[0].name', { secrets: [{ name: KEYS, namespace: 'team' }] }],
  ['env[0].valueFrom.secretKeyRef.name', { env: [keyVariable] }],
  ['envFrom[0].secretRef.name', { envFrom: [{ secretRef: { name: KEYS } }] }],
])("a Function's %s cannot name the platform's keys", (field, inputs) => {
  expect(refusedFields('Function', containerFunction(inputs))).toEqual([`spec.${field}`]);
  expect(() => functionPod(inputs)).toThrow(`spec.${field}: `);
  if (!inputs.secrets) expect(() => poolPod({}, inputs)).toThrow(`spec.${field}: `);
});

test.each([
  ['container.name', { container: { name: 'fetcher' } }],
  ['podspec.containers[0].name', { podspec: { containers: [{ name: 'fetcher', image: 'mine' }] } }],
  [
    'podspec.initContainers[0].name',
    { podspec: { containers: [], initContainers: [{ name: 'fetcher', image: 'x' }] } },
  ],
  ['podspec.shareProcessNamespace', { podspec: { containers: [], shareProcessNamespace: true } }],
])('%s cannot reach the fetcher', (field, overrides) => {
  expect(refusedFields('Environment', environment(overrides))).toEqual([`spec.runtime.${field}`]);
  expect(() => poolPod(overrides)).toThrow(`spec.runtime.${field}: `);
  if (overrides.podspec) expect(() => poolPod({}, { podSpec: overrides.podspec })).toThrow(`spec.${field}: `);
});

const mounting = (name, mountPath) => ({ name: '', volumeMounts: [{ name, mountPath }] });

test.each([
  [{ metadata: { name: 'fetcher' } }, 'container "fetcher": has a name that the platform uses'],
  [{ container: mounting('fetcher-state', '/x') }, 'container "node": mounts "fetcher-state", which is not in'],
  [{ podspec: { volumes: [{ name: 'fetcher-state', emptyDir: {} }] } }, 'volume "fetcher-state": has a name that'],
  [{ podspec: { volumes: [{ name: 'secrets', emptyDir: {} }] } }, 'volume "secrets": has a name that'],
  [
    { container: mounting('v', '/userfunc/'), podspec: volume({ emptyDir: {} }) },
    "would hide the platform's /userfunc",
  ],
  [{ podspec: { containers: [{ name: 'nod', args: ['x'] }] } }, 'has no image; give it one, or name it "node"'],
  [{ podspec: { initContainers: [{ name: 'node', image: 'x' }] } }, 'is also an init container'],
  [{ podspec: security({ sysctls: [{ name: 'kernel.msgmax', value: '1' }] }) }, 'sysctls[0].name: must be one of'],
  [{ podspec: { tolerations: 'all' } }, 'spec.runtime.podspec.tolerations: Invalid input: expected array'],
  [{ podspec: { affinity: JSON.parse(`${'{"a":'.repeat(30)}1${'}'.repeat(30)}`) } }, 'nested over 20 levels'],
])('an Environment that cannot work says why: %#', (overrides, message) => {
  expect(() => poolPod(overrides)).toThrow(UnsafePod);
  expect(() => poolPod(overrides)).toThrow(message);
});

test.each(Object.entries(routes))('%s may say no to all that is barred', (_, build) => {
  const securityContext = { privileged: false, runAsUser: 1000, capabilities: { add: ['NET_BIND_SERVICE'] } };
  const container = { name: '', securityContext, ports: [{ containerPort: 80, hostPort: 0 }] };
  const { spec } = build({
    hostPID: false,
    nodeName: '',
    containers: [container],
    ...volume({ secret: { secretName: 'db' } }),
  });
  expect(spec.containers[0].securityContext).toMatchObject(securityContext);
});

test('a refusal names five problems and counts the rest', () => {
  const volumes = Array.from({ length: 100 }, (_, index) => ({ name: `v${index}`, hostPath: { path: '/' } }));
  expect(() => poolPod({ podspec: { volumes } })).toThrow(/volumes\[4\][^[]+There are 95 more\.$/);
});
