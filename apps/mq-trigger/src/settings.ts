import { addressRules, addressSettings } from '@isomer/address-policy';
import { namespaceSettings } from '@isomer/protocol/tenancy';
import { setting } from '@isomer/service';
import { TOPIC_LIMITS } from '@isomer/topics';
import { z } from 'zod';

const DAY_SECONDS = 86_400;

export const mqTriggerSettings = z.object({
  ROUTER_INTERNAL_URL: setting.httpUrl('http://router-internal:8889'),
  ...namespaceSettings.shape,
  MQ_DRAIN_SECONDS: setting.integer(20, 0, DAY_SECONDS),
  MQ_LEASE_SECONDS: setting.integer(15, 1, 3600),
  MQ_DEAD_LETTER_SECONDS: setting.integer(14 * DAY_SECONDS, 1, 3650 * DAY_SECONDS),
  MQ_MAX_DEAD_LETTERS: setting.integer(10_000, 1),
  /** Over all the triggers of a namespace, deleted ones too. */
  MQ_MAX_DEAD_LETTERS_MIB: setting.integer(1024, 1),
  /** Half is for messages, and half for replies. Copies of them are made on their way, so leave as much again and more. */
  MQ_HELD_MIB: setting.integer(384, 1),
  /** For each untrusted tenant. Every trigger of a broker has connections of its own. */
  MQ_MAX_BROKER_TRIGGERS: setting.integer(50, 0),
  MQ_BROKER_ALLOW: addressRules,
  MQ_BROKER_DENY: addressRules,
  MQ_BROKER_ALLOW_LOOPBACK: setting.flag(false),
  ...addressSettings,
  /** These four are Fission's, for the operator's own Kafka. */
  MESSAGE_QUEUE_URL: setting.optionalText(),
  MESSAGE_QUEUE_SECRETS: setting.text('/etc/fission/secrets'),
  TLS_ENABLED: setting.flag(false),
  INSECURE_SKIP_VERIFY: setting.flag(false),
  TOPIC_RETENTION_SECONDS: setting.integer(7 * DAY_SECONDS, 1, 3650 * DAY_SECONDS),
  TOPIC_RETENTION_EVENTS: setting.integer(TOPIC_LIMITS.events, 1, TOPIC_LIMITS.events),
  TOPIC_RETENTION_BYTES: setting.integer(64 * 1024 * 1024, 1, TOPIC_LIMITS.bytes),
});

export type MqTriggerSettings = z.output<typeof mqTriggerSettings>;
