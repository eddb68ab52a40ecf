// What KEDA's scaler is told for each type. Only keys that are named here reach it: its operator has rights and a place
// in the network that a tenant has not, and a key that a later KEDA adds might use either.
import type { Connection } from '../brokers/driver.ts';
import { settingsOf } from '../brokers/kafka/settings.ts';
import { defaultName, nameOf, parseServerUrl, tlsOf } from '../brokers/queues/settings.ts';
import type { Binding } from '../triggers/binding.ts';

type Values = Record<string, string | undefined>;
type Get = Connection['get'];

/** KEDA's names for the driver's. */
const MECHANISMS: Values = { plain: 'plaintext', 'scram-sha-256': 'scram_sha256', 'scram-sha-512': 'scram_sha512' };

export interface Scaler {
  metadata: Values;
  /** These reach KEDA through the TriggerAuthentication. */
  credentials: Values;
  /** Keys of either, without which it cannot measure. */
  required: string[];
  /** One message is in hand at a time, however many pods there are. */
  isSerial?: boolean;
}

const pick = (get: Get, ...keys: string[]): Values => Object.fromEntries(keys.map((key) => [key, get(key)]));
const isSerial = (get: Get) => !(Number(get('concurrent')) > 1);

const first = (get: Get, ...keys: string[]) => keys.map((key) => get(key)).find(Boolean);

export const noLookups = () => Promise.reject(new Error('A plan dials nothing.'));

/** A scaler is told what the driver would make of the settings, so that both reach the broker in the same way. */
const reading = (get: Get): Connection => ({ get, resolve: noLookups });

const queueCertificates = (get: Get): Values => ({
  tls: 'enable',
  ca: first(get, 'ca', 'ca.crt'),
  cert: first(get, 'cert', 'tls.crt'),
  key: first(get, 'key', 'tls.key'),
  keyPassword: get('keyPassword'),
});

function kafka(get: Get, { topic, uid }: Binding): Scaler {
  const required = ['bootstrapServers'];
  // The platform's own Kafka is for the shared consumer alone: no tenant's namespace may hold its credentials.
  if (!first(get, 'bootstrapServers', 'brokerList')) return { metadata: {}, credentials: {}, required };
  const { servers, tls, sasl, group, startsAt } = settingsOf({ get });
  const certificates = tls && {
    ca: first(get, 'ca', 'caCert', 'ca.crt'),
    cert: first(get, 'cert', 'userCert', 'user.crt'),
    key: first(get, 'key', 'userKey', 'user.key'),
    keyPassword: get('keyPassword'),
  };
  return {
    metadata: {
      ...pick(get, 'lagThreshold', 'activationLagThreshold', 'partitionLimitation', 'version', 'allowIdleConsumers'),
      ...pick(get, 'excludePersistentLag', 'scaleToZeroOnInvalidOffset'),
      ...pick(get, 'limitToPartitionsWithLag', 'ensureEvenDistributionOfPartitions'),
      bootstrapServers: servers.map(nameOf).join(),
      consumerGroup: group ?? uid,
      topic,
      offsetResetPolicy: startsAt,
      tls: tls && 'enable',
      unsafeSsl: tls?.rejectUnauthorized === false ? 'true' : undefined,
      sasl: sasl && MECHANISMS[sasl.mechanism],
    },
    credentials: { ...certificates, username: sasl?.username, password: sasl?.password },
    required,
  };
}

function nats(get: Get, binding: Binding): Scaler {
  const metadata = {
    ...pick(
      get,
      'natsServerMonitoringEndpoint',
      'stream',
      'accountID',
      'useHttps',
      'lagThreshold',
      'activationLagThreshold',
    ),
    account: get('account') ?? (get('accountID') ? undefined : '$G'),
    consumer: get('consumer') ?? defaultName(binding),
  };
  return { metadata, credentials: {}, required: ['natsServerMonitoringEndpoint', 'stream'], isSerial: isSerial(get) };
}

