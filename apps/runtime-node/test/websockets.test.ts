import { once } from 'node:events';
import { eventually } from '@isomer/service/testing';
import { expect, test } from '@jest/globals';
import { serve, tagged, withId } from './harness.ts';

const CODE = `module.exports = async (socket, clients, request) => {
  if (request.get('x-fail')) throw new Error('at once');
  socket.on('message', (data) => {
    console.log('heard', String(data));
    if (String(data) === 'throw') throw new Error('in a message');
    socket.send(String(clients.size));
  });
  socket.on('close', () => console.log('closed'));
};`;

async function opened(runtime, options) {
  const socket = runtime.socket(options);
  await once(socket, 'open');
  return socket;
}

async function ask(socket, text) {
  socket.send(text);
  return String((await once(socket, 'message'))[0]);
}

test('each socket is a call with its own tag, and outlives an error over one message', async () => {
  const runtime = await serve(CODE);
  const [first, second] = [await opened(runtime, withId(1)), await opened(runtime, withId(2))];
  first.send('throw');
  expect([await ask(first, 'a'), await ask(second, 'b')]).toEqual(['2', '2']);
  first.terminate();
  await runtime.printed(tagged(1, 'heard a'));
  await runtime.printed(tagged(2, 'heard b'));
  await runtime.printed(tagged(1, 'Uncaught exception: Error: in a message'));
  await runtime.printed(tagged(1, 'closed'));
});

test('a socket holds its slot past the timeout, until it closes', async () => {
  const runtime = await serve(CODE, { isomer: { slots: 1, timeoutSeconds: 0.001 } });
  for (let turn = 0; turn < 20; turn++) {
    const socket = await opened(runtime);
    const [, refusal] = await once(runtime.socket(), 'unexpected-response');
    expect([refusal.statusCode, refusal.headers['x-isomer-refused']]).toEqual([503, 'busy']);
    socket.close();
    await once(socket, 'close');
  }
});

test('a bad handshake, a throw and a message over the limit each free the slot', async () => {
  const runtime = await serve(CODE, { isomer: { slots: 1, env: { BODY_PARSER_LIMIT: '10' } } });
  expect((await runtime.call('/', { headers: { connection: 'upgrade', upgrade: 'websocket' } })).status).toBe(400);
  expect((await once(runtime.socket({ headers: { 'x-fail': '1' } }), 'close'))[0]).toBe(1011);
  const socket = await opened(runtime);
  socket.send('a'.repeat(11));
  expect((await once(socket, 'close'))[0]).toBe(1009);
  await eventually(() => opened(runtime));
});

test('a peer that does not answer pings is dropped', async () => {
  const runtime = await serve(CODE, { variables: { TIMEOUT: '50' } });
  const socket = runtime.socket({ autoPong: false });
  await Promise.all([once(socket, 'ping'), once(socket, 'close')]);
  await runtime.printed('closed');
});

test('SIGTERM closes a socket as going away, at the timeout', async () => {
  const runtime = await serve(CODE, { isomer: { timeoutSeconds: 0.1 } });
  const closed = once(await opened(runtime), 'close');
  runtime.child.kill();
  expect([(await closed)[0], await runtime.exited]).toEqual([1001, 0]);
});
