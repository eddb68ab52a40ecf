// Connectors as real pods, on a real Redis. KEDA's CRDs are installed but KEDA is not: the test scales as it would.
import { readFileSync } from 'node:fs';
import { signAsConnector } from '@isomer/protocol/connector';
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { startRedis } from '../services/redis.ts';
import { eventually } from '../support/patience.ts';
import { useStage } from '../support/stage.ts';
import { apply, attempt, get, hostAddress, isomer, kubectl, run, serviceUrl, useNamespace } from './support/index.ts';

const t = useStage('keda', { poolsize: 1 });
const other = useNamespace('keda-other');
const inFull = process.env.ISOMER_TEST_SHORT ? test.skip : test;

const CRDS_FILE = process.env.ISOMER_TEST_KEDA_CRDS;
const CRDS = CRDS_FILE ? "KEDA's own CRDs" : 'minimal CRDs that validate nothing (ISOMER_TEST_KEDA_CRDS is not set)';
const KINDS = ['ScaledObject', 'TriggerAuthentication'];
const CRD_NAMES = KINDS.map((kind) => `${kind.toLowerCase()}s.keda.sh`);
const OWN_SECRET = 'fission-internal-auth-connector-jobs';

function minimalCrd(kind) {
  const plural = `${kind.toLowerCase()}s`;
  const schema = { openAPIV3Schema: { type: 'object', 'x-kubernetes-preserve-unknown-fields': true } };
  const versions = [{ name: 'v1alpha1', served: true, storage: true, schema, subresources: { status: {} } }];
  return {
    apiVersion: 'apiextensions.k8s.io/v1',
    kind: 'CustomResourceDefinition',
    metadata: { name: `${plural}.keda.sh` },
    spec: { group: 'keda.sh', scope: 'Namespaced', names: { kind, plural }, versions },
  };
}

const RECORDER = `const lines = [];
module.exports = async ({ request: { headers, body } }) => {
  if (headers['keda-source-name']) lines.push(String(body));
  return { status: body == 'bad' ? 500 : 200, body: lines.join(' ') };
};`;

const here = (line, ...more) => kubectl(...line.split(' '), ...more, '--namespace', t.namespace);
const read = (...names) => get(...names, '--namespace', t.namespace);
const cli = async (line) => (await isomer([...line.split(' '), '--namespace', t.namespace])).stdout;
const edit = (spec) => here('patch messagequeuetrigger jobs --type=merge --patch', JSON.stringify({ spec }));
const setPassword = (password) =>
  apply({ apiVersion: 'v1', kind: 'Secret', metadata: { name: 'redis' }, stringData: { password } }, t.namespace);

function addTrigger(name, spec = {}) {
  const metadata = { address: `${hostAddress()}:${new URL(redis.url).port}`, concurrent: '2' };
  const usual = {
    mqtkind: 'keda',
    messageQueueType: 'redis',
    topic: name,
    secret: 'redis',
    metadata,
    contentType: 'text/plain',
  };
  const whole = { ...usual, functionref: { type: 'name', name: 'recorder' }, pollingInterval: 0, ...spec };
  return apply(
    { apiVersion: 'fission.io/v1', kind: 'MessageQueueTrigger', metadata: { name }, spec: whole },
    t.namespace,
  );
}

const shows = (expected, name = 'jobs') =>
  eventually(async () => {
    const { conditions = [] } = (await read('messagequeuetrigger', name)).status ?? {};
    expect(
      Object.fromEntries(conditions.map(({ type, reason, message }) => [type, `${reason}: ${message}`])),
    ).toMatchObject(
      Object.fromEntries(Object.entries(expected).map(([type, text]) => [type, expect.stringMatching(text)])),
    );
  });

async function isDelivered(word) {
  await redis.command('RPUSH', 'jobs', word);
  await eventually(async () => expect((await fn.call()).text.split(' ')).toContain(word));
}

let [fn, redis] = [];
let hasMadeCrds = false;
beforeAll(async () => {
  redis = await startRedis(['--bind', '127.0.0.1', hostAddress()]);
  const spec = { environment: { name: 'node', namespace: other.name }, package: {}, InvokeStrategy: {} };
  [fn] = await Promise.all([
    t.deploy('recorder', RECORDER, { concurrency: 1, requestsPerPod: 50 }),
    other.apply({ apiVersion: 'fission.io/v1', kind: 'Function', metadata: { name: 'theirs' }, spec }),
    setPassword(new URL(redis.url).password),
  ]);
});
afterAll(async () => {
  await redis?.kill();
  if (hasMadeCrds) await kubectl('delete', 'crd', ...CRD_NAMES, '--ignore-not-found');
});

test('without KEDA the shared consumer reads, and the status says so', async () => {
  await addTrigger('jobs');
  await shows({ SharedConsumer: 'KEDA is not installed', Ready: '^Subscribed' });
  await isDelivered('shared');
});

