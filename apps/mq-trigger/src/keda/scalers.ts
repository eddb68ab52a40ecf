// What KEDA's scaler is told for each type. Only keys that are named here reach it: its operator has rights and a place
// in the network that a tenant has not, and a key that a later KEDA adds might use either.
import { certificatesOf } from '../brokers/certificates.ts';
import type { Connection } from '../brokers/driver.ts';
import { settingsOf } from '../brokers/kafka/settings.ts';
import { defaultName, MAX_CONCURRENT, nameOf, parseServerUrl, tlsOf } from '../brokers/queues/settings.ts';
import type { Binding } from '../triggers/binding.ts';

type Values = Record<string, string | undefined>;
type Get = Connection['get'];

/** KEDA's names for the driver's. */
const MECHANISMS: Values = { plain: 'plaintext', 'scram-sha-256': 'scram_sha256', 'scram-sha-512': 'scram_sha512' };

export interface Scaler {
  metadata: Values;
  /** A second trigger, on the messages that pods have taken and not settled, where the first leaves those out. */
  inHand?: Values;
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

const queueCertificates = (get: Get): Values => ({ tls: 'enable', ...certificatesOf(get) });

function kafka(get: Get, { topic, uid }: Binding): Scaler {
  const required = ['bootstrapServers'];
  // The platform's own Kafka is for the shared consumer alone: no tenant's namespace may hold its credentials.
  if (!first(get, 'bootstrapServers', 'brokerList')) return { metadata: {}, credentials: {}, required };
  const { servers, tls, sasl, group, startsAt } = settingsOf({ get });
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
    credentials: { ...(tls && certificatesOf(get)), username: sasl?.username, password: sasl?.password },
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

function redis(get: Get, waiting: Values, inHand: Values): Scaler {
  const host = get('host');
  const address = get('address') ?? (host && nameOf({ host, port: Number(get('port') ?? 6379) }));
  if (!address) return { metadata: {}, credentials: {}, required: ['address'] };
  const url = parseServerUrl('address', address, { redis: 6379, rediss: 6379 });
  const server = { address: nameOf(url), databaseIndex: get('databaseIndex') ?? (url.path || undefined) };
  return {
    metadata: { ...server, ...waiting },
    inHand: { ...server, ...inHand },
    credentials: {
      username: get('username') ?? url.username,
      password: first(get, 'password', 'passwordFromEnv') ?? url.password,
      ...(tlsOf(reading(get), url.scheme === 'rediss') && queueCertificates(get)),
    },
    required: [],
    isSerial: isSerial(get),
  };
}

/** No pod holds more, so what is in hand keeps one pod alive and asks for no others. */
const ONE_POD = String(MAX_CONCURRENT);

function redisList(get: Get, { topic }: Binding): Scaler {
  const waiting = { ...pick(get, 'listLength', 'activationListLength'), listName: topic };
  // The driver's sorted set, which KEDA counts as it does a list.
  return redis(get, waiting, { listName: `${topic}:isomer:leases`, listLength: ONE_POD });
}

/** Nothing is pending while no pod reads, so only the lag can start the first. A `lagCount` of 0 would turn that off. */
function redisStream(get: Get, binding: Binding): Scaler {
  const group = { stream: get('stream') ?? binding.topic, consumerGroup: get('consumerGroup') ?? defaultName(binding) };
  const lagCount = [get('lagCount'), get('pendingEntriesCount')].find((count) => count && Number(count) !== 0) ?? '5';
  // Before 2.17, KEDA has no default for `activationLagCount`.
  const waiting = { ...group, lagCount, activationLagCount: get('activationLagCount') ?? '0' };
  return redis(get, waiting, { ...group, pendingEntriesCount: get('pendingEntriesCount') ?? ONE_POD });
}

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
