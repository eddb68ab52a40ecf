import { eventually } from '@isomer/service/testing';
import { afterAll, beforeAll, describe, expect, test } from '@jest/globals';
import { parseAllDocuments } from 'yaml';
import { listImages } from '../../infra/artifacts.js';
import {
  apply,
  CHART,
  get,
  helm,
  imageOf,
  kubectl,
  PLATFORM_NAMESPACE,
  RELEASE,
  useNamespace,
} from './support/index.ts';

const namespace = useNamespace('images');
const IMAGES = listImages().map(({ name }) => name);
const MAX_OWN_BYTES = 16 * 2 ** 20;

const platform = (...args) => kubectl('--namespace', PLATFORM_NAMESPACE, ...args);

const LOOK_AROUND = `
const fs = require('node:fs');
const refusal = (path) => { try { fs.appendFileSync(path, '') } catch (error) { return error.code } };
console.log(JSON.stringify({
  uid: process.getuid(),
  gid: process.getgid(),
  user: require('node:os').userInfo().username,
  refusals: ['/new', '/isomer/new', '/isomer/main.mjs'].map(refusal),
  ownBytes: fs.readdirSync('/isomer').reduce((sum, file) => sum + fs.statSync('/isomer/' + file).size, 0),
}));`;

const LOOK_AROUND_IN_PYTHON = `
import errno, json, os, pathlib, pwd
def refusal(path):
    try:
        open(path, "a")
    except OSError as error:
        return errno.errorcode[error.errno]
print(json.dumps({
    "uid": os.getuid(),
    "gid": os.getgid(),
    "user": pwd.getpwuid(os.getuid()).pw_name,
    "refusals": [refusal(path) for path in ["/new", "/isomer/new", "/isomer/__main__.py"]],
    "ownBytes": sum(file.stat().st_size for file in pathlib.Path("/isomer").rglob("*")),
}))`;

describe('with no security context', () => {
  beforeAll(async () => {
    const containers = IMAGES.map((name) => ({
      name,
      image: imageOf(name),
      command: name === 'python-env' ? ['python3', '-c', LOOK_AROUND_IN_PYTHON] : ['node', '-e', LOOK_AROUND],
    }));
    const spec = { restartPolicy: 'Never', containers };
    await namespace.apply({ apiVersion: 'v1', kind: 'Pod', metadata: { name: 'bare' }, spec });
    await namespace.kubectl('wait', 'pod/bare', '--for=jsonpath={.status.phase}=Succeeded', '--timeout=100s');
  }, 120_000);

  test.each(IMAGES)('%s is not root, cannot change its code, and adds little to its base', async (name) => {
    const found = JSON.parse(await namespace.kubectl('logs', 'bare', '--container', name));
    expect(found).toMatchObject({ uid: 10001, gid: 10001, user: 'isomer', refusals: ['EACCES', 'EACCES', 'EACCES'] });
    expect(found.ownBytes).toBeLessThan(MAX_OWN_BYTES);
  });
});

describe('alone', () => {
  const ALONE = { 'isomer.dev/test': namespace.name };
  const NOWHERE = [
    ...['EXECUTOR_URL', 'STORAGE_URL', 'ROUTER_INTERNAL_URL', 'BILLING_URL'].map((name) => ({
      name,
      value: 'http://127.0.0.1:1',
    })),
    { name: 'STATESTORE_DSN', value: 'postgres://127.0.0.1:1/isomer' },
  ];
  let deployments;
  beforeAll(async () => {
    deployments = (await get('deployments', '--namespace', PLATFORM_NAMESPACE, '--selector', 'svc')).items;
  });
  afterAll(() =>
    platform('delete', 'pods', '--selector', `isomer.dev/test=${namespace.name}`, '--grace-period=1', '--wait=false'),
  );

  /** The chart's pod, but in no Service, with no /tmp, and with no other service or database to call. */
  function lonePod({ metadata, spec: { template } }) {
    const [container] = template.spec.containers;
    const env = [...container.env.filter(({ name }) => !NOWHERE.some((other) => other.name === name)), ...NOWHERE];
    const volumeMounts = container.volumeMounts.filter(({ mountPath }) => mountPath !== '/tmp');
    return {
      apiVersion: 'v1',
      kind: 'Pod',
      metadata: { name: `${namespace.name}-${metadata.name}`, labels: ALONE },
      spec: { ...template.spec, containers: [{ ...container, env, volumeMounts }] },
    };
  }

  test('each service becomes ready on a read-only root', async () => {
    const pods = deployments.map(lonePod);
    expect(pods.length).toBeGreaterThanOrEqual(6);
    await apply(pods, PLATFORM_NAMESPACE);
    await platform(
      'wait',
      'pods',
      '--selector',
      `isomer.dev/test=${namespace.name}`,
      '--for=condition=Ready',
      '--timeout=100s',
    );
    for (const { metadata } of pods) {
      const found = JSON.parse(await platform('exec', metadata.name, '--', 'node', '-e', LOOK_AROUND));
      expect({ pod: metadata.name, ...found }).toMatchObject({
        uid: 10001,
        refusals: ['EROFS', 'EROFS', expect.any(String)],
      });
    }
  }, 180_000);

  test.each(['node-env', 'python-env'])('%s listens on a read-only root', async (name) => {
    const securityContext = { runAsNonRoot: true, readOnlyRootFilesystem: true, capabilities: { drop: ['ALL'] } };
    const spec = {
      terminationGracePeriodSeconds: 1,
      containers: [{ name, image: imageOf(name), securityContext }],
    };
    await namespace.apply({ apiVersion: 'v1', kind: 'Pod', metadata: { name }, spec });
    await eventually(async () => expect(await namespace.kubectl('logs', name)).toContain('8888'), 50_000);
  });
});

describe('the chart', () => {
  const render = async (...flags) => {
    const text = await helm(
      'template',
      RELEASE,
      CHART,
      '--namespace=fission',
      '--kube-version=1.34.0',
      '--set=internalAuth.existingSecret=mine,statestore.embedded.existingSecret=mine,billing.ingest.existingSecret=mine,console.existingSecret=mine',
      ...flags,
    );
    return new Map(
      parseAllDocuments(text).map((document) => [
        `${document.get('kind')}/${document.getIn(['metadata', 'name'])}`,
        String(document),
      ]),
    );
  };

  test.each([
    ['router', 'router'],
    ['executor', 'executor'],
    ['storagesvc', 'storagesvc'],
    ['releaseController', 'release-controller'],
    ['functionState', 'statesvc'],
    ['eventing', 'mqtrigger-statestore'],
    ['timer', 'event-trigger'],
    ['tenantController', 'tenant-controller'],
    ['billing', 'billing-ingest'],
    ['buildermgr', 'buildermgr'],
    ['workflows', 'workflow'],
    ['console', 'console'],
  ])('upgrades %s and touches nothing else', async (key, deployment) => {
    const [before, after] = await Promise.all([
      render('--set=crds.mode=none'),
      render('--set=crds.mode=none', `--set=${key}.imageTag=next`),
    ]);
    expect([...after.keys()].filter((name) => after.get(name) !== before.get(name))).toEqual([
      `Deployment/${deployment}`,
    ]);
  });

  test('uses every image that is built, and no other', async () => {
    const text = [
      ...(
        await render('--set=repository=example.com,backup.enabled=true,mcp.enabled=true,openwhisk.enabled=true')
      ).values(),
    ].join('\n');
    const used = new Set([...text.matchAll(/example\.com\/isomer-([a-z-]+):/g)].map(([, name]) => name));
    expect([...used].sort()).toEqual(IMAGES.toSorted());
  });
});
