/** The operator's own Kafka, which serves triggers that name no servers, and async destinations. */
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { bareHost, resolveBySystem } from '@isomer/address-policy';
import { platformKafkaRefusal } from '@isomer/protocol/async-calls';
import { errorCode } from '@isomer/service';
import type { Obstacle } from '../brokers/broker.ts';
import { connectionOf } from '../brokers/connection.ts';
import { type Connection, invalidSpec } from '../brokers/driver.ts';
import type { MqTriggerSettings } from '../settings.ts';

export const TOPIC_FORBIDDEN = 'TopicForbidden';
export const NO_KAFKA: Obstacle = {
  reason: 'NoPlatformKafka',
  message: 'The platform has no Kafka of its own (MESSAGE_QUEUE_URL).',
};

/** The driver's keys, and the files of MESSAGE_QUEUE_SECRETS that hold them. */
const TLS_FILES = { ca: 'caCert', cert: 'userCert', key: 'userKey' };
const SASL_FILES = { sasl: 'sasl', username: 'username', password: 'password' };
/** What a trusted namespace's trigger may still choose. */
const READING_KEYS = ['consumerGroup', 'offsetResetPolicy'];

export const namesServers = (own: Connection) => Boolean(own.get('bootstrapServers') ?? own.get('brokerList'));

export function forbiddenTopic(namespace: string, topics: readonly (string | undefined)[]): Obstacle | undefined {
  const message = topics.map((topic) => topic && platformKafkaRefusal(namespace, topic)).find(Boolean);
  return message ? { reason: TOPIC_FORBIDDEN, message } : undefined;
}

async function readOptional(path: string): Promise<string | undefined> {
  try {
    return await readFile(path, 'utf8');
  } catch (error) {
    if (errorCode(error) !== 'ENOENT') throw error;
    return undefined;
  }
}

/** `trusted` is the trigger's own settings, where it may have a say. */
export async function sharedKafka(settings: MqTriggerSettings, trusted?: Connection): Promise<Connection | Obstacle> {
  if (!settings.MESSAGE_QUEUE_URL) {
    return invalidSpec(`${NO_KAFKA.message} A trigger can name one in metadata.bootstrapServers.`);
  }
  const values: Record<string, string | undefined> = { bootstrapServers: settings.MESSAGE_QUEUE_URL };
  if (settings.TLS_ENABLED) Object.assign(values, { tls: 'enable', unsafeSsl: String(settings.INSECURE_SKIP_VERIFY) });
  for (const [key, file] of Object.entries({ ...SASL_FILES, ...(settings.TLS_ENABLED && TLS_FILES) })) {
    values[key] = await readOptional(join(settings.MESSAGE_QUEUE_SECRETS, file));
  }
  for (const key of READING_KEYS) values[key] = trusted?.get(key);
  return connectionOf([values], (host) => resolveBySystem(bareHost(host)));
}
