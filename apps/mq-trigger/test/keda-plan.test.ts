import { connectorTokens } from '@isomer/protocol/connector';
import { parseSettings } from '@isomer/service';
import { describe, expect, test } from '@jest/globals';
import * as fc from 'fast-check';
import { keysOf } from '../src/brokers/redis/list-scripts.ts';
import { CONFIG_FILE } from '../src/connector/wire.ts';
import { conditionsOf } from '../src/keda/conditions.ts';
import { ENDPOINT_KEY } from '../src/keda/containers.ts';
import { planFor } from '../src/keda/plan.ts';
import { kedaSettings } from '../src/keda/settings.ts';
import { termsOf } from '../src/keda/terms.ts';

const OPERATOR = { isTrusted: true, isSuspended: false, keyGeneration: 0, maxPods: Infinity };
const TENANT = { isTrusted: false, maxPods: 10 };
const KAFKA = { metadata: { bootstrapServers: 'kafka.data.svc:9092' } };
const SQS = {
  messageQueueType: 'aws-sqs-queue',
  metadata: { queueURL: 'https://sqs.test/1/jobs', awsRegion: 'eu-west-1' },
};

const triggerOf = (spec, name = 'orders', uid = 'u-1') => ({
  metadata: { namespace: 'shop', name, uid, generation: 3, creationTimestamp: '2026-01-01T00:00:00Z' },
  spec: {
    mqtkind: 'keda',
    messageQueueType: 'kafka',
    topic: 'jobs',
    functionref: { type: 'name', name: 'ship' },
    ...spec,
  },
});

function plan(spec, { secret = {}, terms = {}, name, policy = {}, master = 'm', variables = {} } = {}) {
  const given = {
    KEDA_SCALER_HOSTS: '*.data.svc,10.0.5.0/24',
    'AWS-SQS-QUEUE_IMAGE': 'sqs:1',
    'GCP-PUBSUB_IMAGE': 'g:1',
  };
  const settings = {
    ...parseSettings(kedaSettings, { ...given, ...variables }),
    CONNECTOR_IMAGE: 'ours:1',
    MQ_DRAIN_SECONDS: 20,
  };
  return planFor(
    triggerOf(spec, name),
    secret,
    { ...OPERATOR, ...terms },
    { settings, policy, masters: { current: master } },
  );
}
const podOf = ({ deployment }) => deployment.spec.template;
const scalerOf = ({ scaledObject, authentication, secret }) => ({
  metadata: scaledObject.spec.triggers[0].metadata,
  credentials: Object.fromEntries(
    authentication?.spec.secretTargetRef.map(({ parameter, key }) => [parameter, atob(secret.data[key])]) ?? [],
  ),
});

test("an alias reaches our connector and another maker's, and a change of it replaces the pod", () => {
  const functionref = { type: 'name', name: 'ship', alias: 'live' };
  const [own, foreign] = [plan({ ...KAFKA, functionref }), plan({ ...SQS, functionref })];
  expect(JSON.parse(atob(own.secret.data[CONFIG_FILE])).binding).toMatchObject({
    functionName: 'ship',
    release: 'live',
  });
  const [token] = connectorTokens({ current: 'm' }, { triggerUid: 'u-1', keyGeneration: 0 }, 'ship:live');
  expect(new URL(atob(foreign.secret.data[ENDPOINT_KEY])).pathname).toBe(`/connector/${token}/ship:live`);
  expect(podOf(own).metadata.annotations).not.toEqual(podOf(plan(KAFKA)).metadata.annotations);
});

test("a workflow reaches our connector and another maker's, and neither can take it for a function", () => {
  const functionref = { type: 'workflow', name: 'ship' };
  const [own, foreign] = [plan({ ...KAFKA, functionref }), plan({ ...SQS, functionref })];
  expect(JSON.parse(atob(own.secret.data[CONFIG_FILE])).binding).toMatchObject({ functionName: '', workflow: 'ship' });
  const [token] = connectorTokens({ current: 'm' }, { triggerUid: 'u-1', keyGeneration: 0 }, '_workflow:ship');
  expect(new URL(atob(foreign.secret.data[ENDPOINT_KEY])).pathname).toBe(`/connector/${token}/_workflow:ship`);
});

