// What passes between mq-trigger and a connector: its configuration one way, its reports and dead letters the other.
import { z } from 'zod';
import type { Header, Message } from '../brokers/broker.ts';
import { base64 } from '../brokers/bytes.ts';
import type { Failure } from '../delivery/dead-letters.ts';
import type { Binding } from '../triggers/binding.ts';

export const CONFIG_FOLDER = '/etc/isomer/connector';
export const CONFIG_FILE = 'connector.json';
export const REPORT_PATH = '/v1/connector/report';
export const DEAD_LETTER_PATH = '/v1/connector/dead-letter';
/** How often a connector repeats its report. One that is three beats old no longer counts. */
export const REPORT_MS = 10_000;
export const MAX_REPORTED_CHARACTERS = 1024;

/** A file, and not variables: the tenant chooses the names of its settings. */
export interface ConnectorConfig {
  binding: Binding;
  /** `spec.metadata`, and the Secret's values. */
  sources: Record<string, string>[];
  /** Hex. */
  key: string;
  routerUrl: string;
  platformUrl: string;
  drainMs: number;
}

/** The tenant can read the key, so none of this is trusted. */
export const report = z.object({
  pod: z.string().max(253),
  /** Of the configuration that it runs. */
  revision: z.string().max(64),
  /** None if it has nothing to say any more. */
  conditions: z
    .array(
      z.object({
        type: z.enum(['BindingReady', 'Ready', 'EventsDropped']),
        status: z.enum(['True', 'False']),
        reason: z.string().regex(/^[A-Za-z]{1,64}$/),
        message: z.string().max(MAX_REPORTED_CHARACTERS).default(''),
      }),
    )
    .max(3),
});
export type Report = z.output<typeof report>;

const bytes = z.base64().transform((text) => Buffer.from(text, 'base64'));
const shortText = z.string().max(1024);

export const deadLetter = z.object({
  message: z.object({
    payload: bytes,
    isTombstone: z.boolean().optional(),
    contentType: shortText.optional(),
    key: bytes.optional(),
    headers: z.array(z.tuple([z.string(), bytes])).optional(),
    partition: shortText,
    offset: shortText,
    publishedAt: z.number().optional(),
  }),
  failure: z.object({
    reason: shortText,
    attempts: z.int(),
    reply: z
      .object({
        status: z.int(),
        callId: shortText.optional(),
        contentType: shortText.optional(),
        body: bytes,
        isTruncated: z.boolean(),
        isBroken: z.boolean(),
      })
      .transform(({ callId, contentType, ...rest }) => ({
        ...rest,
        callId,
        contentType,
        headers: {},
        retryAfter: undefined,
      })),
  }),
});

const clipped = (text: string | undefined) => text?.slice(0, 1024);

export function encodeDeadLetter(message: Message, { reason, attempts, reply }: Failure): z.input<typeof deadLetter> {
  const { payload, isTombstone, key, partition, offset, publishedAt } = message;
  const { status, callId, isTruncated, isBroken } = reply;
  const headers = message.headers?.map(([name, value]: Header): [string, string] => [name, base64(value)]);
  const content = { payload: base64(payload), isTombstone, contentType: clipped(message.contentType) };
  const answer = { status, callId, contentType: clipped(reply.contentType), body: base64(reply.body) };
  return {
    message: { ...content, key: key && base64(key), headers, partition, offset, publishedAt },
    failure: { reason, attempts, reply: { ...answer, isTruncated, isBroken } },
  };
}
