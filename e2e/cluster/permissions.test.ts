// The other tests show that the services may do enough. This one shows that they may not do more.
import { connect } from '@isomer/controller';
import { afterAll, beforeAll, describe, expect, test } from '@jest/globals';
import { render } from './support/chart.ts';
import { apply, attempt, kubeconfig, kubectl, PLATFORM_NAMESPACE, run, useNamespace } from './support/index.ts';

const served = useNamespace('served');

describe('the roles of the default mode', () => {
  // A second set of accounts, whose roles are renamed so that the installed release keeps its own.
  const home = useNamespace('home');
  let input;
  let client;
  let bindings;

  beforeAll(async () => {
    const objects = await render(
      { defaultNamespace: served.name, openwhisk: { enabled: true } },
      '--namespace',
      home.name,
    );
    bindings = objects.filter(({ kind }) => kind === 'RoleBinding').map(({ metadata }) => metadata.name);
    const items = objects.filter(({ apiVersion }) => apiVersion.startsWith('rbac.'));
    for (const named of items.flatMap(({ metadata, roleRef }) => [metadata, roleRef ?? []].flat())) {
      named.name = named.name.replace(/^isomer-/, `${home.name}-`);
    }
    input = JSON.stringify({ apiVersion: 'v1', kind: 'List', items });
    await run('kubectl', ['create', '--filename=-'], { input });
    client = await connect({ kubeconfig: kubeconfig() });
  });
  afterAll(() => run('kubectl', ['delete', '--filename=-', '--ignore-not-found', '--wait=false'], { input }));

  async function placesWhere(service, verb, target) {
    const [, resource, subresource, group = '', name] = /^(\w+)(?:\/(\w+))?(?:\.(\S+))?(?: (.+))?$/.exec(target);
    const places = [];
    for (const [place, namespace] of Object.entries({ served: served.name, home: home.name, other: 'kube-system' })) {
      const user = `system:serviceaccount:${home.name}:isomer-${service}`;
      const { status } = await client.request({
        method: 'POST',
        kind: { plural: 'subjectaccessreviews' },
        path: '/apis/authorization.k8s.io/v1/subjectaccessreviews',
        body: { spec: { user, resourceAttributes: { namespace, verb, group, resource, subresource, name } } },
      });
      if (status.allowed) places.push(place);
    }
    return places;
  }

  test("no binding has a name that a tenant's may have", () => {
    expect(bindings).toContain('isomer-controller-of-tenants');
    expect(bindings.filter((name) => name.startsWith('isomer-tenant'))).toEqual([]);
  });

  const EVERYWHERE = ['served', 'home', 'other'];
  test.each([
    ['executor', 'watch', 'pods', EVERYWHERE],
    ['executor', 'create', 'deployments.apps', ['served']],
    ['executor', 'delete', 'pods', ['served']],
    ['executor', 'get', 'pods/log', ['served']],
    ['executor', 'create', 'pods/exec', []],
    ['executor', 'patch', 'secrets fission-internal-auth-keys', ['served']],
    ['executor', 'patch', 'secrets database', []],
    ['executor', 'update', 'leases.coordination.k8s.io isomer-executor', ['home']],
    ['executor', 'update', 'leases.coordination.k8s.io isomer-release-controller', []],
    ['executor', 'create', 'rolebindings.rbac.authorization.k8s.io', []],
    ['router', 'watch', 'functions.fission.io', EVERYWHERE],
    ['router', 'watch', 'functionaliases.fission.io', EVERYWHERE],
    ['executor', 'watch', 'functionversions.fission.io', EVERYWHERE],
    ['router', 'patch', 'httptriggers/status.fission.io', ['served']],
    ['router', 'patch', 'httptriggers.fission.io', []],
    ['storagesvc', 'list', 'packages.fission.io', EVERYWHERE],
    ['release-controller', 'create', 'ingresses.networking.k8s.io', ['home']],
    ['release-controller', 'create', 'functionversions.fission.io', ['served']],
    ['release-controller', 'patch', 'functionversions.fission.io', EVERYWHERE],
    ['release-controller', 'patch', 'functions.fission.io', []],
    ['statesvc', 'patch', 'functions.fission.io', EVERYWHERE],
    ['statesvc', 'delete', 'functions.fission.io', []],
    ['mqtrigger-statestore', 'patch', 'messagequeuetriggers/status.fission.io', EVERYWHERE],
    ['mqtrigger-statestore', 'patch', 'messagequeuetriggers.fission.io', []],
    ['mqtrigger-statestore', 'get', 'secrets', ['served']],
    ['mqtrigger-statestore', 'create', 'deployments.apps', ['served']],
    ['mqtrigger-statestore', 'create', 'pods', []],
    ['event-trigger', 'watch', 'pods', ['served']],
    ['executor', 'patch', 'fissiontenants.fission.io', []],
    ['tenant-controller', 'watch', 'secrets fission-internal-auth-keys', EVERYWHERE],
    ['tenant-controller', 'bind', 'clusterroles.rbac.authorization.k8s.io isomer-developer', EVERYWHERE],
    ['tenant-controller', 'bind', 'clusterroles.rbac.authorization.k8s.io cluster-admin', []],
    ['tenant-controller', 'bind', 'roles.rbac.authorization.k8s.io isomer-tenant-cli', ['home']],
    ['tenant-controller', 'bind', 'roles.rbac.authorization.k8s.io isomer-cli', []],
    ['tenant-controller', 'create', 'clusterrolebindings.rbac.authorization.k8s.io', []],
    ['tenant-controller', 'create', 'serviceaccounts/token', []],
    ['tenant-controller', 'update', 'configmaps', ['home']],
    ['billing-ingest', 'watch', 'functions.fission.io', EVERYWHERE],
    ['billing-ingest', 'patch', 'fissiontenants/status.fission.io', EVERYWHERE],
    ['billing-ingest', 'patch', 'fissiontenants.fission.io', []],
    ['billing-ingest', 'list', 'secrets', []],
    ['buildermgr', 'create', 'deployments.apps', ['served']],
    ['buildermgr', 'create', 'pods', []],
    ['buildermgr', 'list', 'secrets', []],
    ['buildermgr', 'patch', 'secrets fission-internal-auth-builder', ['served']],
    ['buildermgr', 'patch', 'secrets fission-internal-auth-keys', []],
    ['workflow', 'watch', 'workflows.fission.io', EVERYWHERE],
    ['workflow', 'patch', 'workflows.fission.io', []],
    ['workflow', 'patch', 'workflowruns.fission.io', EVERYWHERE],
    ['workflow', 'patch', 'workflowruns/status.fission.io', ['served']],
    ['workflow', 'create', 'workflowruns.fission.io', ['served']],
    ['workflow', 'delete', 'workflowruns.fission.io', ['served']],
    ['router', 'watch', 'workflows.fission.io', EVERYWHERE],
    ['router', 'create', 'workflowruns.fission.io', []],
    ['openwhisk', 'get', 'secrets', ['served']],
    ['openwhisk', 'watch', 'secrets', ['home']],
    ['openwhisk', 'create', 'secrets', ['served']],
    ['openwhisk', 'create', 'functions.fission.io', ['served']],
    ['openwhisk', 'create', 'pods', []],
    ['access', 'get', 'configmaps', []],
    ['console', 'list', 'functions.fission.io', []],
    ['console', 'list', 'namespaces', []],
    ...[
      'router',
      'storagesvc',
      'release-controller',
      'statesvc',
      'event-trigger',
      'workflow',
      'tenant-controller',
    ].flatMap((service) => [
      [service, 'get', 'secrets', []],
      [service, 'list', 'secrets', []],
      [service, 'create', 'pods', []],
    ]),
  ])('%s may %s %s in %j', async (service, verb, target, places) => {
    expect(await placesWhere(service, verb, target)).toEqual(places);
  });
});