test("the objects have Fission's names, belong to the trigger, and leave the replicas to KEDA", () => {
  const made = plan({ ...KAFKA, secret: 'login' }, { secret: { sasl: 'plaintext', username: 'u', password: 'p' } });
  const names = Object.values(made).map(({ metadata }) => [metadata.name, metadata.ownerReferences[0].uid]);
  const expected = ['fission-internal-auth-connector-orders', 'orders-auth-trigger', 'orders', 'orders'];
  expect(names).toEqual(expected.map((name) => [name, 'u-1']));
  expect(made.deployment.spec).not.toHaveProperty('replicas');
  expect(made.scaledObject.spec.triggers[0].authenticationRef).toEqual({ name: 'orders-auth-trigger' });
  expect(new Set(made.authentication.spec.secretTargetRef.map(({ name }) => name))).toEqual(new Set([expected[0]]));
  expect(plan(KAFKA).authentication).toBeUndefined();
});

test.each([
  [
    "Kafka, with Strimzi's Secret",
    { metadata: { brokerList: 'a.data.svc, b.data.svc:9093', lagThreshold: '7', unknown: 'x' } },
    {
      'sasl.jaas.config': 'org.apache.kafka.common.security.scram.ScramLoginModule required username="u" password="p";',
    },
    {
      bootstrapServers: 'a.data.svc:9092,b.data.svc:9093',
      consumerGroup: 'u-1',
      topic: 'jobs',
      lagThreshold: '7',
      offsetResetPolicy: 'latest',
      sasl: 'scram_sha512',
    },
    { username: 'u', password: 'p' },
  ],
  [
    'NATS',
    { messageQueueType: 'nats-jetstream', metadata: { natsServerMonitoringEndpoint: 'n.data.svc:8222', stream: 'S' } },
    { token: 't' },
    { natsServerMonitoringEndpoint: 'n.data.svc:8222', stream: 'S', account: '$G', consumer: 'isomer-u-1' },
    {},
  ],
  [
    'a Redis list, whose FromEnv names a key',
    { messageQueueType: 'redis', metadata: { host: '10.0.5.7', passwordFromEnv: 'REDIS_PASS' } },
    { REDIS_PASS: 'p' },
    { address: '10.0.5.7:6379', listName: 'jobs' },
    { password: 'p' },
  ],
  [
    'a Redis stream',
    { messageQueueType: 'redis-streams' },
    { address: 'rediss://u:p@r.data.svc/2' },
    {
      address: 'r.data.svc:6379',
      databaseIndex: '2',
      stream: 'jobs',
      consumerGroup: 'isomer-u-1',
      lagCount: '5',
      activationLagCount: '0',
    },
    { username: 'u', password: 'p', tls: 'enable' },
  ],
  [
    'RabbitMQ, without the query of its URL',
    { messageQueueType: 'rabbitmq' },
    { host: 'amqp://u:p%40@q.data.svc?cacertfile=/etc/passwd' },
    { mode: 'QueueLength', value: '5', protocol: 'amqp', queueName: 'jobs' },
    { host: 'amqp://u:p%40@q.data.svc:5672/%2F' },
  ],
])("a tenant's scaler for %s", (_name, spec, secret, metadata, credentials) => {
  expect(scalerOf(plan(spec, { secret, terms: TENANT }))).toEqual({ metadata, credentials });
});

