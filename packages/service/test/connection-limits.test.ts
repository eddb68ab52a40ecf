import { once } from 'node:events';
import { createServer } from 'node:http';
import { connect } from 'node:net';
import { afterEach, expect, test } from '@jest/globals';
import { listen } from '../src/index.ts';
import { eventually, ManualClock } from '../src/testing.ts';

const HOUR_MS = 3_600_000;
const LARGE = Buffer.alloc(32 * 2 ** 20);
const get = (path) => `GET ${path} HTTP/1.1\r\nHost: x\r\n\r\n`;
const post = (path) => `POST ${path} HTTP/1.1\r\nHost: x\r\nContent-Length: 100\r\n\r\nstart`;

let listener;
afterEach(() => listener.close(0));

async function start(limits = {}) {
  const clock = new ManualClock();
  let heard = 0;
  const server = createServer({ keepAliveTimeout: HOUR_MS }, (request, response) => {
    heard++;
    if (request.url === '/large') response.end(LARGE);
    else if (request.url !== '/held') request.resume().on('end', () => response.end('served'));
  });
  server.on('upgrade', (_, socket) => socket.write('upgraded'));
  listener = await listen(server, { host: '127.0.0.1', port: 0 }, { clock, headersMs: 100_000, ...limits });

  /** `peer` is the server's end. */
  async function dial(text = '') {
    const socket = connect(listener.port, '127.0.0.1').on('error', () => {});
    const [peer] = await once(server, 'connection');
    let received = '';
    const read = () => socket.on('data', (chunk) => (received += chunk.toString('latin1', 0, 500)));
    const send = async (more) => {
      const before = peer.bytesRead;
      socket.write(more);
      await eventually(() => expect(peer.destroyed || peer.bytesRead === before + more.length).toBe(true));
    };
    const gets = (pattern) => {
      if (socket.listenerCount('data') === 0) read();
      return eventually(() => expect(received).toMatch(pattern));
    };
    await send(text);
    return { socket, peer, send, gets };
  }
  return { dial, heard: () => heard, pass: (ms) => clock.advance(ms) };
}

test('headers that are slow, or never begin, get 408', async () => {
  const { dial } = await start({ headersMs: 100 });
  for (const client of [await dial(), await dial('GET / HTTP/1.1\r\nHost')]) await client.gets(/^HTTP\/1.1 408/);
});

test('headers over 16 KiB get 431', async () => {
  const { dial } = await start();
  await (await dial(get(`/${'a'.repeat(16_000)}`))).gets(/served/);
  await (await dial(get(`/${'a'.repeat(17_000)}`))).gets(/^HTTP\/1.1 431/);
});

test('a body that stops gets 408, but not one that trickles, or one that waits for the server', async () => {
  const { dial, pass } = await start();
  const [stopped, trickling, unread, waiting] = [
    await dial(post('/')),
    await dial(post('/')),
    await dial(post('/held')),
    await dial(get('/held')),
  ];
  for (let round = 0; round < 3; round++) {
    await pass(45_000);
    expect(stopped.peer.destroyed).toBe(round > 0);
    await trickling.send('.');
  }
  await stopped.gets(/^HTTP\/1.1 408 .*stopped arriving for 60 s/s);
  expect([trickling, unread, waiting].map(({ peer }) => peer.destroyed)).toEqual([false, false, false]);
});

test('a client that never reads is cut off even if it keeps sending, and one that reads slowly is not', async () => {
  const { dial, pass } = await start();
  const [deaf, slow] = [await dial(get('/large')), await dial(get('/large'))];
  for (let round = 0; round < 4; round++) {
    const unsent = slow.peer._handle.writeQueueSize;
    const sip = () => slow.peer._handle.writeQueueSize < unsent && slow.socket.pause().emit('sipped');
    await once(slow.socket.on('data', sip).resume(), 'sipped');
    slow.socket.off('data', sip);
    await deaf.send('\r\n');
    await pass(45_000);
  }
  expect([deaf.peer.destroyed, slow.peer.destroyed]).toEqual([true, false]);
});

test('a full listener drops a silent connection, then an idle one, and refuses only when all are in use', async () => {
  const { dial, pass, heard } = await start({ maxConnections: 4 });
  const upgraded = await dial('GET / HTTP/1.1\r\nHost: x\r\nConnection: upgrade\r\nUpgrade: x\r\n\r\n');
  const [busy, idle, silent] = [await dial(get('/held')), await dial(get('/')), await dial('GET / HT')];
  await idle.gets(/served/);
  await pass(1000);

  const first = await dial(get('/held'));
  await silent.gets(/^HTTP\/1.1 503 .*the limit is 4/s);
  expect(idle.peer.destroyed).toBe(false);
  const second = await dial(get('/held'));
  expect(idle.peer.destroyed).toBe(true);
  await (await dial()).gets(/^HTTP\/1.1 503 /);
  expect([upgraded, busy, first, second].filter(({ peer }) => peer.destroyed)).toEqual([]);
  expect(heard()).toBe(4);

  busy.socket.destroy();
  await once(busy.peer, 'close');
  await (await dial(get('/'))).gets(/served/);
});
