// The release's life: what an install refuses, what an upgrade keeps, and taking over from Fission.
import { readFileSync } from 'node:fs';
import { eventually } from '@isomer/service/testing';
import { afterAll, beforeAll, describe, expect, test } from '@jest/globals';
import { parseAllDocuments } from 'yaml';
import {
  apply,
  attempt,
  awaitRollout,
  CHART,
  CHECKOUT,
  get,
  helm,
  kubectl,
  PLATFORM_NAMESPACE,
  RELEASE,
  readyPods,
  run,
  upgrade,
  useNamespace,
} from './support/index.ts';

const namespace = useNamespace('install');
const inPlatform = ['--namespace', PLATFORM_NAMESPACE];
const MINUTES = 60_000;

const master = async () => (await get('secret', 'fission-internal-auth', ...inPlatform)).data.secret;
const password = async () => (await get('secret', 'statestore-password', ...inPlatform)).data.password;
const note = (...args) => namespace.isomer(['fn', 'state', ...args, '--keyspace=notes', '--key=note']);
const functionCrd = () => get('crd', 'functions.fission.io');
const columnsOf = (crd) => crd.spec.versions[0].additionalPrinterColumns?.map(({ name }) => name);
const asList = (items) => JSON.stringify({ apiVersion: 'v1', kind: 'List', items });

test(
  'an install beside Fission, over its master key, or beside another release is refused with the way out',
  async () => {
    const refusal = async () =>
      (
        await attempt('helm', [
          'install',
          'second',
          CHART,
          '--namespace',
          namespace.name,
          '--dry-run=server',
          '--set=crds.mode=none',
        ])
      ).stderr;
    await namespace.kubectl('create', 'secret', 'generic', 'fission-internal-auth', '--from-literal=secret=old');
    const problems = await refusal();
    expect(problems).toContain('Secret "fission-internal-auth" is left from Fission');
    expect(problems).toContain(`has the release "${RELEASE}" in namespace "${PLATFORM_NAMESPACE}"`);
    await namespace.kubectl('create', 'deployment', 'executor', '--image=none', '--replicas=0');
    expect(await refusal()).toMatch(/Fission is still installed.*resource-policy=keep.*existingClaim.*then uninstall/);
  },
  2 * MINUTES,
);

test(
  'an upgrade keeps the master and the database, and brings the CRDs up to date',
  async () => {
    const kept = () => Promise.all([master(), password(), readyPods('svc=statestore')]);
    const before = await kept();
    const older = [{ op: 'remove', path: '/spec/names/shortNames' }];
    await kubectl('patch', 'crd', 'functions.fission.io', '--type=json', '--patch', JSON.stringify(older));
    await upgrade();
    expect(await kept()).toEqual(before);
    expect((await functionCrd()).spec.names.shortNames).toEqual(['fn']);
  },
  4 * MINUTES,
);

/** Fission's own, if a file of them is named. Otherwise ours, made to differ and to look installed by hand. */
async function foreignCrds() {
  const file = process.env.ISOMER_TEST_FISSION_CRDS;
  if (file)
    return parseAllDocuments(readFileSync(file, 'utf8')).flatMap(
      (document) => document.toJS().items ?? document.toJS(),
    );
  const ours = (await get('crds', '--selector=app.kubernetes.io/part-of=isomer')).items;
  return ours.map(({ apiVersion, kind, metadata, spec }) => {
    delete spec.versions[0].additionalPrinterColumns;
    return { apiVersion, kind, metadata: { name: metadata.name }, spec };
  });
}

/** What Fission leaves behind when it is uninstalled. */
function fissionObjects() {
  const manifests = readFileSync(`${CHECKOUT}examples/manifests/hello.yaml`, 'utf8')
    .replaceAll('namespace: default', `namespace: ${namespace.name}`)
    .replace('poolsize: 3', 'poolsize: 1')
    .replace('/hello-manifest\n', `/${namespace.name}\n`);
  const objects = parseAllDocuments(manifests).map((document) => document.toJS());
  const hello = objects.find(({ kind }) => kind === 'Function');
  hello.metadata.finalizers = ['fission.io/function-cleanup', 'fission.io/state-cleanup'];
  const held = (kind, name, finalizer, spec) => ({
    apiVersion: 'fission.io/v1',
    kind,
    metadata: { name, finalizers: [`fission.io/${finalizer}`] },
    spec,
  });
  // Fission admits this, and our policies do not.
  const asRoot = { containers: [{ name: 'a' }], securityContext: { runAsUser: 0 } };
  const labels = { executorType: 'poolmgr', environmentName: 'nodejs', environmentUid: 'gone' };
  const template = { metadata: { labels }, spec: { containers: [{ name: 'a', image: 'none' }] } };
  return [
    ...objects,
    held('Function', 'half-deleted', 'function-cleanup', { ...hello.spec, podspec: asRoot }),
    held('WorkflowRun', 'old-run', 'workflow-gc', { workflowRef: 'orders' }),
    {
      apiVersion: 'apps/v1',
      kind: 'Deployment',
      metadata: { name: 'old-pool', labels },
      spec: { replicas: 0, selector: { matchLabels: labels }, template },
    },
  ];
}

