// What an egress queue holds. A stored format: it may only grow.
import { traceField } from '@isomer/service/tracing';
import { z } from 'zod';
import type { Header, Message } from '../brokers/broker.ts';

/** An `EgressJob`. With `trigger` it is a failed message, to be delivered to that trigger alone and not published. */
export const egressJob = z.object({
  topic: z.string(),
  contentType: z.string().optional(),
  payload: z.base64(),
  trace: traceField,
  trigger: z
    .object({
      name: z.string(),
      partition: z.string(),
      offset: z.string(),
      key: z.base64().optional(),
      /** Pairs of a name and base64. Letters from before names could repeat have a map to text. */
      headers: z.union([z.array(z.tuple([z.string(), z.base64()])), z.record(z.string(), z.string())]).optional(),
      isTombstone: z.boolean().optional(),
      publishedAt: z.number().optional(),
      ticket: z.string(),
      reason: z.string(),
      attempts: z.number(),
      response: z.looseObject({}),
    })
    .optional(),
});

export type Origin = NonNullable<z.output<typeof egressJob>['trigger']>;

export function decodeJob(body: Uint8Array) {
  try {
    return egressJob.parse(JSON.parse(Buffer.from(body).toString()));
  } catch {
    return undefined;
  }
}

/** The message as it was when it failed. */
export function exhumed(origin: Origin, body: Pick<Message, 'payload' | 'contentType'>): Message {
  const { partition, offset, key, headers = [], isTombstone, publishedAt } = origin;
  const pairs = Array.isArray(headers)
    ? headers.map(([name, value]): Header => [name, Buffer.from(value, 'base64')])
    : Object.entries(headers).map(([name, value]): Header => [name, Buffer.from(value)]);
  const keyBytes = key === undefined ? undefined : Buffer.from(key, 'base64');
  return { ...body, partition, offset, key: keyBytes, headers: pairs, isTombstone, publishedAt };
}
