import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { eventually } from '@isomer/service/testing';
import { describe, expect, test } from '@jest/globals';
import { replyTo, serveAll, tagged, withId } from './harness.ts';

const handlers = {
  '': `() => ({ status: 200, body: 'ok' })`,
  slow: `async ({ request }) => { await gate(request.query.gate); return { status: 200, body: 'slow' } }`,
  after: `async ({ response }) => { response.send('sent'); await gate('after'); console.log('finished') }`,
  sized: `async ({ response }) => { response.writeHead(200, { 'content-length': 2 }).write('é'); await gate('never') }`,
  head: `async ({ response }) => { response.flushHeaders(); await gate('never') }`,
  events: `({ response }) => { response.write('a') }`,
  background: `({ request, waitUntil }) => {
    waitUntil(gate(request.query.gate).then(() => waitUntil(sleep(30).then(() => console.log('worked')))));
    return { status: 202 };
  }`,
};
const start = (isomer, options = {}) => serveAll(handlers, { isomer: { slots: 1, ...isomer }, ...options });
const outcome = ({ status, headers }) => (status === 503 ? headers['x-isomer-refused'] : status);
const becomes = (runtime, expected) => eventually(async () => expect(outcome(await runtime.call())).toBe(expected));

async function occupy(runtime, gate) {
  const outgoing = runtime.open(`/slow?gate=${gate}`);
  await runtime.printed(`waiting ${gate}`);
  return outgoing;
}

describe('slots', () => {
  test('a call past the last one is refused before it runs, on a connection that stays usable', async () => {
    const runtime = await start({ slots: 2 });
    const running = [await occupy(runtime, 'a'), await occupy(runtime, 'b')];
    expect(outcome(await runtime.call('/slow?gate=refused', { body: 'x'.repeat(100_000) }))).toBe('busy');
    await eventually(async () =>
      expect(await runtime.call('/', { body: 'x' })).toMatchObject({ status: 503, reused: true }),
    );
    const reply = replyTo(running[0]);
    runtime.openGate('a');
    await reply;
    expect(outcome(await runtime.call())).toBe(200);
    expect(runtime.output.stdout).not.toContain('refused');
  });

  test('the answer to Expect comes before the body', async () => {
    const runtime = await start();
    const [admitted, refused] = [runtime.wire(), runtime.wire()];
    const head = 'POST / HTTP/1.1\r\nhost: a\r\nexpect: 100-continue\r\ncontent-length: 1\r\n\r\n';
    admitted.write(head);
    await eventually(() => expect(admitted.text).toMatch(/^HTTP\/1.1 100 /));
    refused.write(head);
    await eventually(() => expect(refused.text).toMatch(/^HTTP\/1.1 503 .*x-isomer-refused: busy/s));
    admitted.write('a');
    await eventually(() => expect(admitted.text).toMatch(/ok$/));
  });

  test('a receipt is given for a call that gets one, and for no other', async () => {
    const runtime = await start();
    const [admitted, refused] = [runtime.wire(), runtime.wire()];
    const head = 'POST / HTTP/1.1\r\nhost: a\r\nx-isomer-receipt: 1\r\ncontent-length: 1\r\n\r\n';
    admitted.write(head);
    await eventually(() => expect(admitted.text).toMatch(/^HTTP\/1.1 100 /));
    refused.write(`${head}a`);
    await eventually(() => expect(refused.text).toMatch(/^HTTP\/1.1 503 /));
    admitted.write('a');
    await eventually(() => expect(admitted.text).toMatch(/ok$/));
  });

  test('one is free as soon as the caller has the whole answer', async () => {
    const runtime = await start();
    for (let turn = 0; turn < 300; turn++) expect(outcome(await runtime.call())).toBe(200);
    for (const [path, method] of [['/after'], ['/sized'], ['/head', 'HEAD'], ['/background?gate=never']]) {
      expect((await runtime.call(path, { method, agent: false })).status).toBeLessThan(300);
      expect(outcome(await runtime.call())).toBe(200);
    }
  });

  test('after a hang-up, one stays taken until the handler settles', async () => {
    const runtime = await start();
    (await occupy(runtime, 'a')).destroy();
    await sleep(50);
    expect(outcome(await runtime.call())).toBe('busy');
    runtime.openGate('a');
    await becomes(runtime, 200);
  });

  test.each(['has left', 'waits'])('the timeout frees one whose caller %s', async (caller) => {
    const runtime = await start({ timeoutSeconds: 0.2, streaming: caller === 'has left' });
    const outgoing = await occupy(runtime, 'a');
    if (caller === 'has left') outgoing.destroy();
    await becomes(runtime, 200);
  });

  test.each([false, true])(
    'a stream holds one past the timeout, until its caller leaves (callback: %s)',
    async (callback) => {
      const runtime = await start({ timeoutSeconds: 0.01, streaming: true }, { callback });
      const outgoing = runtime.open('/events');
      await once(outgoing, 'response');
      await sleep(50);
      expect(outcome(await runtime.call('/after'))).toBe('busy');
      outgoing.destroy();
      await eventually(async () => expect(outcome(await runtime.call('/after'))).toBe(200));
    },
  );

  test('a caller that leaves during its upload, or sends a bad body, frees its own', async () => {
    const runtime = await start();
    const wire = runtime.wire();
    wire.write('POST / HTTP/1.1\r\nhost: a\r\nexpect: 100-continue\r\ncontent-length: 9\r\n\r\n');
    await once(wire, 'data');
    wire.destroy();
    await becomes(runtime, 200);
    expect(outcome(await runtime.call('/', { body: '{', headers: { 'content-type': 'application/json' } }))).toBe(400);
    expect(outcome(await runtime.call())).toBe(200);
  });

  test("onceOnly serves one call, and another function's call is not it", async () => {
    const runtime = await start({ onceOnly: true });
    const callFor = async (uid) => outcome(await runtime.call('/', { headers: { 'x-fission-function-uid': uid } }));
    expect([await callFor('other'), await callFor('uid-1'), await callFor('uid-1')]).toEqual(['gone', 200, 'gone']);
  });

  test("there is no limit after Fission's own specialization", async () => {
    const runtime = await serveAll(handlers);
    for (const gate of 'abc') await occupy(runtime, gate);
    expect(outcome(await runtime.call())).toBe(200);
  });
});

