import { functions } from '@isomer/api';
import { QUARANTINE_PATH } from '@isomer/protocol/gateway-logs';
import { serve } from '@isomer/service';
import { eventually } from '@isomer/service/testing';
import { BODY_FORMS, customEntry, defaultEntry } from './gateway-entries.ts';
import { counts, ISOMER, limit, startGatewayRig } from './gateway-rig.ts';
import { gatewayStorageTests } from './gateway-storage.ts';

const rig = await startGatewayRig(() => ':memory:');
const { open, client, addFunction, cleanups } = rig;

describe('the door', () => {
  test('takes the token and the old one, and refuses others without reading the body', async () => {
    const { send } = await open({ INGEST_TOKEN_OLD: 'old' });
    expect((await send('', { authorization: 'bearer old' })).status).toBe(200);
    expect(await (await send('')).json()).toEqual(counts());
    for (const authorization of ['', 'token', 'Bearer tokens', 'Bearer ']) {
      expect((await send(new ReadableStream(), { authorization })).status).toBe(401);
    }
  });

  test('is shut without a token, and until the Functions are known', async () => {
    const { send, part } = await open({ INGEST_TOKEN: '' });
    expect((await (await send('', {})).json()).error).toContain('Set INGEST_TOKEN');
    expect(await part.problems()).toEqual([expect.stringContaining('Set INGEST_TOKEN')]);
    expect((await (await open({}, { isStarted: false })).send('')).status).toBe(503);
  });

  test('bounds bytes, entries and bodies, and takes nothing of what it refuses', async () => {
    const gateway = await open({ INGEST_MAX_BODY_BYTES: '2000', INGEST_MAX_ENTRIES: '2', INGEST_MAX_BODIES: '1' });
    const { app, send, call, bill, part } = gateway;
    const listener = await serve(app, { host: '127.0.0.1', port: 0 });
    cleanups.push(() => listener.close(0));
    const body = ReadableStream.from([Buffer.from(' '.repeat(3000))]);
    const init = { method: 'POST', body, duplex: 'half', headers: { authorization: 'Bearer token' } };
    expect((await fetch(`${listener.url}/ingest`, init)).status).toBe(413);
    expect((await send(BODY_FORMS.lines([call(), call(), call()].map(customEntry)))).status).toBe(413);
    expect(await part.problems()).toEqual([expect.stringContaining('too large')]);
    expect((await (await send(Buffer.from('\uFEFF{}', 'utf16le'))).json()).error).toContain('UTF-8');

    const { promise, resolve: start } = Promise.withResolvers();
    const slow = send(new ReadableStream({ start }));
    const stream = await promise;
    stream.enqueue(Buffer.from(BODY_FORMS.lines([customEntry(call())])));
    expect((await send('')).status).toBe(429);
    stream.error(new Error('reset'));
    expect((await slow).status).toBe(400);
    expect((await send('')).status).toBe(200);
    expect(await bill()).toEqual({});
  });

  test('answers 503 if the commit fails, and the retry is billed', async () => {
    const { send, post, writer, call, bill } = await open();
    const entry = defaultEntry(call({ upMs: 10 }));
    writer.write = () => Promise.reject(new Error('disk full'));
    expect((await send(JSON.stringify(entry))).status).toBe(503);
    delete writer.write;
    expect(await post(entry)).toEqual(counts({ accepted: 1 }));
    expect(await bill()).toEqual({ 'shop/pay': [1, 1280] });
  });
});