test('for Redis, one scaler starts a pod for what waits, and another keeps it for what is in hand', () => {
  const measures = (messageQueueType, metadata) => {
    const { triggers } = plan({ messageQueueType, metadata: { address: 'r:1', password: 'p', ...metadata } })
      .scaledObject.spec;
    expect(triggers[1]).toMatchObject({ type: messageQueueType, authenticationRef: triggers[0].authenticationRef });
    return triggers.map((trigger) => trigger.metadata);
  };
  const group = { address: 'r:1', stream: 'jobs', consumerGroup: 'isomer-u-1' };
  expect(measures('redis-streams', { pendingEntriesCount: '7', lagCount: '0' })).toEqual([
    { ...group, lagCount: '7', activationLagCount: '0' },
    { ...group, pendingEntriesCount: '7' },
  ]);
  expect(measures('redis-streams', { activationLagCount: '9' })[1]).toEqual({ ...group, pendingEntriesCount: '100' });
  const leases = keysOf('jobs').find((key) => key.endsWith('leases'));
  expect(measures('redis', { activationListLength: '9' })[1]).toEqual({
    address: 'r:1',
    listName: leases,
    listLength: '100',
  });
});

test.each([
  [{ pollingInterval: 0, cooldownPeriod: -1, maxReplicaCount: 0 }, {}, { maxReplicaCount: 100 }],
  [
    { pollingInterval: 5, cooldownPeriod: 0, minReplicaCount: 9, maxReplicaCount: 4 },
    {},
    { pollingInterval: 5, cooldownPeriod: 0, minReplicaCount: 4, maxReplicaCount: 4 },
  ],
  [{ minReplicaCount: 50 }, TENANT, { minReplicaCount: 10, maxReplicaCount: 10 }],
  [{ messageQueueType: 'redis', metadata: { address: 'r:1' } }, {}, { maxReplicaCount: 1 }],
  [{ messageQueueType: 'redis', metadata: { address: 'r:1', concurrent: '2' } }, {}, { maxReplicaCount: 100 }],
])("scaling keeps to KEDA's limits and the tenant's: %j", (spec, terms, expected) => {
  const { scaleTargetRef, triggers, ...scaling } = plan({ ...KAFKA, ...spec }, { terms }).scaledObject.spec;
  expect(scaling).toEqual(expected);
});

