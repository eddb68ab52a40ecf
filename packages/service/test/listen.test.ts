import { once } from 'node:events';
import { createServer } from 'node:http';
import { connect } from 'node:net';
import { text } from 'node:stream/consumers';
import { expect, test } from '@jest/globals';
import { Hono } from 'hono';
import { listen, serve } from '../src/index.ts';

const anyPort = { host: '127.0.0.1', port: 0 };
const HOUR_MS = 3_600_000;

test('an app is served on a free port, and the global Request and Response stay as they were', async () => {
  const globals = [Request, Response];
  const listener = await serve(
    new Hono().get('/', (c) => c.text('hello')),
    anyPort,
  );
  expect(listener.url).toBe(`http://127.0.0.1:${listener.port}`);
  expect(await (await fetch(listener.url)).text()).toBe('hello');
  expect([Request, Response]).toEqual(globals);
  await listener.close();
});

test('a port in use is reported with what to do', async () => {
  const first = await listen(createServer(), anyPort);
  await expect(listen(createServer(), { ...anyPort, port: first.port })).rejects.toMatchObject({
    code: 'EADDRINUSE',
    message: `Cannot listen on 127.0.0.1:${first.port}: another program is using it.`,
    hint: expect.stringContaining('another port'),
  });
  await first.close();
});

test('closing refuses new connections, lets a running request finish, and does not wait for idle ones', async () => {
  const server = createServer({ keepAliveTimeout: HOUR_MS });
  const listener = await listen(server, anyPort);
  const client = connect(listener.port, '127.0.0.1');
  client.write('GET / HTTP/1.1\r\nHost: a\r\n\r\n');
  const [, response] = await once(server, 'request');

  const closed = listener.close(HOUR_MS);
  await expect(once(connect(listener.port, '127.0.0.1'), 'connect')).rejects.toMatchObject({ code: 'ECONNREFUSED' });
  response.end('finished');
  expect((await client.toArray()).join('')).toMatch(/200 OK.*finished$/s);
  await closed;
});

test('an upgraded connection is cut when the grace period ends', async () => {
  const server = createServer();
  const listener = await listen(server, anyPort);
  const client = connect(listener.port, '127.0.0.1').resume();
  client.write('GET / HTTP/1.1\r\nHost: a\r\nConnection: upgrade\r\nUpgrade: chat\r\n\r\n');
  const [, socket] = await once(server, 'upgrade');

  await Promise.all([listener.close(10), once(client, 'close')]);
  expect(socket.destroyed).toBe(true);
});

test('while closing, a connection that sends another request is answered and told to close', async () => {
  const server = createServer();
  const listener = await listen(server, anyPort);
  const client = connect(listener.port, '127.0.0.1');
  client.write('GET / HTTP/1.1\r\nHost: a\r\n\r\n');
  const [, first] = await once(server, 'request');
  const closed = listener.close(HOUR_MS);
  client.write('GET / HTTP/1.1\r\nHost: a\r\n\r\n');
  const [, second] = await once(server, 'request');
  first.end('one');
  second.end('two');
  expect(await text(client)).toMatch(/one.*Connection: close.*two/s);
  await closed;
});
