// The parameters of OpenWhisk's alarm and Kafka feeds.
import { parseSchedule } from '@isomer/cron';
import { type Feed, isParameters, type Parameters } from '@isomer/protocol/openwhisk';
import { describeError } from '@isomer/service/errors';
import { z } from 'zod';
import { badRequest } from '../http/errors.ts';
import { translateCron } from './cron.ts';

export const FEED_ACTIONS = [
  { pkg: 'alarms', kind: 'alarm', description: 'Fires a trigger on a cron schedule' },
  { pkg: 'alarms', kind: 'interval', description: 'Fires a trigger every so many minutes' },
  { pkg: 'alarms', kind: 'once', description: 'Fires a trigger at one moment' },
  { pkg: 'messaging', kind: 'kafkaFeed', description: 'Fires a trigger for each message of a Kafka topic' },
  { pkg: 'messaging', kind: 'messageHubFeed', description: 'The same as kafkaFeed, with TLS and a login' },
] as const;

export type FeedKind = (typeof FEED_ACTIONS)[number]['kind'];

/** What a TimeTrigger cannot say, so that this service applies it to each tick. */
export const tickWindow = z.object({
  from: z.number().optional(),
  until: z.number().optional(),
  /** Present if it fires once: what then goes, besides the feed. */
  thenDelete: z.enum(['nothing', 'trigger', 'rules']).optional(),
});

export type Source =
  | { type: 'timer'; cron: string; payload: Parameters; window: z.output<typeof tickWindow> }
  | { type: 'kafka'; brokers: string[]; topic: string; format: Feed; login?: { username: string; password: string } };

const MAX_INTERVAL_MINUTES = 5 * 366 * 24 * 60;

function required(parameters: Parameters, key: string): unknown {
  const value = parameters[key];
  if (value === undefined || value === null || value === '')
    throw badRequest(`The feed is missing the ${key} parameter.`);
  return value;
}

function dateOf(parameters: Parameters, key: string, after?: number): number | undefined {
  const value = parameters[key];
  if (value === undefined || value === null || value === '') return undefined;
  const time = new Date(typeof value === 'number' ? value : String(value)).getTime();
  if (Number.isNaN(time))
    throw badRequest(`${key} must be a date, such as 2030-01-31T09:00:00Z, or milliseconds since 1970.`);
  if (after !== undefined && time <= after)
    throw badRequest(`${key} must be later than ${new Date(after).toISOString()}.`);
  return time;
}

function cronOf(parameters: Parameters, now: number): string {
  const fields = translateCron(String(required(parameters, 'cron')));
  if (!fields) throw badRequest('cron must have five fields, or six with seconds first. Months count from 0.');
  const cron = `CRON_TZ=${parameters.timezone || 'UTC'} ${fields}`;
  try {
    parseSchedule(cron, { anchor: now });
    return cron;
  } catch (error) {
    throw badRequest(`The cron or timezone parameter is not valid: ${describeError(error)}`);
  }
}

function intervalOf(parameters: Parameters): string {
  const minutes = Number(required(parameters, 'minutes'));
  if (Number.isInteger(minutes) && minutes > 0 && minutes <= MAX_INTERVAL_MINUTES) return `@every ${minutes}m`;
  throw badRequest(`minutes must be a whole number from 1 to ${MAX_INTERVAL_MINUTES}.`);
}

function onceOf(parameters: Parameters, now: number) {
  required(parameters, 'date');
  const from = Math.ceil((dateOf(parameters, 'date', now) ?? now) / 1000) * 1000;
  const at = new Date(from);
  const fields = [at.getUTCSeconds(), at.getUTCMinutes(), at.getUTCHours(), at.getUTCDate(), at.getUTCMonth() + 1];
  const choices = new Map([
    ['false', 'nothing'],
    ['true', 'trigger'],
    ['rules', 'rules'],
  ] as const);
  const thenDelete = choices.get(String(parameters.deleteAfterFire ?? false).toLowerCase() as 'false');
  if (!thenDelete) throw badRequest('deleteAfterFire must be false, true or rules.');
  return { cron: `CRON_TZ=UTC ${fields.join(' ')} *`, window: { from, thenDelete } };
}

function timerOf(kind: FeedKind, parameters: Parameters, now: number): Source {
  const given = parameters.trigger_payload ?? {};
  const payload = isParameters(given) ? given : { payload: given };
  if (kind === 'once') return { type: 'timer', payload, ...onceOf(parameters, now) };
  if (Number(parameters.maxTriggers ?? -1) > 0)
    throw badRequest('maxTriggers is not supported. Give a stopDate instead.');
  const from = dateOf(parameters, 'startDate');
  const until = dateOf(parameters, 'stopDate', Math.max(now, from ?? now));
  return {
    type: 'timer',
    payload,
    window: { from, until },
    cron: kind === 'alarm' ? cronOf(parameters, now) : intervalOf(parameters),
  };
}

function kafkaOf(kind: FeedKind, parameters: Parameters): Source {
  const isOn = (key: string) => String(parameters[key]).toLowerCase() === 'true';
  const format = {
    isJSONData: isOn('isJSONData'),
    isBinaryKey: isOn('isBinaryKey'),
    isBinaryValue: isOn('isBinaryValue'),
  };
  if (format.isJSONData && format.isBinaryValue)
    throw badRequest('isJSONData and isBinaryValue cannot both be enabled.');
  const text = (key: string) => String(required(parameters, key));
  const key = kind === 'kafkaFeed' ? 'brokers' : 'kafka_brokers_sasl';
  const brokers = text(key)
    .split(/[\s,]+/)
    .filter(Boolean);
  if (brokers.length === 0 || !brokers.every((broker) => /^(\[[\da-f:.]+\]|[\w.-]+)(:\d+)?$/i.test(broker)))
    throw badRequest(`${key} must list addresses such as kafka.example.com:9092.`);
  const topic = text('topic');
  if (!/^[a-z0-9][\w.-]{0,247}[a-z0-9]$/i.test(topic))
    throw badRequest('topic must be 2 to 249 letters, digits, ".", "_" and "-", with a letter or digit at each end.');
  const login = kind === 'messageHubFeed' && { login: { username: text('user'), password: text('password') } };
  return { type: 'kafka', brokers, topic, format, ...login };
}

export function sourceOf(kind: FeedKind, parameters: Parameters, now: number): Source {
  return kind === 'kafkaFeed' || kind === 'messageHubFeed' ? kafkaOf(kind, parameters) : timerOf(kind, parameters, now);
}