describe("over Fission's CRDs and objects", () => {
  let values;
  let masterBefore;
  let passwordBefore;
  let notes;
  const install = (...flags) =>
    run('helm', ['upgrade', '--install', RELEASE, CHART, ...inPlatform, '--reset-values', '--values=-', ...flags], {
      input: values,
    });
  async function takeOver() {
    // Helm 3 lacks the flag and, since it does not apply on the server, meets no conflicts.
    const force = (await helm('version', '--short')).startsWith('v3.') ? [] : ['--force-conflicts'];
    return install('--set=crds.takeOver=true', '--take-ownership', ...force);
  }

  beforeAll(async () => {
    values = await helm('get', 'values', RELEASE, ...inPlatform, '--output=json');
    masterBefore = await master();
    passwordBefore = await password();
    expect(await note('set', '--value=from before')).toMatchObject({ code: 0 });
    const crds = await foreignCrds();
    await helm('uninstall', RELEASE, ...inPlatform);
    // Replaced and not deleted, which also fails here if uninstalling took them.
    await run('kubectl', ['replace', '--filename=-'], { input: asList(crds) });
    // The API server forgets the policies a moment after they are deleted.
    await eventually(() => apply(fissionObjects(), namespace.name), MINUTES);
    await namespace.kubectl('delete', 'function', 'half-deleted', '--wait=false');
    notes = await install();
    await awaitRollout();
  }, 8 * MINUTES);

  afterAll(async () => {
    // Also after a failure, the tests that follow need the release as it was.
    if (!(await functionCrd()).metadata.annotations?.['meta.helm.sh/release-name']) await takeOver();
    await install();
    await awaitRollout();
  }, 5 * MINUTES);

  test('the chart installs, leaves the CRDs alone, and says how to take them over', async () => {
    expect(columnsOf(await functionCrd()) ?? []).not.toContain('Environment');
    expect(notes).toContain('--set crds.takeOver=true --take-ownership');
  });

  test(
    'the functions are served',
    async () => {
      await eventually(
        async () => expect(await (await namespace.call(`/${namespace.name}`)).text()).toBe('Hello, world!\n'),
        2 * MINUTES,
      );
    },
    3 * MINUTES,
  );

  test(
    "Fission's finalizers are released, also from an object that our policies would refuse, and its pool goes",
    async () => {
      // A run keeps its finalizer, which the workflow service now honours.
      await namespace.kubectl('delete', 'workflowrun', 'old-run', '--timeout=45s');
      await eventually(async () => {
        const { items } = await namespace.get('functions,deployments');
        const finalizers = Object.fromEntries(items.map(({ metadata }) => [metadata.name, metadata.finalizers ?? []]));
        expect(finalizers).toMatchObject({ 'hello-manifest': [] });
        expect(finalizers).not.toHaveProperty('half-deleted');
        expect(finalizers).not.toHaveProperty('old-pool');
      }, MINUTES);
    },
    2 * MINUTES,
  );

  test('the policies hold, though the CRDs are not ours', async () => {
    const patch = JSON.stringify({ spec: { runtime: { podspec: { containers: [], nodeName: 'a' } } } });
    await expect(
      namespace.kubectl('patch', 'environment', 'nodejs', '--type=merge', '--dry-run=server', '-p', patch),
    ).rejects.toThrow('bypasses the scheduler');
  });

  test("the database's volume outlived the uninstall, and takes the new password", async () => {
    expect(await password()).not.toBe(passwordBefore);
    await eventually(async () => expect(await note('get')).toMatchObject({ code: 0, stdout: 'from before' }), 30_000);
  });

  test('the master outlived the uninstall, and no other namespace holds it', async () => {
    expect(await master()).toBe(masterBefore);
    const { items } = await get('secrets', '--all-namespaces', '--field-selector=type=Opaque');
    expect(items.map(({ metadata }) => `${metadata.namespace}/${metadata.name}`)).toContain(
      `${namespace.name}/fission-internal-auth-keys`,
    );
    const holders = items.filter(({ data = {} }) => Object.values(data).includes(masterBefore));
    expect(holders.map(({ metadata }) => metadata.namespace)).toEqual([PLATFORM_NAMESPACE]);
  });

  test(
    'the documented step takes the CRDs over, and the function goes on',
    async () => {
      await takeOver();
      expect(columnsOf(await functionCrd())).toContain('Environment');
      expect(await (await namespace.call(`/${namespace.name}`)).text()).toBe('Hello, world!\n');
    },
    3 * MINUTES,
  );
});
