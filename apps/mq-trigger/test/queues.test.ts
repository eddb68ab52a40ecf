// The drivers of NATS, Redis and RabbitMQ against wrong settings and servers that misbehave. e2e/services has real ones.
import { createServer } from 'node:net';
import { listen, PlatformError, silentLogger, systemClock } from '@isomer/service';
import { eventually, ManualClock } from '@isomer/service/testing';
import { describe, expect, test } from '@jest/globals';
import * as fc from 'fast-check';
import { connectionOf } from '../src/brokers/connection.ts';
import { open as nats } from '../src/brokers/nats/index.ts';
import { matches } from '../src/brokers/nats/messages.ts';
import { followNats } from '../src/brokers/nats/transport.ts';
import { parseServerUrl } from '../src/brokers/queues/settings.ts';
import { open as rabbitmq } from '../src/brokers/rabbitmq/index.ts';
import { followReplies } from '../src/brokers/redis/connect.ts';
import { open as redis } from '../src/brokers/redis/index.ts';

const HOST = '127.0.0.1';
const DRIVERS = { nats: [nats, 'natsServer'], redis: [redis, 'address'], rabbitmq: [rabbitmq, 'host'] };
const BINDING = { namespace: 'shop', name: 'billing', uid: 'u1', topic: 'orders' };
const loopback = async () => [{ address: HOST, family: 4 }];

function openWith(name, address, more = {}, { resolve = loopback, clock = systemClock } = {}) {
  const [open, key] = DRIVERS[name];
  return open(connectionOf([{ [key]: address, ...more }], resolve), { log: silentLogger, clock });
}

/** A trigger on a server that does as `serve` says. Its name leads there only through `resolve`. */
async function readFrom(name, serve, settings?, options?) {
  const sockets = [];
  const server = createServer((socket) => sockets.push(socket.on('error', () => {})) && serve(socket));
  const { port } = await listen(server, { host: HOST, port: 0 });
  const broker = openWith(name, `broker.test:${port}`, settings, options);
  const [obstacles, stop] = [[], new AbortController()];
  const subscriber = { report: ({ obstacle }) => obstacle && obstacles.push(obstacle) };
  const reading = broker.subscribe(BINDING, subscriber, { stopping: stop.signal, cut: new AbortController().signal });
  return {
    sockets,
    obstacle: () => eventually(() => obstacles[0].reason && obstacles[0]),
    async [Symbol.asyncDispose]() {
      stop.abort();
      await reading;
      broker.close();
      await eventually(() => expect(sockets.every((socket) => socket.resume().closed)).toBe(true));
      server.close();
    },
  };
}

describe('settings', () => {
  test.each([
    ['nats', '', {}, 'Set natsServer'],
    ['nats', 'ws://n', {}, 'nats://HOST:PORT'],
    ['nats', 'n', { consumer: 's3cret.b' }, 'consumer must'],
    ['nats', 'n', { ackWait: '30' }, 'such as 30s'],
    ['nats', 'n', { creds: 's3cret' }, 'credentials file'],
    ['nats', 'n', { nkey: 's3cret' }, 'seed'],
    ['redis', '', { addresses: 'a:1,b:2' }, 'Redis Cluster'],
    ['redis', 'r/s3cret', {}, 'number of a database'],
    ['redis', 'r', { concurrent: '101' }, 'from 1 to 100'],
    ['redis', 'r', { enableTLS: 'constructor' }, 'enable, disable'],
    ['redis', 'r', { ca: '/etc/s3cret.pem' }, 'PEM certificates'],
    ['rabbitmq', 'amqp://user:12/s3cret@r', {}, 'Percent-encode'],
    ['rabbitmq', 'amqp://user:s3cret%@r', {}, 'Percent-encode'],
    ['rabbitmq', 'http://r:15672', {}, 'amqps://HOST:PORT'],
    ['rabbitmq', 'amqp://r?heartbeat=0', {}, 'heartbeat'],
    ['rabbitmq', 'amqps://r', { key: 's3cret' }, 'go together'],
    ['rabbitmq', 'amqps://r', { cert: 'c', key: 's3cret' }, 'keyPassword'],
  ])('%s at "%s" with %j is refused, without its values', (name, address, more, text) => {
    const refusal = openWith(name, address, more);
    expect(refusal).toEqual({ reason: 'InvalidSpec', message: expect.stringContaining(text) });
    expect(refusal.message).not.toContain('s3cret');
  });

  test('any user, password and path survive a URL', async () => {
    const text = fc.string({ unit: 'grapheme', minLength: 1 });
    const survive = (username, password, path) => {
      const [user, pass, vhost] = [username, password, `v${path}`].map(encodeURIComponent);
      const url = parseServerUrl('host', `amqp://${user}:${pass}@[::1]/${vhost}`, { amqp: 5672 });
      expect(url).toMatchObject({ username, password, path: `v${path}`, host: '::1', port: 5672 });
    };
    await fc.assert(fc.property(text, text, text, survive));
  });

  test('a subject is matched as NATS does', () => {
    const filters = ['a.b', 'a.*', 'a.>', '>', '*', 'a', 'a.b.>', 'a.*.c', 'a.bb'];
    expect(filters.filter((filter) => matches(filter, 'a.b'))).toEqual(['a.b', 'a.*', 'a.>', '>']);
    expect(filters.filter((filter) => matches(filter, 'a.*'))).toEqual(['a.*', 'a.>', '>']);
    expect(filters.filter((filter) => matches(filter, 'a.>'))).toEqual(['a.>', '>']);
  });
});

