// A real NATS server with JetStream on loopback. Its one port takes clients with and without TLS.

import { randomUUID } from 'node:crypto';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { type JetStreamManager, jetstream, jetstreamManager } from '@nats-io/jetstream';
import { connect, headers, type NatsConnection, nkeys } from '@nats-io/transport-node';
import type { BrokerFixture, Capabilities } from './brokers/fixture.ts';
import { freshTopics, serverFolder } from './brokers/support.ts';
import { daemon, fetchProgram, freePorts, HOST } from './daemon.ts';

export const NATS_CAN: Capabilities = {
  ...{ keys: false, tombstones: false, partitions: false },
  ...{ headers: true, concurrent: true, stableOffsets: true, lag: true },
};
const TIMEOUT_MS = 2000;

export const streamOf = (subject: string) => subject.replace('.', '-');

export async function startNats({ requiresTls = false } = {}) {
  await using stack = new AsyncDisposableStack();
  const cache = await fetchProgram('{ has nats-server || cached nats-server unpack_debian_package nats-server; }');
  const { directory, certificates } = await serverFolder(stack);
  const [[port], password, userKey] = [await freePorts(1), randomUUID(), nkeys.createUser()];
  const users = [
    { user: 'isomer', password },
    { nkey: userKey.getPublicKey() },
    { user: 'blind', password, permissions: { publish: { deny: ['$JS.API.CONSUMER.MSG.NEXT.>'] } } },
  ];
  const config = {
    listen: `${HOST}:${port}`,
    jetstream: { store_dir: directory },
    max_payload: 2 * 1024 * 1024,
    authorization: { users },
    tls: { cert_file: 'server.crt', key_file: 'server.key', ca_file: 'ca.crt', verify: true, timeout: 10 },
    allow_non_tls: !requiresTls,
  };
  await writeFile(join(directory, 'nats.conf'), JSON.stringify(config, null, 1));
  const env = { PATH: `${process.env.PATH}:/usr/sbin:${cache}/nats-server/usr/sbin:${cache}/nats-server/usr/bin` };
  const server = daemon('nats-server', ['-c', 'nats.conf'], { ready: 'Server is ready', cwd: directory, env });
  const { ca, cert, key } = certificates;
  let client: NatsConnection;
  let api: JetStreamManager;

  async function start() {
    await server.start();
    const tls = requiresTls ? { ca, cert, key } : null;
    client = await connect({ servers: `${HOST}:${port}`, user: 'isomer', pass: password, tls, reconnect: false });
    api = await jetstreamManager(client, { timeout: 30_000 });
  }
  async function kill() {
    await client?.close();
    await server.kill();
  }
  stack.defer(kill);
  await start();

  const urlOf = (secret, at = port) => `nats://isomer:${secret}@${HOST}:${at}`;
  const seen = new Map();
  const owned = stack.move();
  const fixture: BrokerFixture = {
    type: 'nats-jetstream',
    can: NATS_CAN,
    timeoutMs: TIMEOUT_MS,
    async topic({ retention } = {}) {
      const topics = freshTopics('.');
      for (const subject of Object.values(topics)) {
        const own = subject === topics.topic && retention && { retention };
        await api.streams.add({ name: streamOf(subject), subjects: [subject], ...own });
      }
      return { ...topics, metadata: { natsServer: urlOf(password), ackwait: `${TIMEOUT_MS}ms` } };
    },
    async produce(subject, messages) {
      const publish = (message) => {
        const sent = headers();
        for (const [name, value] of message.headers ?? []) sent.append(name, String(value));
        return jetstream(client).publish(subject, message.payload, { headers: sent, timeout: 30_000 });
      };
      await Promise.all(messages.map(publish));
    },
    async read(subject) {
      const [stream, known] = [streamOf(subject), seen.get(subject) ?? []];
      const { last_seq: last } = (await api.streams.info(stream)).state;
      const messages = [...known];
      while (messages.length < last) {
        const get = (_, index) => api.streams.getMessage(stream, { seq: messages.length + index + 1 });
        const stored = await Promise.all(Array.from({ length: Math.min(last - messages.length, 200) }, get));
        for (const { data, header } of stored) {
          const pairs = [...header].flatMap(([name, values]) => values.map((value) => [name, Buffer.from(value)]));
          messages.push({ payload: data, headers: pairs });
        }
      }
      seen.set(subject, messages);
      return messages;
    },
    elsewhere: (metadata, at) => ({ ...metadata, natsServer: urlOf(password, at) }),
    withPassword: (metadata, wrong) => ({ ...metadata, natsServer: urlOf(wrong) }),
    kill,
    start,
    [Symbol.asyncDispose]: () => owned.disposeAsync(),
  };
  return {
    ...{
      ...fixture,
      certificates,
      password,
      address: `${HOST}:${port}`,
      seed: Buffer.from(userKey.getSeed()).toString(),
    },
    api: () => api,
    client: () => client,
    /** The settings for TLS under this name, but for the certificates. */
    overTls: (host: string) => ({ natsServer: `tls://${host}:${port}`, username: 'isomer', password }),
  };
}
