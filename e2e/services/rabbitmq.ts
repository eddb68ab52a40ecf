// A real RabbitMQ on loopback, with an Erlang port mapper of its own, so that nothing is left running.

import { randomUUID } from 'node:crypto';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { type ConfirmChannel, connect } from 'amqplib';
import type { BrokerFixture, Capabilities } from './brokers/fixture.ts';
import { freshTopics, serverFolder } from './brokers/support.ts';
import { daemon, fetchProgram, freePorts, HOST } from './daemon.ts';

export const RABBITMQ_CAN: Capabilities = {
  ...{ keys: false, tombstones: false, partitions: false },
  // Only for messages with an id, which `produce` gives them.
  ...{ headers: true, concurrent: true, stableOffsets: true, lag: true },
};
const TIMEOUT_MS = 1000;
export const MAX_MESSAGE_BYTES = 2 * 1024 * 1024;
const FETCH = 'fetch_tool rabbitmq-4 "RabbitMQ 4" rabbitmq-server=4 https://www.rabbitmq.com/docs/download';

function definitions(password: string) {
  const all = { vhost: '/', configure: '.*', read: '.*', write: '.*' };
  return {
    vhosts: [{ name: '/' }],
    users: ['isomer', 'reader'].map((name) => ({ name, password, tags: [] })),
    permissions: [
      { ...all, user: 'isomer' },
      { ...all, user: 'reader', configure: '^$', write: '^$', read: '\\.in$' },
    ],
  };
}

export async function startRabbitmq() {
  await using stack = new AsyncDisposableStack();
  const bin = join(await fetchProgram(FETCH), 'rabbitmq-4', 'bin');
  const { directory, certificates } = await serverFolder(stack);
  const [[port, tlsPort, mapperPort, nodePort], password] = [await freePorts(4), randomUUID()];
  const config = {
    'listeners.tcp.1': `${HOST}:${port}`,
    'listeners.ssl.1': `${HOST}:${tlsPort}`,
    'ssl_options.cacertfile': join(directory, 'ca.crt'),
    'ssl_options.certfile': join(directory, 'server.crt'),
    'ssl_options.keyfile': join(directory, 'server.key'),
    'ssl_options.verify': 'verify_peer',
    'ssl_options.fail_if_no_peer_cert': true,
    'distribution.listener.interface': HOST,
    'definitions.import_backend': 'local_filesystem',
    'definitions.local.path': join(directory, 'definitions.json'),
    consumer_timeout: TIMEOUT_MS,
    max_message_size: MAX_MESSAGE_BYTES,
  };
  const lines = Object.entries(config).map(([name, value]) => `${name} = ${value}\n`);
  await writeFile(join(directory, 'rabbitmq.conf'), lines.join(''));
  await writeFile(join(directory, 'definitions.json'), JSON.stringify(definitions(password)));
  await writeFile(join(directory, 'plugins'), '[].');
  const env = {
    PATH: `${bin}:${process.env.PATH}`,
    HOME: directory,
    LANG: 'C.UTF-8',
    ERL_EPMD_ADDRESS: HOST,
    ERL_EPMD_PORT: mapperPort,
    RABBITMQ_NODENAME: 'rabbit@localhost',
    RABBITMQ_DIST_PORT: nodePort,
    RABBITMQ_CONFIG_FILE: join(directory, 'rabbitmq.conf'),
    RABBITMQ_ENABLED_PLUGINS_FILE: join(directory, 'plugins'),
    RABBITMQ_MNESIA_BASE: join(directory, 'data'),
    RABBITMQ_LOG_BASE: directory,
    RABBITMQ_LOGS: '-',
    // With this its script becomes the server, which a signal then reaches.
    RABBITMQ_ALLOW_INPUT: 'true',
    RABBITMQ_SERVER_ADDITIONAL_ERL_ARGS: `-noinput +sbwt none +sbwtdcpu none +sbwtdio none -rabbit channel_tick_interval ${TIMEOUT_MS / 10}`,
  };
  const mapper = daemon(join(bin, '../lib/erlang/bin/epmd'), ['-d'], { ready: 'epmd running', cwd: directory, env });
  const server = daemon(join(bin, 'rabbitmq-server'), [], { ready: 'Server startup complete', cwd: directory, env });
  const urlOf = (secret, at = port, user = 'isomer') => `amqp://${user}:${secret}@${HOST}:${at}`;
  let channel: ConfirmChannel;

  async function start() {
    await server.start();
    // Tests kill the server, which has no code. Any other end of this connection would fail every case without a reason.
    const model = (await connect(urlOf(password), { noDelay: true })).on('error', (error) => {
      if (typeof error.code === 'number' || /frame/i.test(error.message)) console.error(error.message);
    });
    channel = await model.createConfirmChannel();
  }
  stack.defer(mapper.kill);
  stack.defer(server.kill);
  await mapper.start();
  await start();

  /** By queue: what a consumer has taken from it. */
  const taken = new Map();
  const owned = stack.move();
  const fixture: BrokerFixture = {
    type: 'rabbitmq',
    can: RABBITMQ_CAN,
    timeoutMs: TIMEOUT_MS,
    async topic({ queueType = 'classic' } = {}) {
      const topics = freshTopics('.');
      const options = { durable: true, arguments: { 'x-queue-type': queueType } };
      for (const queue of Object.values(topics)) await channel.assertQueue(queue, options);
      return { ...topics, metadata: { host: urlOf(password) } };
    },
    async produce(queue, messages) {
      for (const { payload, headers = [] } of messages) {
        const table = Object.fromEntries(headers.map(([name, value]) => [name, String(value)]));
        channel.sendToQueue(queue, Buffer.from(payload), { persistent: true, messageId: randomUUID(), headers: table });
      }
      await channel.waitForConfirms();
    },
    async read(queue) {
      const messages = taken.get(queue) ?? taken.set(queue, []).get(queue);
      for (let got = await channel.get(queue, { noAck: true }); got; got = await channel.get(queue, { noAck: true })) {
        const { content: payload, properties } = got;
        const headers = Object.entries(properties.headers ?? {}).map(([name, value]) => [
          name,
          Buffer.from(`${value}`),
        ]);
        messages.push({ payload, headers, properties });
      }
      return [...messages];
    },
    elsewhere: (metadata, at) => ({ ...metadata, host: urlOf(password, at) }),
    withPassword: (metadata, wrong) => ({ ...metadata, host: urlOf(wrong) }),
    kill: server.kill,
    start,
    [Symbol.asyncDispose]: () => owned.disposeAsync(),
  };
  return {
    ...{ ...fixture, certificates, readerUrl: urlOf(password, port, 'reader') },
    /** For the server to close. A frame that follows that makes amqplib end the whole connection, so it shares none. */
    async expendableChannel() {
      const own = (await connect(urlOf(password))).on('error', () => {});
      return (await own.createChannel()).on('error', () => {});
    },
    channel: () => channel,
    overTls: (host: string) => ({ host: `amqps://${host}:${tlsPort}`, username: 'isomer', password }),
  };
}
