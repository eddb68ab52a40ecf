// What the fixtures of NATS, Redis and RabbitMQ share.

import { randomUUID } from 'node:crypto';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { HOST } from '../daemon.ts';
import { makeCertificates } from '../kafka/certificates.ts';

/** A folder with ca.crt, server.crt and server.key, which goes when `stack` does. */
export async function serverFolder(stack: AsyncDisposableStack) {
  const directory = await mkdtemp(join(tmpdir(), 'isomer-broker-'));
  stack.defer(() => rm(directory, { recursive: true, force: true, maxRetries: 5 }));
  return { directory, certificates: await makeCertificates(directory, HOST) };
}

export function freshTopics(separator: string) {
  const id = randomUUID().slice(0, 8);
  const [topic, respTopic, errorTopic] = ['in', 'out', 'failed'].map((end) => `t${id}${separator}${end}`);
  return { topic, respTopic, errorTopic } as Record<'topic' | 'respTopic' | 'errorTopic', string>;
}