const as = (service, namespace, ...args) =>
  attempt('kubectl', [
    ...args,
    `--namespace=${namespace}`,
    '--dry-run=server',
    `--as=system:serviceaccount:${PLATFORM_NAMESPACE}:isomer-${service}`,
  ]);

describe('the installed executor, bound everywhere as in the cluster mode', () => {
  beforeAll(async () => {
    const account = `--serviceaccount=${PLATFORM_NAMESPACE}:isomer-executor`;
    await kubectl('create', 'clusterrolebinding', served.name, '--clusterrole=isomer-executor-functions', account);
  });
  afterAll(() => kubectl('delete', 'clusterrolebinding', served.name));
  const asExecutor = (...args) => as('executor', ...args);

  test("writes in function namespaces, and not in the platform's or in Kubernetes' own", async () => {
    const service = ['create', 'service', 'clusterip', 'example', '--clusterip=None'];
    expect((await asExecutor(served.name, ...service)).stderr).toBe('');
    for (const namespace of [PLATFORM_NAMESPACE, 'kube-system']) {
      expect((await asExecutor(namespace, ...service)).stderr).toContain('writes only in function namespaces');
    }
  });

  test('creates no Secret but the keys', async () => {
    const { stderr } = await asExecutor(served.name, 'create', 'secret', 'generic', 'example');
    expect(stderr).toContain("writes no Secret but a namespace's keys");
  });
});

test('the installed builder service writes no workload but a builder, and of a Package only what it built', async () => {
  const spec = { environment: { name: 'node', namespace: served.name } };
  await served.apply({ apiVersion: 'fission.io/v1', kind: 'Package', metadata: { name: 'code' }, spec });
  const refusalOf = async (...args) => (await as('buildermgr', served.name, ...args)).stderr;
  const patch = (spec) => refusalOf('patch', 'package', 'code', '--type=merge', '--patch', JSON.stringify({ spec }));
  expect(await refusalOf('create', 'deployment', 'other', '--image=other')).toContain('no workloads but builders');
  expect(await patch({ buildcmd: 'other' })).toContain("changes only a Package's spec.deployment");
  expect(await patch({ deployment: { type: 'literal', literal: 'YQ==' } })).toBe('');
});