describe('SIGTERM', () => {
  test('ends an idle runtime, with connections open', async () => {
    const runtime = await start();
    await runtime.call();
    runtime.child.kill();
    expect(await runtime.exited).toBe(0);
  });

  test('refuses new calls, and lets calls, handlers and waitUntil work finish', async () => {
    const runtime = await start({ slots: 5 });
    await runtime.call('/background?gate=work', withId(1));
    await runtime.call('/after');
    const reply = replyTo(await occupy(runtime, 'call'));
    runtime.child.kill();
    await becomes(runtime, 'gone');
    runtime.openGate('call');
    expect((await reply).text).toBe('slow');
    runtime.openGate('work');
    await runtime.printed(tagged(1, 'worked'));
    runtime.openGate('after');
    expect(await runtime.exited).toBe(0);
    expect(runtime.lines()).toContain('finished');
  });

  test('waits for waitUntil work alone, and for what that adds', async () => {
    const runtime = await start();
    await runtime.call('/background?gate=work');
    runtime.child.kill();
    await becomes(runtime, 'gone');
    runtime.openGate('work');
    expect(await runtime.exited).toBe(0);
    expect(runtime.lines()).toContain('worked');
  });

  test('waits no longer than the timeout', async () => {
    const runtime = await start({ timeoutSeconds: 0.3 });
    await runtime.call('/background?gate=never', withId(1));
    await occupy(runtime, 'a');
    runtime.child.kill();
    expect(await runtime.exited).toBe(0);
    expect(runtime.output.stderr).toContain(
      tagged(1, "waitUntil work is still running at the function's 0.3 s timeout"),
    );
  });
});
