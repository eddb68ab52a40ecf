import { writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { functions, openApiSchema } from '@isomer/api';
import { listen } from '@isomer/service';
import { expect, test } from '@jest/globals';
import { droppedFields } from '../src/check/api-server.ts';
import { barringTaints } from '../src/check/runtime-class.ts';
import { troubleWith } from '../src/check/workload-trouble.ts';
import { serviceIn } from '../src/target/tunnel.ts';
import { folderWith, isomer } from './support.ts';

/** Runs `check` against a server that stands in for a cluster which the real one cannot be made into. */
async function checkOf(answers, flags = '') {
  const server = createServer((request, response) => {
    const path = request.url.split('?')[0];
    const missing = { kind: 'Status', message: 'not found', details: path.includes('fission.io') ? {} : { name: 'x' } };
    const empty = request.url.includes('limit=') && !path.includes('fission.io');
    const answer = answers[path] ?? (empty ? { metadata: { resourceVersion: '1' }, items: [] } : undefined);
    response.writeHead(answer ? 200 : 404).end(JSON.stringify(answer ?? missing));
  });
  const listener = await listen(server, { host: '127.0.0.1', port: 0 });
  const KUBECONFIG = join(folderWith(), 'config');
  const clusters = [{ name: 'c', cluster: { server: listener.url } }];
  const contexts = [{ name: 'c', context: { cluster: 'c' } }];
  writeFileSync(KUBECONFIG, JSON.stringify({ 'current-context': 'c', clusters, contexts }));
  const { code, stdout } = await isomer(`check -o json ${flags}`.trim(), { KUBECONFIG }).finally(() =>
    listener.close(0),
  );
  return { code, ...JSON.parse(stdout) };
}

const recent = { '/version': { gitVersion: 'v1.32.4-eks-1' } };

test('an old Kubernetes is the only finding', async () => {
  expect(await checkOf({ '/version': { gitVersion: 'v1.31.9-gke.100' } })).toMatchObject({
    code: 1,
    ok: false,
    findings: [{ check: 'kubernetes', status: 'failed', fix: expect.stringContaining('1.32') }],
  });
}, 60_000);

test('an empty cluster is fit to install on, unless it has a webhook of Fission', async () => {
  expect(await checkOf(recent, '--pre')).toMatchObject({ code: 0, ok: true });
  const items = [{ metadata: { name: 'old' }, webhooks: [{ name: 'vfunction.fission.io' }] }];
  const webhooks = '/apis/admissionregistration.k8s.io/v1/validatingwebhookconfigurations';
  const { code, findings } = await checkOf(
    { ...recent, [webhooks]: { metadata: { resourceVersion: '1' }, items } },
    '--pre',
  );
  expect(code).toBe(1);
  expect(findings.at(-1).fix).toContain('kubectl delete validatingwebhookconfiguration old');
}, 60_000);

test('an installation in another namespace is pointed out', async () => {
  const items = [{ metadata: { name: 'isomer-endpoints', namespace: 'faas' } }];
  const { findings } = await checkOf({
    ...recent,
    '/api/v1/configmaps': { metadata: { resourceVersion: '1' }, items },
  });
  expect(findings.slice(1)).toMatchObject([
    { check: 'installed', status: 'failed', fix: 'Set FISSION_NAMESPACE=faas.' },
  ]);
}, 60_000);

test('where nearly all of an installation is gone, every failure has a fix', async () => {
  const endpoints = { '/api/v1/namespaces/fission/configmaps/isomer-endpoints': { data: {} } };
  const { code, findings } = await checkOf({ ...recent, ...endpoints });
  const failures = findings.filter(({ status }) => status === 'failed');
  expect(code).toBe(1);
  expect(failures.map(({ check }) => check)).toEqual(expect.arrayContaining(['crds', 'admission', 'router', 'leader']));
  expect(failures.filter(({ fix }) => !fix)).toEqual([]);
}, 60_000);

test('the parts of the state store are checked where they exist', async () => {
  const installed = { ...recent, '/api/v1/namespaces/fission/configmaps/isomer-endpoints': { data: {} } };
  const apps = '/apis/apps/v1/namespaces/fission';
  const workload = (name, replicas, readyReplicas) => ({
    metadata: { name, namespace: 'fission' },
    spec: { replicas, selector: { matchLabels: { svc: name } } },
    status: { readyReplicas },
  });
  const unbound = { conditions: [{ reason: 'Unschedulable', message: 'pod has unbound PersistentVolumeClaims' }] };
  const findingsOf = async (answers) =>
    (await checkOf(answers)).findings.filter(({ check }) => /state|workflow/.test(check));
  // Each waits seconds for a leader that never comes.
  const [without, withParts] = await Promise.all([
    findingsOf(installed),
    findingsOf({
      ...installed,
      [`${apps}/statefulsets/statestore`]: workload('statestore', 1, 0),
      [`${apps}/deployments/statesvc`]: workload('statesvc', 2, 2),
      [`${apps}/deployments/mqtrigger-statestore`]: workload('mqtrigger-statestore', 0, 0),
      [`${apps}/deployments/workflow`]: workload('workflow', 1, 1),
      '/api/v1/namespaces/fission/pods': {
        metadata: { resourceVersion: '1' },
        items: [{ metadata: { name: 'statestore-0', namespace: 'fission' }, status: unbound }],
      },
    }),
  ]);
  expect(without).toEqual([]);
  expect(withParts).toMatchObject([
    { check: 'statestore', status: 'failed', message: expect.stringMatching(/StatefulSet.*0 of 1.*unbound/) },
    { check: 'statesvc', status: 'ok' },
    { check: 'mqtrigger-statestore', status: 'failed', fix: expect.stringContaining('--replicas 1') },
    { check: 'workflow', status: 'ok' },
  ]);
}, 60_000);

const listOf = (...all) => ({ metadata: { resourceVersion: '1' }, items: all.map((metadata) => ({ metadata })) });

test("Fission's archives are saved before it is uninstalled", async () => {
  const running = { '/apis/apps/v1/namespaces/fission/deployments': listOf({ name: 'buildermgr' }) };
  const { findings } = await checkOf({ ...recent, ...running }, '--pre');
  expect(findings.at(-1).fix).toMatch(/resource-policy=keep.*existingClaim=fission-storage-pvc.*then uninstall/);
}, 60_000);

test('the fixes for CRDs, admission and a namespace without a NetworkPolicy have the flags that they need', async () => {
  const answers = {
    ...recent,
    '/api/v1/namespaces/fission/configmaps/isomer-endpoints': { data: {} },
    '/apis/fission.io/v1': { resources: [{ name: 'functions' }] },
    '/apis/fission.io/v1/namespaces/shop/functions': listOf(),
    '/apis/networking.k8s.io/v1/networkpolicies': listOf({ name: 'isomer-functions', namespace: 'blog' }),
  };
  const findingsIn = async (namespace) =>
    Object.fromEntries((await checkOf(answers, `-n ${namespace}`)).findings.map((each) => [each.check, each]));
  const withPolicies = { fix: expect.stringContaining('--set admissionPolicies.enabled=true') };
  const [shop, blog] = await Promise.all(['shop', 'blog'].map(findingsIn));
  expect(shop).toMatchObject({
    crds: { fix: expect.stringMatching(/--take-ownership.*Helm 4.*--force-conflicts/) },
    admission: withPolicies,
    writes: withPolicies,
    'network-policy': { status: 'warning', fix: expect.stringContaining('additionalFissionNamespaces={blog,shop}') },
  });
  expect(blog).toMatchObject({ 'network-policy': { status: 'ok' } });
}, 60_000);

test('an older CRD is known by the fields that it would drop', () => {
  const ours = openApiSchema(functions);
  const older = structuredClone(ours);
  delete older.properties.spec.properties.env;
  delete older.properties.spec.properties.secrets.items.properties.name;
  older.properties.metadata = { type: 'object' };
  older.properties.status = { type: 'object', 'x-kubernetes-preserve-unknown-fields': true };
  expect(droppedFields(ours, ours)).toEqual([]);
  expect(droppedFields(ours, older).sort()).toEqual(['spec.env', 'spec.secrets.name']);
});

const waiting = (reason, terminated) => ({
  containerStatuses: [
    { name: 'node', image: 'a/b:1', restartCount: 0, state: { waiting: { reason } }, lastState: { terminated } },
  ],
});

test.each([
  [waiting('ImagePullBackOff'), 'a/b:1 cannot be pulled'],
  [waiting('ErrImageNeverPull'), 'a/b:1 cannot be pulled'],
  [waiting('CrashLoopBackOff', { exitCode: 7 }), 'exits with code 7'],
  [waiting('CrashLoopBackOff', { exitCode: 137, reason: 'OOMKilled' }), 'out of memory'],
  [waiting('CreateContainerConfigError'), 'CreateContainerConfigError'],
  [{ conditions: [{ reason: 'Unschedulable', message: '1 Insufficient cpu' }] }, 'Insufficient cpu'],
  [waiting('ContainerCreating'), undefined],
])("a pod's status %j gives the cause %j", (status, cause) => {
  const found = troubleWith({ metadata: { name: 'p', namespace: 'n' }, status });
  expect(found?.cause).toEqual(cause && expect.stringContaining(cause));
});

test.each([
  [[], ['sandbox:NoSchedule']],
  [[{ key: 'sandbox', value: 'no' }], ['sandbox:NoSchedule']],
  [[{ key: 'sandbox', operator: 'Exists', effect: 'NoExecute' }], ['sandbox:NoSchedule']],
  [[{ key: 'sandbox', value: 'yes' }], []],
  [[{ operator: 'Exists' }], []],
])('the tolerations %j leave the taints %j', (tolerations, left) => {
  const taints = [
    { key: 'sandbox', value: 'yes', effect: 'NoSchedule' },
    { key: 'spot', effect: 'PreferNoSchedule' },
  ];
  expect(barringTaints({ spec: { taints } }, tolerations)).toEqual(left);
});

test.each([
  ['http://router.fission', { name: 'router', port: 80 }],
  ['http://router-internal.fission.svc.cluster.local:8889', { name: 'router-internal', port: 8889 }],
  ['http://router.fission.example.com', undefined],
  ['https://router.fission', undefined],
  ['http://127.0.0.1:8888', undefined],
])('%s names the Service %j', (url, service) => {
  expect(serviceIn(url, 'fission')).toEqual(service && { namespace: 'fission', ...service });
});