describe('following what a server sends', () => {
  const limits = { concurrent: 1, maxBytes: 50_000 };
  const block = fc.oneof(fc.string({ unit: 'binary-ascii' }), fc.constant('\r\n$99999999\r\nMSG a 1 99999999\r\n'));
  const { reply } = fc.letrec((tie) => ({
    reply: fc.oneof(
      { maxDepth: 3 },
      fc.constantFrom('+OK\r\n', '-ERR no\r\n', ':-5\r\n', '$-1\r\n', '*-1\r\n'),
      block.map((text) => `$${text.length}\r\n${text}\r\n`),
      fc.array(tie('reply'), { maxLength: 4 }).map((items) => `*${items.length}\r\n${items.join('')}`),
    ),
  }));
  const operation = fc.oneof(
    fc.constantFrom('PING\r\n', 'INFO {}\r\n', 'HMSG a 1  12 12\r\nNATS/1.0\r\n\r\n\r\n'),
    block.map((text) => `MSG a 1 b ${text.length}\r\n${text}\r\n`),
  );

  test.each([
    ['Redis', followReplies, reply, `$50000\r\n${'x'.repeat(50_000)}\r\n`, '$99999999\r\n'],
    ['NATS', followNats, operation, `MSG a 1 50000\r\n${'x'.repeat(50_000)}\r\n`, 'MSG a 1 50001\r\n'],
  ])('%s: however it is cut up, only a size above the bound is refused', async (_, follow, unit, largest, tooLarge) => {
    const holds = (units, step) => {
      const [inspect, bytes] = [follow(limits), Buffer.from(units.join(''))];
      for (let at = 0; at < bytes.length; at += step) inspect(bytes.subarray(at, at + step));
      inspect(Buffer.from(largest + largest));
      expect(() => inspect(Buffer.from(tooLarge))).toThrow(expect.objectContaining({ code: 'MessageTooLarge' }));
    };
    await fc.assert(fc.property(fc.array(unit), fc.integer({ min: 1, max: 40 }), holds));
  });
});

