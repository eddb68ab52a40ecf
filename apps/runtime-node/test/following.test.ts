import { once } from 'node:events';
import { request } from 'node:http';
import { FOLLOW_HEADER, LINGERS_HEADER } from '@isomer/protocol/runtime';
import { eventually } from '@isomer/service/testing';
import { beforeAll, expect, test } from '@jest/globals';
import { callId, serveAll, withId } from './harness.ts';

const HANDLERS = {
  plain: `async () => ({ status: 200, body: 'ok' })`,
  sends: `async ({ response }) => response.send('ok')`,
  text: `async ({ waitUntil }) => { waitUntil(gate('text')); return { status: 200, body: 'ok' }; }`,
  json: `async ({ waitUntil }) => { waitUntil(gate('json')); return { status: 201, body: {} }; }`,
  throws: `async ({ waitUntil }) => { waitUntil(gate('throws')); throw new Error('no'); }`,
  late: `async ({ response, waitUntil }) => { response.send('ok'); waitUntil(gate('late')); }`,
  goesOn: `async ({ response }) => { response.send('ok'); await gate('goesOn'); }`,
  slow: `async () => { await gate('slow'); return { status: 200 }; }`,
};

let runtime;
beforeAll(async () => {
  runtime = await serveAll(HANDLERS, { isomer: {} });
});

const lingers = async (on, name, n) => LINGERS_HEADER in (await on.call(`/${name}`, withId(n))).headers;

/** The router's end. `settled` resolves once the runtime has answered all that it can of what was asked before. */
async function follow({ port }) {
  const headers = { [FOLLOW_HEADER]: '1', 'x-fission-function-uid': 'none' };
  const asking = request({ host: '127.0.0.1', port, method: 'POST', headers, agent: false }).on('error', () => {});
  asking.flushHeaders();
  const [response] = await once(asking, 'response');
  let text = '';
  let markers = 0;
  response.on('error', () => {}).on('data', (bytes) => (text += bytes));
  return {
    ask: (...ns) => asking.write(ns.map((n) => `${callId(n)}\n`).join('')),
    over: () => text.split('\n').filter((line) => line && !line.startsWith('marker')),
    async settled() {
      const marker = `marker-${++markers}\n`;
      // In two pieces, as a line may come.
      asking.write(marker.slice(0, 3));
      asking.write(marker.slice(3));
      await eventually(() => expect(text).toContain(marker));
    },
    close: () => asking.destroy(),
  };
}

test('an answer says that work goes on only if it does, and the router hears when each call is over', async () => {
  expect([await lingers(runtime, 'plain', 1), await lingers(runtime, 'sends', 2)]).toEqual([false, false]);
  expect(await lingers(runtime, 'text', 3)).toBe(true);
  const router = await follow(runtime);
  expect([await lingers(runtime, 'json', 4), await lingers(runtime, 'throws', 5)]).toEqual([true, true]);
  router.ask(1, 3, 4, 5);
  await router.settled();
  expect(router.over()).toEqual([callId(1)]);
  runtime.openGate('json');
  await eventually(() => expect(router.over()).toEqual([1, 4].map(callId)));
  for (const name of ['text', 'throws']) runtime.openGate(name);
  await eventually(() => expect(router.over().toSorted()).toEqual([1, 3, 4, 5].map(callId)));
  expect(await lingers(runtime, 'plain', 6)).toBe(false);
  router.close();
});

test('a call whose caller has left is over when its handler settles', async () => {
  const call = runtime.open('/slow', withId(7));
  await runtime.printed('waiting slow');
  call.destroy();
  const router = await follow(runtime);
  router.ask(7);
  await router.settled();
  expect(router.over()).toEqual([]);
  runtime.openGate('slow');
  await eventually(() => expect(router.over()).toEqual([callId(7)]));
  router.close();
});

test.each(['late', 'goesOn'])(
  'a function that works after sending (%s) is announced from its first call',
  async (name) => {
    const fresh = await serveAll(HANDLERS, { isomer: {} });
    expect(await lingers(fresh, name, 1)).toBe(true);
    const router = await follow(fresh);
    router.ask(1);
    await router.settled();
    fresh.openGate(name);
    await eventually(() => expect(router.over()).toEqual([callId(1)]));
    expect(await lingers(fresh, name, 2)).toBe(true);
    router.close();
  },
);
