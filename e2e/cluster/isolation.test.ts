// The RuntimeClass is mapped to runc: this shows where pods land and what they ask for, and runs no Firecracker.
import { readFileSync } from 'node:fs';
import { parse } from 'yaml';
import { answering, INSTANCE_ID, newdeploy, podspecFor, scaled } from '../support/code.ts';
import type { Deployed } from '../support/deployed.ts';
import { eventually } from '../support/patience.ts';
import { useStage } from '../support/stage.ts';
import { apply, CHART, get, kubectl, upgrade } from './support/index.ts';

const POOL_LABEL = 'worker.gardener.cloud/pool';
const kata = parse(readFileSync(`${CHART}/values-kata.yaml`, 'utf8'));

/** The two variables of keyed state are meant for the runtime. No other of the platform's may reach it. */
const WHO_AND_WHERE = answering(`JSON.stringify({
  pod: ${INSTANCE_ID},
  user: process.getuid(),
  group: process.getgid(),
  hasToken: require('node:fs').existsSync('/var/run/secrets/kubernetes.io'),
  variables: Object.keys(process.env).filter((name) => /^FISSION_(?!STATE_(URL|TOKEN_PATH)$)/.test(name)),
})`);

/** Each of these, if it took effect, would leave the pod unscheduled or change what it reports. */
const OVERRIDES = {
  runtimeClassName: 'none-such',
  schedulerName: 'none-such',
  nodeSelector: { [POOL_LABEL]: 'elsewhere' },
  tolerations: [{ operator: 'Exists' }],
  affinity: {
    nodeAffinity: {
      requiredDuringSchedulingIgnoredDuringExecution: {
        nodeSelectorTerms: [{ matchExpressions: [{ key: POOL_LABEL, operator: 'DoesNotExist' }] }],
      },
    },
  },
  automountServiceAccountToken: true,
  securityContext: { runAsUser: 1234, runAsGroup: 0 },
};
const OWN_USER = { securityContext: { runAsUser: 4321, runAsNonRoot: false } };

const stage = useStage('isolation', { poolsize: 1 });
const undoing = [];
let node: string;
let earlier: Deployed;

beforeAll(async () => {
  earlier = await stage.deploy('earlier', WHO_AND_WHERE);
  expect((await earlier.call()).status).toBe(200);

  node = (await get('nodes')).items.find(({ spec }) => !spec.taints?.length).metadata.name;
  await apply({ apiVersion: 'node.k8s.io/v1', kind: 'RuntimeClass', metadata: { name: 'kata-fc' }, handler: 'runc' });
  undoing.push(() => kubectl('delete', 'runtimeclass', 'kata-fc'));
  await kubectl('label', 'node', node, `${POOL_LABEL}=evr-invoke`);
  undoing.push(() => kubectl('label', 'node', node, `${POOL_LABEL}-`));
  // The platform's own pods may have no other node, so they roll before it is tainted.
  undoing.push(await upgrade(kata));
  await kubectl('taint', 'node', node, 'sandbox=true:NoSchedule');
  undoing.push(() => kubectl('taint', 'node', node, 'sandbox-'));

  const podspec = { ...OVERRIDES, containers: [{ name: 'own-ideas', ...OWN_USER }] };
  await stage.addEnvironment('own-ideas', { poolsize: 1, runtime: { image: stage.target.image, podspec } });
});

afterAll(async () => {
  const failures = [];
  for (const undo of undoing.toReversed()) await undo().catch((error) => failures.push(error));
  expect(failures).toEqual([]);
});

async function expectSandboxed(fn: Deployed) {
  const { status, text } = await fn.call();
  expect({ status, text }).toMatchObject({ status: 200 });
  const { pod, ...seen } = JSON.parse(text);
  expect(seen).toEqual({ user: 10001, group: 10001, hasToken: false, variables: [] });

  const { spec } = await get('pod', pod, '--namespace', stage.namespace);
  expect(spec).toMatchObject({ runtimeClassName: 'kata-fc', nodeName: node });
  expect(spec.nodeSelector).toEqual({ [POOL_LABEL]: 'evr-invoke' });
  // Kubernetes adds its own to every pod.
  const tolerations = spec.tolerations.filter(({ key }) => !key?.startsWith('node.kubernetes.io/'));
  expect(tolerations).toEqual([{ key: 'sandbox', operator: 'Exists' }]);
}

test.concurrent.each([
  ['poolmgr', {}],
  ['newdeploy', newdeploy(1, 1)],
])("a %s function runs in the operator's sandbox, whatever its Environment asks for", async (type, strategy) => {
  await expectSandboxed(await stage.deploy(type, WHO_AND_WHERE, { ...strategy, environment: stage.ref('own-ideas') }));
});

test.concurrent("a container function runs in the operator's sandbox, whatever it asks for", async () => {
  const [container] = podspecFor('container', stage.target.image, WHO_AND_WHERE).containers;
  const podspec = { ...OVERRIDES, containers: [{ ...container, ...OWN_USER }] };
  await expectSandboxed(await stage.deploy('container', WHO_AND_WHERE, { ...scaled('container', 1, 1), podspec }));
});

test.concurrent('a function that was warm before moves into the sandbox', async () => {
  await eventually(() => expectSandboxed(earlier));
});

test.concurrent.each([
  ['nodeName', { nodeName: 'chosen', containers: [] }],
  ['fetcher', { containers: [{ name: 'fetcher', image: 'mine' }] }],
  [
    'fission-internal-auth',
    { containers: [], volumes: [{ name: 'k', secret: { secretName: 'fission-internal-auth-keys' } }] },
  ],
])('an Environment cannot get around it with %s', async (named, podspec) => {
  const refused = stage.addEnvironment('refused', { runtime: { image: stage.target.image, podspec } });
  await expect(refused).rejects.toThrow(named);
});