describe('a server that misbehaves', () => {
  const answering = (bytes) => (socket) => socket.once('data', () => socket.write(bytes));
  const frame = (channel, ...parts) => {
    const body = Buffer.concat(parts.map((part) => Buffer.from(part)));
    return Buffer.concat([Buffer.of(1, 0, channel, 0, 0, 0, body.length), body, Buffer.of(0xce)]);
  };
  const start = frame(0, [0, 10, 0, 10, 0, 9, 0, 0, 0, 0, 0, 0, 0, 5], 'PLAIN', [0, 0, 0, 5], 'en_US');
  const tune = frame(0, [0, 10, 0, 30, 0, 0, 0, 2, 0, 0, 0, 0]);
  const opened = frame(0, [0, 10, 0, 41, 0]);

  test.concurrent.each([
    ['nats', 'another protocol', (socket) => socket.write('220 mail ready\r\n'), 'BrokerUnreachable'],
    ['nats', 'a line without end', (socket) => socket.write(`INFO ${'x'.repeat(100_000)}`), 'BrokerUnreachable'],
    ['nats', 'a greeting of nothing', (socket) => socket.write('INFO null\r\n'), 'BrokerUnreachable'],
    ['nats', 'a huge message', (socket) => socket.write('INFO {}\r\nMSG a 1 999999999\r\n'), 'MessageTooLarge'],
    ['redis', 'another protocol', answering('HTTP/1.1 400 Bad Request\r\n'), 'BrokerUnreachable'],
    ['redis', 'huge arrays', answering('*30000000\r\n'.repeat(100)), 'MessageTooLarge'],
    ['redis', 'deep arrays', answering(`${'*1\r\n'.repeat(15_000)}:1\r\n`), 'BrokerUnreachable'],
    ['rabbitmq', 'another protocol', answering('HTTP/1.1 400 Bad Request\r\n'), 'BrokerUnreachable'],
    // amqplib reads this before anybody can listen for its errors.
    [
      'rabbitmq',
      'a stray frame',
      answering(Buffer.concat([start, tune, opened, frame(9, [0, 20, 0, 41])])),
      'BrokerUnreachable',
    ],
  ])('%s, with %s, is an obstacle and no more', async (name, _, serve, reason) => {
    await using trigger = await readFrom(name, serve);
    expect(await trigger.obstacle()).toMatchObject({ reason });
  });

  test.concurrent.each(Object.keys(DRIVERS))(
    '%s that never answers is given up, and holds no stop up',
    async (name) => {
      const clock = new ManualClock();
      await using trigger = await readFrom(name, (socket) => socket.resume(), { password: 'p4ss' }, { clock });
      await eventually(() => expect(trigger.sockets).toHaveLength(1));
      await clock.advance(10_000);
      expect((await trigger.obstacle()).message).toMatch(/broker\.test:\d+: no answer in 10 s/);
      await eventually(() => clock.advance(100).then(() => expect(trigger.sockets).toHaveLength(2)));
    },
  );

  test('a server that ends every wait at once is not asked in a tight loop', async () => {
    const clock = new ManualClock();
    let claims = 0;
    const reply = (command) => (/u1:/.test(command) && ++claims ? ':0\r\n' : '$-1\r\n');
    const serve = (socket) =>
      socket.on('data', (sent) => socket.write(`${sent}`.split('*').slice(1).map(reply).join('')));
    await using _trigger = await readFrom('redis', serve, {}, { clock });
    await eventually(() => expect(claims).toBe(4));
    await systemClock.sleep(50);
    expect(claims).toBe(4);
    await eventually(() => clock.advance(100).then(() => expect(claims).toBeGreaterThan(4)));
  });

  test('a password that the server repeats is not shown', async () => {
    const serve = (socket) =>
      socket.on('data', (sent) => socket.write(/auth/i.test(sent) ? '+OK\r\n' : '-ERR s3cret\r\n'));
    await using trigger = await readFrom('redis', serve, { password: 's3cret' });
    expect((await trigger.obstacle()).message).toMatch(/refused EVALSHA: ERR \*\*\*$/);
  });

  test('NATS that offers no TLS is not given the password', async () => {
    let heard = '';
    const serve = (socket) => socket.on('data', (chunk) => (heard += chunk)).write('INFO {}\r\n');
    await using trigger = await readFrom('nats', serve, { tls: 'enable', token: 's3cret' });
    expect([(await trigger.obstacle()).reason, heard]).toEqual(['CertificateInvalid', '']);
  });

  test('the servers that NATS advertises are dialled only where `resolve` allows', async () => {
    const [asked, ports] = [[], []];
    const resolve = async (host) => {
      asked.push(host);
      if (host === 'allowed.test' || asked.length === 1) return loopback();
      throw new PlatformError('ADDRESS_FORBIDDEN', 'Not there.');
    };
    const serve = (socket) => {
      ports.push(socket.localPort);
      const urls = [HOST, 'allowed.test'].map((host) => `${host}:${socket.localPort}`);
      socket.write(`INFO ${JSON.stringify({ version: '2.10.0', max_payload: 1000, connect_urls: urls })}\r\n`);
      socket.on(
        'data',
        (sent) =>
          ports.length === 1 && (/PING/.test(sent) ? socket.write('PONG\r\n') : /PUB/.test(sent) && socket.end()),
      );
    };
    await using trigger = await readFrom('nats', serve, {}, { resolve });
    await eventually(() => expect(trigger.sockets).toHaveLength(2));
    expect(asked).toEqual(['broker.test', 'broker.test', HOST, 'allowed.test']);
  });
});
