import { once } from 'node:events';
import { splitCallTag } from '@isomer/protocol/log-line';
import { eventually } from '@isomer/service/testing';
import { expect, test } from '@jest/globals';
import { callId, serveAll, tagged, withId } from './harness.ts';

const handlers = {
  everywhere: `async ({ request, response, waitUntil }) => {
    const say = (where) => () => console.log(where, request.query.n);
    console.error('one %s\\ntwo %s', request.query.n, request.query.n);
    process.stdout.write(Buffer.from('é').subarray(0, 1));
    await sleep(5);
    await new Promise((resolve) => process.stdout.write('a920', 'hex', resolve));
    process.stdout.write(request.query.n + '\\n');
    setTimeout(say('timer'), 20);
    request.on('end', say('request')).resume();
    response.on('close', say('response'));
    request.socket.once('close', say('socket'));
    waitUntil(sleep(10).then(say('waitUntil')));
    process.stdout.write('unfinished ' + request.query.n);
    process.stdout.write('\\n');
    process.stderr.write('last ' + request.query.n);
    return { status: 200 };
  }`,
  hangUp: `({ request, response }) => {
    request.on('close', () => console.log('request closed'));
    response.on('close', () => { throw new Error('in a listener') }).write('a');
  }`,
  slow: `async () => { Promise.reject(new Error('dangling')); await gate('slow'); return { status: 200 } }`,
  late: `({ waitUntil }) => {
    setTimeout(() => { throw new Error('late') }, 10);
    fs.readFile('none', (error) => { throw error });
    waitUntil(Promise.reject(new Error('background')));
    setTimeout(() => process.stdout.write('no newline'), 20);
    return { status: 200 };
  }`,
  die: `({ request }) => {
    for (let n = 0; n < 5000; n++) console.log('x'.repeat(200));
    process.on('exit', () => process.stdout.write('goodbye'));
    process.stdout.write('unfinished');
    if (request.query.kill) process.kill(process.pid, 'SIGKILL');
    process.exit(3);
  }`,
  print: `() => { console.log('printed'); return { status: 200 } }`,
};

test('every line of concurrent calls has the tag of its own call', async () => {
  const runtime = await serveAll(handlers);
  const calls = [1, 2, 3, 4, 5];
  await Promise.all(calls.map((n) => runtime.call(`/everywhere?n=${n}`, { ...withId(n), body: 'a', agent: false })));
  const places = ['one', 'two', 'é', 'timer', 'request', 'response', 'socket', 'waitUntil', 'unfinished', 'last'];
  const expected = calls.flatMap((n) => places.map((place) => tagged(n, `${place} ${n}`)));
  await eventually(() => expect(runtime.lines().slice(1).filter(Boolean).sort()).toEqual(expected.sort()));
});

test('so have the listeners that hear of a hang-up', async () => {
  const runtime = await serveAll(handlers);
  const outgoing = runtime.open('/hangUp', withId(1));
  await once(outgoing, 'response');
  outgoing.destroy();
  await runtime.printed(tagged(1, 'request closed'));
  await runtime.printed(tagged(1, 'Uncaught exception: Error: in a listener'));
});

test('stray errors are logged with their call, and harm no other', async () => {
  const runtime = await serveAll(handlers);
  const slow = runtime.call('/slow', withId(1));
  await runtime.printed(tagged(1, 'Unhandled rejection: Error: dangling'));
  await runtime.call('/late', withId(2));
  await runtime.printed(tagged(2, 'Uncaught exception: Error: late'));
  await runtime.printed(tagged(2, 'Uncaught exception: [Error: ENOENT'));
  await runtime.printed(tagged(2, 'The promise given to waitUntil was rejected: Error: background'));
  await runtime.printed(tagged(2, 'no newline\n'));
  runtime.openGate('slow');
  expect((await slow).status).toBe(200);
});

test.each([
  ['/die', 3, ['unfinished', 'goodbye']],
  ['/die?kill=1', 'SIGKILL', []],
])('no line is lost at %s, though the pipe is full', async (path, exit, last) => {
  const runtime = await serveAll(handlers);
  runtime.open(path, withId(1));
  expect(await runtime.exited).toBe(exit);
  const expected = [...Array(5000).fill('x'.repeat(200)), ...last].map((text) => tagged(1, text));
  expect(runtime.lines().slice(1).filter(Boolean)).toEqual(expected);
});

test("a call without a proper id has no tag, not even the connection's last", async () => {
  const runtime = await serveAll(handlers);
  for (const id of [callId(1), '', `${callId(2)}] [forged`])
    await runtime.call('/print', { headers: { 'x-isomer-call-id': id } });
  await eventually(() => expect(runtime.lines().slice(1, 4)).toEqual([tagged(1, 'printed'), 'printed', 'printed']));
});

test("a line names its call's trace and request, where the caller gave them", async () => {
  const runtime = await serveAll(handlers);
  const traceId = 'ab'.repeat(16);
  const sent = [
    { traceparent: `00-${traceId}-${'cd'.repeat(8)}-01`, 'x-fission-request-id': 'order]7' },
    { traceparent: 'nonsense', 'x-fission-request-id': callId(1) },
    { 'x-fission-request-id': 'two] words' },
  ];
  for (const headers of sent) await runtime.call('/print', withId(1, headers));
  const plain = { callId: callId(1), text: 'printed' };
  await eventually(() =>
    expect(runtime.lines().slice(1, 4).map(splitCallTag)).toEqual([
      { ...plain, traceId, requestId: 'order]7' },
      plain,
      plain,
    ]),
  );
});

test('calls are served when nobody reads the output any more', async () => {
  const runtime = await serveAll(handlers);
  runtime.child.stdout.destroy();
  for (let turn = 0; turn < 3; turn++) expect((await runtime.call('/print')).status).toBe(200);
});