describe("what only the operator's own namespaces may have KEDA do", () => {
  const google = (fields) => ({ GoogleApplicationCredentials: JSON.stringify({ type: 'service_account', ...fields }) });
  const PUBSUB = { messageQueueType: 'gcp-pubsub', metadata: { subscriptionName: 's' } };
  test.each([
    [{ metadata: { bootstrapServers: 'kafka.data.svc:9092,router.fission.svc:80' } }, {}],
    [KAFKA, { bootstrapServers: '10.0.6.1:9092' }],
    [{ metadata: { bootstrapServersFromEnv: 'X' } }, { X: 'kafka.data.svc.example.com:9092' }],
    [{ messageQueueType: 'rabbitmq' }, { host: 'amqp://q.data.svc@other.example.com' }],
    [
      {
        messageQueueType: 'nats-jetstream',
        metadata: { stream: 'S', natsServerMonitoringEndpoint: 'other/#n.data.svc:1' },
      },
      {},
    ],
    [SQS, { identityOwner: 'operator' }],
    [SQS, { awsRoleArn: 'arn:aws:iam::1:role/r' }],
    [SQS, { awsEndpoint: 'http://router.fission.svc' }],
    [SQS, { awsRegion: 'example.com/' }],
    [PUBSUB, google({ type: 'external_account' })],
    [PUBSUB, google({ token_uri: 'http://router.fission.svc' })],
    [PUBSUB, google({ Token_URI: 'http://router.fission.svc' })],
  ])('%j with %j', (spec, secret) => {
    expect(plan(spec, { secret, terms: TENANT })).toMatchObject({ reason: 'ScalerForbidden' });
    expect(plan(spec, { secret })).toHaveProperty('scaledObject');
  });

  test('a plain service account passes, and no rule opens loopback', () => {
    expect(plan(PUBSUB, { secret: google({ client_email: 'a@b' }), terms: TENANT })).toHaveProperty('scaledObject');
    const anywhere = (host) =>
      plan({ metadata: { bootstrapServers: host } }, { terms: TENANT, variables: { KEDA_SCALER_HOSTS: '*' } });
    expect([anywhere('example.com').reason, anywhere('127.0.0.1').reason]).toEqual([undefined, 'ScalerForbidden']);
  });

  test("whatever a tenant writes as RabbitMQ's URL, KEDA is given an allowed host or nothing", async () => {
    const part = fc.constantFrom('q.data.svc', 'other', '@', ':', '/', '\\', '?', '#', '%40', '1', '.', ' ', '[', ']');
    const property = fc.property(fc.array(part, { maxLength: 7 }), (parts) => {
      const made = plan(
        { messageQueueType: 'rabbitmq' },
        { secret: { host: `amqp://${parts.join('')}` }, terms: TENANT },
      );
      if (!made.reason)
        expect(scalerOf(made).credentials.host).toMatch(/^amqp:\/\/([^@/\\?#]*@)?[\w.]+\.data\.svc\.?:\d+\/[^/?#@]*$/);
    });
    await fc.assert(property, { seed: 8, numRuns: 300, examples: [[['other', '@', 'q.data.svc']]] });
  });
});

test.each([
  [KAFKA, { name: 'n'.repeat(55) }, 'InvalidSpec', '54 characters'],
  [{}, {}, 'InvalidSpec', 'needs bootstrapServers'],
  [KAFKA, { secret: { sasl: 'gssapi' } }, 'InvalidSpec', '"sasl" must be one of'],
  [KAFKA, { terms: { maxPods: 0 } }, 'TooManyConnectors', 'CONNECTOR_MAX_PODS'],
  [
    { ...KAFKA, podspec: { containers: [{ name: 'orders', resources: { limits: { memory: '1Gi' } } }] } },
    { terms: { maxMemoryBytes: 2 ** 28 } },
    'UnsafePod',
    'memoryPerFunction',
  ],
  [{ messageQueueType: 'stan' }, {}, 'NoScaler', 'stan'],
  [SQS, { variables: { 'AWS-SQS-QUEUE_IMAGE': '' } }, 'NoConnectorImage', 'AWS-SQS-QUEUE_IMAGE'],
])('no connector: %#', (spec, options, reason, words) => {
  expect(plan(spec, options)).toEqual({ reason, message: expect.stringContaining(words) });
});

test("our pod takes no variable from the tenant, and the operator's policy wins over its podspec", () => {
  const podspec = {
    runtimeClassName: 'mine',
    hostname: 'x',
    containers: [{ name: 'orders', image: 'mine', env: [{ name: 'A' }], resources: { limits: { cpu: '1' } } }],
  };
  const policy = { runtimePodSpec: { runtimeClassName: 'kata' } };
  const { spec } = podOf(plan({ ...KAFKA, podspec }, { secret: { NODE_OPTIONS: '--inspect' }, policy }));
  expect(spec).toMatchObject({
    runtimeClassName: 'kata',
    automountServiceAccountToken: false,
    securityContext: { runAsNonRoot: true },
  });
  expect(spec).not.toHaveProperty('hostname');
  expect(spec.containers).toMatchObject([{ image: 'ours:1', resources: { limits: { cpu: '1', memory: '256Mi' } } }]);
  expect(spec.containers[0].env.map(({ name }) => name)).toEqual(['CONNECTOR_REVISION', 'SHUTDOWN_DELAY_SECONDS']);
});

test('pods are replaced for whatever they have read, and not for scaling or suspension', () => {
  const isSame = (spec, options) =>
    JSON.stringify(podOf(plan({ ...KAFKA, ...spec }, options))) === JSON.stringify(podOf(plan(KAFKA)));
  const suspended = { terms: { isSuspended: true } };
  expect([isSame({ maxReplicaCount: 3 }), isSame({}, suspended)]).toEqual([true, true]);
  const changed = [
    isSame({ maxRetries: 1 }),
    isSame({}, { secret: { a: 'b' } }),
    isSame({}, { master: 'n' }),
    isSame({}, { terms: { keyGeneration: 1 } }),
  ];
  expect(changed).toEqual([false, false, false, false]);
  expect(plan(KAFKA, suspended).scaledObject.metadata.annotations).toEqual({
    'autoscaling.keda.sh/paused-replicas': '0',
  });
});

test("another image gets Fission's variables, and a URL that the tenant cannot replace", () => {
  const spec = {
    ...SQS,
    secret: 'aws',
    metadata: { ...SQS.metadata, note: '$(HTTP_ENDPOINT)', httpEndpoint: 'x', ldPreload: 'x' },
  };
  const made = plan(spec, { secret: { awsAccessKeyID: 'id', NODE_OPTIONS: 'x', GODEBUG: 'x' } });
  const [{ image, env }] = podOf(made).spec.containers;
  expect([
    image,
    Object.fromEntries(env.map(({ name, value, valueFrom }) => [name, valueFrom?.secretKeyRef.name ?? value ?? ''])),
  ]).toEqual([
    'sqs:1',
    {
      ...{
        TOPIC: 'jobs',
        HTTP_ENDPOINT: made.secret.metadata.name,
        ERROR_TOPIC: '',
        RESPONSE_TOPIC: '',
        SOURCE_NAME: 'orders',
      },
      ...{
        MAX_RETRIES: '0',
        CONTENT_TYPE: 'application/json',
        QUEUE_URL: SQS.metadata.queueURL,
        AWS_REGION: 'eu-west-1',
      },
      ...{ NOTE: '$$(HTTP_ENDPOINT)', AWS_ACCESS_KEY_ID: 'aws' },
    },
  ]);
  expect(atob(made.secret.data.HTTP_ENDPOINT)).toMatch(/:8890\/connector\/u-1\.[0-9a-f]{64}\/ship$/);
  expect(made.secret.data).not.toHaveProperty(['connector.json']);
});

test("a tenant's triggers share its pods, the oldest first", () => {
  const all = ['a', 'b', 'c'].map((name) => triggerOf({}, name, name));
  const shares = (tenant) =>
    all.map((one) => termsOf(one, all, tenant, { keyGeneration: 0, maxTenantPods: 10 }).maxPods);
  expect(shares({ isTrusted: false, quotas: {} })).toEqual([4, 3, 3]);
  expect(shares({ isTrusted: true, quotas: { instances: 2 } })).toEqual([1, 1, 0]);
  expect(shares(undefined)).toEqual([Infinity, Infinity, Infinity]);
});

describe('the conditions', () => {
  const { deployment, scaledObject } = plan(KAFKA);
  const revision = Object.values(podOf({ deployment }).metadata.annotations)[0];
  const said = (status, reason) => ({ revision, conditions: [{ type: 'Ready', status, reason }] });
  const UP = { replicas: 1, updatedReplicas: 1, availableReplicas: 1 };
  const FAILED = { conditions: [{ type: 'Ready', status: 'False', message: 'no broker' }] };
  test.each([
    ['Unknown ConnectorStarting', {}],
    [
      'False ConnectorFailed',
      { status: { conditions: [{ type: 'ReplicaFailure', status: 'True', message: 'quota' }] } },
    ],
    ['Unknown ConnectorSilent', { status: UP, report: { ...said('True', 'Subscribed'), revision: 'older' } }],
    ['True ConnectorRunning', { status: UP, canReport: false }],
    ['True Subscribed', { status: UP, report: said('True', 'Subscribed') }],
    ['False AuthenticationFailed', { status: UP, report: said('False', 'AuthenticationFailed'), keda: FAILED }],
    ['False ScalerFailed', { replicas: 0, keda: FAILED }],
    ['True ScaledToZero', { replicas: 0, report: said('False', 'BrokerUnreachable') }],
  ])('%s', (expected, { replicas = 1, status, keda, report, canReport = true }) => {
    const observed = {
      deployment: { ...deployment, spec: { ...deployment.spec, replicas }, status },
      scaledObject: { ...scaledObject, status: keda },
    };
    const ready = conditionsOf({ ...observed, report, canReport }).find(({ type }) => type === 'Ready');
    expect(`${ready.status} ${ready.reason}`).toBe(expected);
  });
});
