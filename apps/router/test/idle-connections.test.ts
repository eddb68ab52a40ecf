import { once } from 'node:events';
import { createServer } from 'node:http';
import { connect } from 'node:net';
import { listen } from '@isomer/service';
import { expect, test } from '@jest/globals';
import { IDLE_LIMITS } from '../src/listeners/server.ts';

test('a connection is closed once it has been answered and gone quiet, but not while its answer is to come', async () => {
  const server = createServer({ keepAliveTimeout: 0 }, (request, response) => {
    if (request.url === '/answered') response.end();
  });
  const listener = await listen(server, { host: '127.0.0.1', port: 0 }, { ...IDLE_LIMITS, silenceMs: 400 });
  const ask = (...paths) => {
    const socket = connect(listener.port, '127.0.0.1').resume();
    for (const path of paths) socket.write(`GET ${path} HTTP/1.1\r\nHost: x\r\n\r\n`);
    return socket;
  };
  const waiting = ask('/slow', '/answered');
  for (let round = 0; round < 2; round++) await once(ask('/answered'), 'close');
  expect(waiting.readyState).toBe('open');
  await listener.close(0);
});
