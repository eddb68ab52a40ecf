// What the CLI knows of brokers: enough to catch a forgotten address before anything is stored.

import { functions, type MessageQueueTrigger, messageQueueTriggers } from '@isomer/api';
import { currentCondition } from '@isomer/platform-client/conditions';
import { poll } from '@isomer/platform-client/poll';
import { warnOfMissingRelease } from '../releases/notices.ts';
import type { Target } from '../target/target.ts';
import { BUILT_IN_TOPICS } from './async-flags.ts';
import { BRIEF_WAIT_MS, notReady, report } from './settle.ts';
import { usageError } from './shared-flags.ts';
import { find, mustFind } from './store.ts';
import { warnOfMissingWorkflow } from './workflow-flag.ts';

/** Any one of `keys` names the server. Kafka needs none, since the platform may have its own. */
const ADDRESSES = new Map([
  ['nats-jetstream', { keys: ['natsServer'], sample: 'nats://nats.example.com:4222' }],
  ['redis', { keys: ['address', 'host'], sample: 'redis.example.com:6379' }],
  ['redis-streams', { keys: ['address', 'host'], sample: 'redis.example.com:6379' }],
  ['rabbitmq', { keys: ['host'], sample: 'amqp://rabbitmq.example.com:5672' }],
]);
const CREDENTIAL_KEY = /^(password|keypassword|key|token|creds|nkey|awssecretaccesskey)$/;
const URL_WITH_PASSWORD = /:\/\/[^/@]*:[^/@]+@/;

/** As the platform compares keys. */
const folded = (key: string) => key.toLowerCase().replace(/[_-]/g, '');

function sets({ spec }: MessageQueueTrigger, keys: readonly string[]): boolean {
  return Object.keys(spec.metadata ?? {}).some((key) => keys.map(folded).includes(folded(key)));
}

export function refuseMissingAddress(trigger: MessageQueueTrigger): void {
  const { messageQueueType: type = '', secret } = trigger.spec;
  const address = ADDRESSES.get(type);
  if (!address || secret || sets(trigger, address.keys)) return;
  const hint = `Add --metadata ${address.keys[0]}=${address.sample}, or a --secret that has that key.`;
  throw usageError(`The trigger does not say where its ${type} server is.`, hint);
}

/** For settings that were just given. It names keys, never values. */
export function credentialWarning(settings: readonly (readonly [string, string])[] = []): string | undefined {
  const exposed = settings.filter(
    ([key, value]) => value && (CREDENTIAL_KEY.test(folded(key)) || URL_WITH_PASSWORD.test(value)),
  );
  if (exposed.length === 0) return undefined;
  const keys = exposed.map(([key]) => `"${key}"`).join(' and ');
  return `Whoever may list triggers can read ${keys}. Keep credentials in a Secret: see \`isomer secret set\`, and pass --secret.`;
}

/** A trigger reads what is published once it is ready, so a command that follows must not come before that. */
export async function settleQueueTrigger(target: Target, trigger: MessageQueueTrigger): Promise<void> {
  const { metadata, spec } = trigger;
  const { terminal } = target;
  const subject = `Trigger "${metadata.name}"`;
  const name = spec.functionref?.type === 'name' && spec.functionref.name;
  // Its conditions tell of that only once a message has come.
  if (name && !(await find(target, functions, name))) {
    terminal.warn(`There is no function "${name}" yet. Messages wait until you create it.`);
  }
  await warnOfMissingRelease(target, spec.functionref);
  await warnOfMissingWorkflow(target, spec.functionref);
  let latest = trigger;
  const look = async () => {
    latest = await mustFind(target, messageQueueTriggers, metadata.name);
    const ready = currentCondition(latest, 'Ready');
    return ready?.status === 'Unknown' ? undefined : ready;
  };
  const ready = (await poll(look, BRIEF_WAIT_MS)) ?? currentCondition(latest, 'Ready');
  if (!ready || spec.messageQueueType === BUILT_IN_TOPICS) return report(target, subject, ready);

  const reader = currentCondition(latest, 'SharedConsumer');
  if (ready.status === 'True') return reader && terminal.progress(reader.message);
  // A broker may simply not be up yet, and the platform goes on trying, so this is no failure of the command.
  const namesNoKafka =
    spec.messageQueueType === 'kafka' && !spec.secret && !sets(trigger, ['bootstrapServers', 'brokerList']);
  const hint = namesNoKafka
    ? `Name a Kafka with --metadata bootstrapServers=HOST:9092, or use the built-in topics with --mqtype ${BUILT_IN_TOPICS}.`
    : `It goes on trying. \`isomer mqt get ${metadata.name}\` shows how it fares.`;
  terminal.warn(notReady(subject, ready, hint).message);
}