test(`with ${CRDS}, a connector takes over, and its failures are dead letters`, async () => {
  const crds = CRDS_FILE ? JSON.parse(readFileSync(CRDS_FILE, 'utf8')).items : KINDS.map(minimalCrd);
  // Not `apply`: on a cluster that has a real KEDA this must fail, and delete nothing afterwards.
  await run('kubectl', ['create', '--filename=-'], {
    input: JSON.stringify({ apiVersion: 'v1', kind: 'List', items: crds }),
  });
  hasMadeCrds = true;
  await here('label namespace', t.namespace, 'pod-security.kubernetes.io/enforce=restricted');
  await shows({ SharedConsumer: '^Connector', Ready: '^Subscribed' });
  await eventually(async () => expect((await read('deployment', 'jobs')).status.readyReplicas).toBe(1));
  await here('label namespace', t.namespace, 'pod-security.kubernetes.io/enforce-');

  const { items } = await read('deployment/jobs', 'scaledobject/jobs', 'triggerauthentication/jobs-auth-trigger');
  expect(items.map(({ metadata }) => metadata.ownerReferences[0].kind)).toEqual(Array(3).fill('MessageQueueTrigger'));
  expect(items[1].spec).toMatchObject({
    scaleTargetRef: { name: 'jobs' },
    triggers: [
      { type: 'redis', metadata: { listName: 'jobs' } },
      { type: 'redis', metadata: { listName: 'jobs:isomer:leases' } },
    ],
  });
  expect(items[2].spec.secretTargetRef).toEqual([{ parameter: 'password', name: OWN_SECRET, key: 'password' }]);

  await isDelivered('bad');
  await eventually(async () => expect(await cli('fn dlq list --queue mq-egress-redis')).toContain('trigger:jobs'));
  expect(await here('logs deployment/jobs')).toContain('a message failed');
}, 90_000);

test("the connector's key opens its own namespace, and not another's", async () => {
  const { key, binding } = JSON.parse(atob((await read('secret', OWN_SECRET)).data['connector.json']));
  const router = await serviceUrl('router-functions');
  async function call(namespace, name) {
    const request = { method: 'POST', uri: `/fission-function/${namespace}/${name}` };
    const headers = signAsConnector(Buffer.from(key, 'hex'), binding.uid, request);
    return (await fetch(router + request.uri, { method: 'POST', headers })).status;
  }
  expect([await call(t.namespace, 'recorder'), await call(other.name, 'theirs')]).toEqual([200, 404]);
});

test('replicas stay as KEDA sets them, while edits are applied and deletions repaired', async () => {
  await here('scale deployment/jobs --replicas=0');
  await Promise.all([
    edit({ maxReplicaCount: 7, maxRetries: 1 }),
    here('delete triggerauthentication jobs-auth-trigger'),
  ]);
  await eventually(async () => expect((await read('scaledobject', 'jobs')).spec.maxReplicaCount).toBe(7));
  await here('patch scaledobject jobs --type=merge --patch={"spec":{"maxReplicaCount":99}}');
  await eventually(async () => {
    const { items } = await read('deployment/jobs', 'scaledobject/jobs', 'triggerauthentication/jobs-auth-trigger');
    expect([items[0].spec.replicas, items[1].spec.maxReplicaCount]).toEqual([0, 7]);
  });
  await shows({ Ready: '^ScaledToZero' });
});

test("somebody else's Deployment is left alone, a type without an image says so, and a developer cannot write the Secret", async () => {
  await here('create deployment taken --image=none --replicas=0');
  const sqs = {
    messageQueueType: 'aws-sqs-queue',
    metadata: { queueURL: 'https://sqs.test/q', awsRegion: 'eu-west-1' },
  };
  await Promise.all([addTrigger('taken'), addTrigger('sqs', sqs)]);
  await shows({ SharedConsumer: "somebody else's" }, 'taken');
  await shows({ Ready: '^NoConnectorImage' }, 'sqs');
  expect((await read('deployment', 'taken')).metadata).toMatchObject({ generation: 1, labels: { app: 'taken' } });
  const developer = [`--as=system:serviceaccount:${t.namespace}:isomer-developer`, '--namespace', t.namespace];
  const { stderr } = await attempt('kubectl', ['delete', 'secret', OWN_SECRET, ...developer]);
  expect(stderr).toContain("A connector's Secret is the platform's");
});

test('suspension pauses it', async () => {
  const paused = async () =>
    (await read('scaledobject', 'jobs')).metadata.annotations?.['autoscaling.keda.sh/paused-replicas'];
  for (const suspended of [true, false]) {
    await kubectl('patch', 'fissiontenant', t.namespace, '--type=merge', `--patch={"spec":{"suspended":${suspended}}}`);
    await eventually(async () => expect(await paused()).toBe(suspended ? '0' : undefined));
  }
});

inFull(
  'a bad credential shows in the conditions, and a new Secret reaches the pods',
  async () => {
    await setPassword('wrong');
    await here('scale deployment/jobs --replicas=1');
    await shows({ Ready: '^AuthenticationFailed' });
    await setPassword(new URL(redis.url).password);
    await shows({ Ready: '^Subscribed' });
    await isDelivered('again');
  },
  90_000,
);

inFull(
  'when KEDA goes, so does the connector, and the shared consumer reads again',
  async () => {
    await kubectl('delete', 'crd', ...CRD_NAMES);
    await shows({ SharedConsumer: 'KEDA is not installed', Ready: '^Subscribed' });
    await eventually(async () =>
      expect((await read('deployments,secrets,pods', '--selector=isomer.dev/connector')).items).toEqual([]),
    );
    await isDelivered('last');
  },
  90_000,
);