describe('who pays', () => {
  const F = '/fission-function';
  async function check(variables, cases) {
    const { post, call, bill, waiting, request } = await open(variables);
    const outcomes = [];
    for (const [fields] of cases) {
      const before = await bill();
      await post({ ...customEntry(call({ upMs: 1 })), ...(typeof fields === 'string' ? { path: fields } : fields) });
      const [name, sums] = Object.entries(await bill()).find(([key, [calls]]) => calls !== before[key]?.[0]) ?? [];
      const billed = name && `${name} ${sums[1] - (before[name]?.[1] ?? 0)}`;
      outcomes.push([fields, billed ?? (await waiting())[0]?.reason ?? 'ignored']);
      await request('DELETE', `${QUARANTINE_PATH}?all=true`);
    }
    expect(outcomes).toEqual(cases);
  }

  test("behind Fission's router", () =>
    check({}, [
      [`${F}/shop/pay`, 'shop/pay 128'],
      ['/v1/shop/pay/', 'shop/pay 128'],
      [`${F}/hello/shop/pay`, 'default/hello 256'],
      [`${F}/blog/feed`, 'blog/feed 1024'],
      [`${F}/blog/tiny`, 'blog/tiny 1024'],
      [`${F}/blog/other`, 'default/blog 256'],
      [`${F}/shop/pay:live/x`, 'shop/pay 128'],
      [`${F}/default/hello:v2`, 'default/hello 256'],
      [`${F}/shop/pay?x=/../../blog/feed`, 'shop/pay 128'],
      [`${F}/shop/pay/a/../b`, 'shop/pay 128'],
      [{ path: undefined, raw_path: `${F}/shop%2Fp%61y?a` }, 'shop/pay 128'],
      [{ component: 'executor', status: 429, call_id: undefined }, 'shop/pay 128'],
      [{ status: 404 }, 'shop/pay 128'],
      [`${F}/default/hello`, 'unknown_function'],
      [`${F}/shop%2Fpay`, 'unknown_function'],
      [`${F}/Shop/pay`, 'unknown_function'],
      [`${F}/hello/../shop/pay`, 'ambiguous_path'],
      [{ raw_path: `${F}/hello/%2e%2e/shop/pay` }, 'ambiguous_path'],
      [{ raw_path: `/trigger/..${F}/shop/pay` }, 'ambiguous_path'],
      [{ path: `${F}/shop/pay?`, status: 404 }, 'ambiguous_path'],
      [`${F}/blog/feed?`, 'ambiguous_path'],
      [{ path: `${F}/blog/feed?a`, request: { querystring: { a: true } } }, 'blog/feed 1024'],
      [{ path: `${F}/shop/nope`, status: 404 }, 'ignored'],
      [{ up_s: undefined, up_status: undefined, status: 429 }, 'ignored'],
      ['/shop/pay', 'ignored'],
    ]));

  test("behind Isomer's", () =>
    check(ISOMER, [
      [`${F}/blog/tiny`, 'blog/tiny 16'],
      [`${F}/bank/loan`, 'bank/loan 64'],
      [`${F}/bank/other`, 'unknown_function'],
      [{ host: 'Bank.example.test:443' }, 'unknown_function'],
      [{ component: 'executor', status: 429 }, 'ignored'],
      [{ call_id: undefined, status: 401 }, 'ignored'],
      [{ component: 'timeout', status: 504 }, 'shop/pay 128'],
      [{ call_id: undefined, router_answered: undefined, status: 499 }, 'shop/pay 128'],
    ]));

  test("a function that crowds the router's call id out of the log is still billed", async () => {
    const { post, call } = await open(ISOMER);
    expect(await post(defaultEntry(call({ callId: undefined })))).toEqual(counts({ ignored: 1 }));
    const headers = { 'x-padding': Array(95).fill('x') };
    expect(await post(defaultEntry(call({ callId: undefined, headers })))).toEqual(counts({ accepted: 1 }));
  });

  test('lowering the limit or deleting the function does not change what earlier calls cost', async () => {
    const brief = { namespace: 'shop', name: 'brief' };
    await addFunction('shop', 'brief', '512Mi');
    const { post, call, clock, bill } = await open();
    const early = call({ ...brief, upMs: 1 });
    await clock.advance(1000);
    await client.patch(functions, brief, { spec: limit('32Mi') });
    await client.delete(functions, brief);
    await addFunction('shop', 'marker');
    await eventually(async () => expect((await post(defaultEntry(call({ name: 'marker' })))).accepted).toBe(1));
    const late = call({ ...brief, upMs: 1 });
    await clock.advance(120_000);
    expect(await post(...[early, late, call(brief)].map(defaultEntry))).toEqual(
      counts({ accepted: 2, quarantined: 1 }),
    );
    expect((await bill())['shop/brief']).toEqual([2, 512 + 32]);
  });
});

test('a format whose upstream time is not recognised is reported', async () => {
  const { post, call, part } = await open();
  const entry = { ...customEntry(call({ upMs: undefined })), took: 0.1 };
  expect(await post(...Array(100).fill(entry))).toEqual(counts({ ignored: 100 }));
  expect(await part.problems()).toEqual([expect.stringContaining('INGEST_FIELDS')]);
  await post(customEntry(call()));
  expect(await part.problems()).toEqual([]);
});

gatewayStorageTests(rig);