function redis(get: Get, own: Values): Scaler {
  const host = get('host');
  const address = get('address') ?? (host && nameOf({ host, port: Number(get('port') ?? 6379) }));
  if (!address) return { metadata: {}, credentials: {}, required: ['address'] };
  const url = parseServerUrl('address', address, { redis: 6379, rediss: 6379 });
  return {
    metadata: { address: nameOf(url), databaseIndex: get('databaseIndex') ?? (url.path || undefined), ...own },
    credentials: {
      username: get('username') ?? url.username,
      password: first(get, 'password', 'passwordFromEnv') ?? url.password,
      ...(tlsOf(reading(get), url.scheme === 'rediss') && queueCertificates(get)),
    },
    required: [],
    isSerial: isSerial(get),
  };
}

const redisList = (get: Get, { topic }: Binding) =>
  redis(get, { ...pick(get, 'listLength', 'activationListLength'), listName: topic });

const redisStream = (get: Get, binding: Binding) =>
  redis(get, {
    ...pick(get, 'pendingEntriesCount', 'activationLagCount'),
    stream: get('stream') ?? binding.topic,
    consumerGroup: get('consumerGroup') ?? defaultName(binding),
    // Nothing is pending while no pod reads, so only the lag can start the first.
    lagCount: get('lagCount') ?? (get('pendingEntriesCount') ? undefined : '5'),
  });

function rabbitmq(get: Get, { topic }: Binding): Scaler {
  const given = get('host');
  if (!given) return { metadata: {}, credentials: {}, required: ['host'] };
  const url = parseServerUrl('host', given, { amqp: 5672, amqps: 5671 });
  const hasTls = tlsOf(reading(get), url.scheme === 'amqps') !== undefined;
  const target = get('queueLength') ? pick(get, 'queueLength') : { mode: 'QueueLength', value: get('value') ?? '5' };
  const [username, password = ''] = [get('username') ?? url.username, get('password') ?? url.password];
  const login = username ? `${encodeURIComponent(username)}:${encodeURIComponent(password)}@` : '';
  const vhost = encodeURIComponent(get('vhostName') ?? (url.path || '/'));
  return {
    metadata: { ...pick(get, 'activationValue'), ...target, protocol: 'amqp', queueName: topic },
    // Written anew, and so without a query, in which AMQP's URLs may name files to read.
    credentials: {
      host: `${hasTls ? 'amqps' : 'amqp'}://${login}${nameOf(url)}/${vhost}`,
      ...(hasTls && queueCertificates(get)),
    },
    required: [],
    isSerial: isSerial(get),
  };
}

const aws = (get: Get, own: Values, required: string): Scaler => ({
  metadata: { ...pick(get, 'awsRegion', 'awsEndpoint', 'identityOwner'), ...own },
  credentials: pick(get, 'awsAccessKeyID', 'awsSecretAccessKey', 'awsSessionToken', 'awsRoleArn'),
  required: ['awsRegion', required],
});

const sqs = (get: Get) =>
  aws(
    get,
    pick(get, 'queueURL', 'queueLength', 'activationQueueLength', 'scaleOnInFlight', 'scaleOnDelayed'),
    'queueURL',
  );

const kinesis = (get: Get, { topic }: Binding) =>
  aws(
    get,
    { ...pick(get, 'shardCount', 'activationShardCount'), streamName: get('streamName') ?? topic },
    'streamName',
  );

const pubsub = (get: Get): Scaler => ({
  metadata: pick(
    get,
    'subscriptionName',
    'mode',
    'value',
    'activationValue',
    'aggregation',
    'timeHorizon',
    'valueIfNull',
  ),
  credentials: { GoogleApplicationCredentials: get('GoogleApplicationCredentials') ?? get('credentials') },
  required: ['subscriptionName', 'GoogleApplicationCredentials'],
});

/** By `messageQueueType`, which is also the scaler's name. KEDA has none for `stan`. Each throws where its driver would. */
export const SCALERS = new Map<string, (get: Get, binding: Binding) => Scaler>([
  ['kafka', kafka],
  ['nats-jetstream', nats],
  ['redis', redisList],
  ['redis-streams', redisStream],
  ['rabbitmq', rabbitmq],
  ['aws-sqs-queue', sqs],
  ['aws-kinesis-stream', kinesis],
  ['gcp-pubsub', pubsub],
]);
