import { expect, test } from '@jest/globals';
import { serveAll, tagged, withId } from './harness.ts';

const IGNORED = 'The function returned a result, but it has two parameters';
const FOREIGN = 'This was a plain HTTP call';

test('a function with two parameters is told when it seems not to expect a callback', async () => {
  const { call, open, printed, lines } = await serveAll(
    {
      answers: `async (_, callback) => { callback(200); return { status: 200 } }`,
      chains: `({ response }) => { setTimeout(() => response.end()); return response.status(200) }`,
      throws: `() => [].nope()`,
      returns: `async () => ({ status: 200 })`,
      lambda: `() => ({ statusCode: 200 })`,
      express: `(request, response) => response.send('a')`,
      socket: `async (socket) => socket.on('message', () => {})`,
    },
    { callback: true },
  );
  for (const path of ['/answers', '/chains', '/throws']) await call(path);
  open('/returns', withId(1));
  open('/lambda', withId(2));
  expect((await call('/express', withId(3))).status).toBe(500);
  expect((await call('/socket', withId(4))).status).toBe(500);

  for (const line of [tagged(1, IGNORED), tagged(2, IGNORED), tagged(3, FOREIGN), tagged(4, FOREIGN)])
    await printed(line);
  expect(lines().filter((line) => line.includes(IGNORED) || line.includes(FOREIGN))).toHaveLength(4);
});