describe('the installed tenant controller', () => {
  const ns = served.name;
  const binding = (name, role, account) => `create rolebinding ${name} --${role} --serviceaccount=${account}`;
  const WHOM = "binds only a tenant's developers";
  const WHERE = "writes only in tenants' namespaces";
  const NAMES = 'only objects with its own names';

  test.concurrent.each(
    [
      [PLATFORM_NAMESPACE, binding('isomer-tenant-x', 'role=isomer-tenant-cli', 'x:isomer-developer'), ''],
      [PLATFORM_NAMESPACE, binding('isomer-tenant-x', 'role=isomer-tenant-cli', 'x:default'), WHOM],
      [PLATFORM_NAMESPACE, binding('isomer-tenant-x', 'clusterrole=isomer-developer', 'x:isomer-developer'), WHOM],
      [ns, binding('isomer-tenant-developer', 'clusterrole=isomer-developer', 'other:isomer-developer'), WHOM],
      [ns, binding('isomer-tenant-executor', 'clusterrole=isomer-executor-functions', `${ns}:isomer-executor`), WHOM],
      [ns, 'create rolebinding isomer-tenant-x --clusterrole=isomer-developer --group=system:authenticated', WHOM],
      [
        'kube-system',
        binding('isomer-tenant-developer', 'clusterrole=isomer-developer', 'kube-system:isomer-developer'),
        WHERE,
      ],
      [PLATFORM_NAMESPACE, 'delete rolebinding isomer-executor', NAMES],
      [PLATFORM_NAMESPACE, 'delete rolebinding isomer-controller-of-tenants', NAMES],
      [PLATFORM_NAMESPACE, 'create configmap isomer-other', NAMES],
      [ns, 'create serviceaccount other', NAMES],
      [ns, 'create secret generic other', NAMES],
      ['default', 'create secret generic fission-internal-auth-keys --type=example.com/other', 'only Opaque'],
      [ns, `label namespace ${ns} fission.io/enabled=false`, ''],
      [ns, `label namespace ${ns} pod-security.kubernetes.io/enforce=privileged`, 'only its own label'],
      [ns, `label namespace ${PLATFORM_NAMESPACE} fission.io/enabled=false`, WHERE],
      [ns, `delete namespace ${ns}`, 'only a Namespace that its tenant has left'],
      [ns, `patch fissiontenant ${ns} --type=merge --patch={"spec":{"trusted":false}}`, 'not change a spec'],
    ].map(([namespace, line, said]) => ({ namespace, line, said })),
  )('$line: "$said"', async ({ namespace, line, said }) => {
    const { stderr } = await as('tenant-controller', namespace, ...line.split(' '));
    expect(stderr).toEqual(said ? expect.stringContaining(said) : '');
  });
});

describe('a Function', () => {
  beforeAll(() => {
    const spec = { environment: { name: 'none', namespace: '' }, package: {}, InvokeStrategy: {} };
    return apply({ apiVersion: 'fission.io/v1', kind: 'Function', metadata: { name: 'example' }, spec }, served.name);
  });
  const refusal = async (service, change) =>
    (await as(service, served.name, 'patch', 'function', 'example', '--type=merge', '-p', JSON.stringify(change)))
      .stderr;

  test.each(['executor', 'statesvc'])('has its finalizers changed by %s, and not its spec', async (service) => {
    expect(await refusal(service, { metadata: { finalizers: ['example.com/a'] } })).toBe('');
    expect(await refusal(service, { spec: { concurrency: 1 } })).toContain('not change a spec');
  });

  test.each(['executor', 'statesvc'])('cannot be made public or private by %s', async (service) => {
    const change = { metadata: { annotations: { 'isomer.dev/private': 'true' } } };
    expect(await refusal(service, change)).toContain('nothing but finalizers');
  });
});

test('the workflow service may change the finalizers of a run, but cannot cancel it', async () => {
  const manifest = { kind: 'WorkflowRun', metadata: { name: 'example' }, spec: { workflowRef: 'none' } };
  await apply({ apiVersion: 'fission.io/v1', ...manifest }, served.name);
  const refusal = async (metadata) =>
    (await as('workflow', served.name, 'patch', 'wfr', 'example', '--type=merge', '-p', JSON.stringify({ metadata })))
      .stderr;
  expect(await refusal({ finalizers: ['example.com/a'] })).toBe('');
  expect(await refusal({ annotations: { 'fission.io/cancel-requested': 'true' } })).toContain('nothing but finalizers');
});
