import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { environments, functions, namespaces, tenants } from '@isomer/api';
import { createClient } from '@isomer/controller';
import { startEmbeddedApi } from '@isomer/embedded-api';
import { QUARANTINE_PATH, RECONCILIATION_PATH } from '@isomer/protocol/gateway-logs';
import { parseSettings, serve, silentLogger } from '@isomer/service';
import { eventually, ManualClock } from '@isomer/service/testing';
import * as fc from 'fast-check';
import { createApp } from '../src/api/app.ts';
import { createGate } from '../src/api/http.ts';
import { DAY_MS } from '../src/calendar.ts';
import { countQuarantined, createGateway, gatewaySettings } from '../src/gateway/index.ts';
import { reconcile } from '../src/gateway/reconcile.ts';
import { EXACT } from '../src/usage/rounding.ts';
import { readUsage } from '../src/usage/totals.ts';
import { UsageWriter } from '../src/usage/usage-writer.ts';
import { openContext } from './database.ts';
import { BODY_FORMS, createCalls, customEntry, defaultEntry, SECRET } from './gateway-entries.ts';
import { callAt, groupOf } from './records.ts';

const directory = mkdtempSync(join(tmpdir(), 'isomer-gateway-'));
const api = await startEmbeddedApi({ directory, log: silentLogger });
const client = createClient({ server: api.url, ca: api.ca, token: api.token });
const next = createCalls();
const ISOMER = { INGEST_ROUTER: 'isomer', FISSION_TENANCY_MODE: 'dynamic' };
const counts = (given) => ({ accepted: 0, repeated: 0, ignored: 0, quarantined: 0, ...given });
const limit = (memory) => (memory ? { resources: { limits: { memory } } } : {});
const cleanups = [];

function addFunction(namespace, name, memory, environment = 'node') {
  const InvokeStrategy = { StrategyType: 'execution', ExecutionStrategy: { ExecutorType: 'poolmgr' } };
  const uses = { environment: { name: environment, namespace }, package: { packageref: { name: 'code', namespace } } };
  return client.create(functions, {
    metadata: { name, namespace },
    spec: { ...uses, InvokeStrategy, ...limit(memory) },
  });
}

beforeAll(async () => {
  for (const name of ['shop', 'blog', 'bank']) await client.create(namespaces, { metadata: { name } });
  const spec = { version: 3, runtime: { image: 'node-env' }, ...limit('1Gi') };
  await client.create(environments, { metadata: { name: 'large', namespace: 'blog' }, spec });
  const bank = { namespace: 'bank', hosts: ['bank.example.test'], quotas: { memoryPerFunction: '64Mi' } };
  await client.create(tenants, { metadata: { name: 'bank' }, spec: bank });
  const admitted = { type: 'Admitted', status: 'True', reason: 'Admitted', message: '' };
  const conditions = [{ ...admitted, lastTransitionTime: '2026-01-01T00:00:00Z' }];
  await client.patchStatus(tenants, { name: 'bank' }, { status: { conditions } });
  await addFunction('shop', 'pay', '128Mi');
  await addFunction('blog', 'feed', undefined, 'large');
  await addFunction('blog', 'tiny', '16Mi', 'large');
  await addFunction('bank', 'loan');
  for (const name of ['hello', 'blog', 'bank']) await addFunction('default', name);
});
afterEach(async () => {
  for (const cleanup of cleanups.splice(0).reverse()) await cleanup();
});
afterAll(async () => {
  await client.close();
  await api.close();
  rmSync(directory, { recursive: true });
});

async function open(variables = {}, { isBilling = true, isStarted = true, retentionMs = DAY_MS, context } = {}) {
  const own = openContext({ clock: new ManualClock(Date.now() + 60_000) });
  const { database, clock, calendar } = context ?? own;
  const settings = parseSettings(gatewaySettings, { INGEST_TOKEN: 'token\n', ...variables });
  const writer = new UsageWriter(calendar, () => EXACT);
  const gate = createGate(async (token) => (token === 'operator' ? 'allowed' : 'forbidden'));
  const part = createGateway({ ...own, database, clock, client, gate, settings, writer, isBilling, retentionMs });
  const app = createApp([part], own);
  const running = new AbortController();
  cleanups.push(
    () => own.database.close(),
    () => running.abort(),
  );
  if (isStarted) await part.start(running.signal);
  const send = (body, headers = { authorization: 'Bearer token' }) =>
    app.request('/ingest', { method: 'POST', body, headers, duplex: 'half' });
  const request = (method, path, body, token = 'operator') =>
    app.request(path, { method, body: body && JSON.stringify(body), headers: { 'x-isomer-token': token } });
  const ask = async (...given) => (await request(...given)).json();
  const usage = () => database.read((db) => readUsage(db, { from: '2000-01-01', to: '2100-01-01' }));
  const rowsOf = (table) => database.read((db) => db.selectFrom(table).selectAll().execute());
  return {
    ...{ database, clock, calendar, registry: own.registry, part, app, writer, send, request, ask, rowsOf },
    call: (fields) => next(clock.now(), fields),
    post: async (...entries) => (await send(BODY_FORMS.array(entries))).json(),
    waiting: async () => (await ask('GET', QUARANTINE_PATH)).entries,
    replay: (id, body) => ask('POST', `${QUARANTINE_PATH}/${id}/replay`, body),
    runChores: () => Promise.all(part.chores.map(({ run }) => run(running.signal))),
    /** Calls and MB·ms, by function. */
    async bill() {
      const sums = {};
      for (const row of await usage()) {
        const [calls, mbMs] = sums[`${row.namespace}/${row.function}`] ?? [0, 0];
        sums[`${row.namespace}/${row.function}`] = [calls + Number(row.calls), mbMs + Number(row.mbMs)];
      }
      return sums;
    },
  };
}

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

describe('repeats', () => {
  test('batches that are repeated, regrouped and reordered bill each call once', async () => {
    const { send, clock, bill } = await open();
    const model = [0, 0];
    const calls = fc.array(fc.tuple(fc.nat(3000), fc.constantFrom(defaultEntry, customEntry)), { minLength: 1 });
    const batches = fc.array(fc.tuple(fc.uniqueArray(fc.nat(11)), fc.constantFrom(...Object.values(BODY_FORMS))));
    await fc.assert(
      fc.asyncProperty(calls, batches, async (specs, deliveries) => {
        const made = specs.map(([ago, format]) => ({ format, call: next(clock.now() - ago), isSent: false }));
        for (const [indexes, form] of deliveries) {
          const batch = indexes.flatMap((index) => made[index] ?? []);
          const fresh = batch.filter(({ isSent }) => !isSent);
          const answer = await send(form(batch.map(({ format, call }) => format(call))));
          expect(await answer.json()).toEqual(
            counts({ accepted: fresh.length, repeated: batch.length - fresh.length }),
          );
          for (const one of fresh) {
            one.isSent = true;
            model[0]++;
            model[1] += 128 * one.call.upMs;
          }
        }
      }),
      { numRuns: 15 },
    );
    expect(await bill()).toEqual({ 'shop/pay': model });
  });

  test('two loggers count once, even a moment apart', async () => {
    const { post, call, clock } = await open();
    const first = call({ at: clock.now() - (clock.now() % 1000) - 3, upMs: 0 });
    const twins = [customEntry(first), customEntry({ ...first, at: first.at + 1 })];
    expect(await post(...twins)).toEqual(counts({ accepted: 1, repeated: 1 }));
    expect(await post(twins[1])).toEqual(counts({ repeated: 1 }));
    const entry = defaultEntry(call());
    expect(await post(entry)).toEqual(counts({ accepted: 1 }));
    expect(await post({ ...entry, latency: entry.latency + 1 })).toEqual(counts({ repeated: 1 }));
  });

  test('ids that a caller or a function chose merge nothing', async () => {
    const { post, call } = await open();
    const same = call();
    const identical = [same, same, same].map(defaultEntry);
    expect(await post(...identical)).toEqual(counts({ accepted: 3 }));
    expect(await post(...identical)).toEqual(counts({ repeated: 3 }));
    expect(await post(defaultEntry({ ...same, at: same.at + 1 }))).toEqual(counts({ accepted: 1 }));
    const labelled = [1, 2].map((upMs) => customEntry({ ...same, upMs, id: 'chosen-by-caller' }));
    expect(await post(...labelled)).toEqual(counts({ accepted: 2 }));
    expect(await (await open(ISOMER)).post(...identical)).toEqual(counts({ accepted: 1, repeated: 2 }));
  });

  test('an entry whose key has been deleted stays out, even if the retention is raised', async () => {
    const gateway = await open({}, { retentionMs: 5000 });
    const entry = defaultEntry(gateway.call({ upMs: 1 }));
    await gateway.post(entry);
    await gateway.clock.advance(5001);
    await gateway.runChores();
    expect(await gateway.rowsOf('billing_gateway_entries')).toEqual([]);
    const raised = await open({}, { context: gateway });
    expect(await raised.post(entry)).toEqual(counts({ quarantined: 1 }));
    expect(await raised.replay((await raised.waiting())[0].id)).toMatchObject({ reason: 'too_old' });
    expect(await raised.bill()).toEqual({ 'shop/pay': [1, 128] });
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

describe('the quarantine', () => {
  test('takes bad entries once, beside good ones, and keeps no credential', async () => {
    const { send, call, clock, database, waiting, rowsOf, part, registry } = await open();
    const entries = [
      call({ path: `/fission-function/shop/pay/\0\ud800${SECRET}` }),
      call({ upMs: undefined, status: 429 }),
      call({ at: clock.now() - 2 * DAY_MS, namespace: 'default', path: `/fission-function/hello/${SECRET}` }),
      call({ at: clock.now() + DAY_MS, host: SECRET }),
      call({ path: `/fission-function/gone/${SECRET}` }),
      call({ path: `/fission-function/shop/\0${SECRET}` }),
      call({ path: `/fission-function/hello/${SECRET}/../../shop/pay` }),
      call({ upMs: SECRET, id: SECRET, callId: SECRET }),
    ].map(defaultEntry);
    const broken = JSON.stringify(entries[0]).slice(0, -30);
    const body = [broken, BODY_FORMS.lines(entries), `Authorization: ${SECRET}`, `Authorization: ${SECRET}`].join('\n');
    expect(await (await send(body)).json()).toEqual(counts({ accepted: 1, ignored: 1, quarantined: 9 }));
    expect(await (await send(body)).json()).toEqual(counts({ repeated: 1, ignored: 1, quarantined: 9 }));
    expect(await database.read(countQuarantined)).toBe(9);
    expect(await part.problems()).toEqual([]);
    expect((await waiting()).filter(({ reason, entry }) => reason === 'unreadable' && entry.path)).toMatchObject([
      { entry: { path: '/fission-function/shop/pay', start: clock.now() } },
    ]);
    const tables = ['billing_quarantine', 'billing_gateway_entries', 'billing_blocks'];
    expect(JSON.stringify(await Promise.all(tables.map(rowsOf)))).not.toContain(SECRET);
    expect(await registry.metrics()).toContain('isomer_billing_gateway_ignored_total{reason="no_upstream"} 2');
  });

  test('has room for each reason, pages, discards for good, and is for operators', async () => {
    const { post, call, ask, request, part } = await open({ INGEST_QUARANTINE_SIZE: '2' });
    const flood = (status) => [1, 2, 3].map(() => defaultEntry(call({ name: 'nope', status })));
    expect(await post(...flood(404), ...flood(401), {})).toEqual(counts({ ignored: 3, quarantined: 3, dropped: 1 }));
    expect(await part.problems()).toEqual([expect.stringContaining('full (unknown_function)')]);
    const first = await ask('GET', `${QUARANTINE_PATH}?limit=2`);
    const second = await ask('GET', `${QUARANTINE_PATH}?limit=2&cursor=${first.next}`);
    expect(new Set([...first.entries, ...second.entries].map(({ id }) => id)).size).toBe(3);
    expect([second.next, second.counts]).toEqual([undefined, { invalid: 1, unknown_function: 2 }]);
    const [invalid] = (await ask('GET', `${QUARANTINE_PATH}?reason=invalid`)).entries;
    const path = `${QUARANTINE_PATH}/${invalid.id}`;
    expect(await ask('GET', path)).toEqual(invalid);
    for (const one of [path, QUARANTINE_PATH, RECONCILIATION_PATH]) {
      expect((await request('GET', one, undefined, 'tenant')).status).toBe(403);
    }
    expect((await request('DELETE', QUARANTINE_PATH)).status).toBe(400);
    expect(await ask('DELETE', path)).toEqual({ discarded: 1 });
    expect((await request('GET', path)).status).toBe(404);
    expect(await post({})).toEqual(counts({ repeated: 1 }));
    expect(await ask('DELETE', `${QUARANTINE_PATH}?reason=unknown_function`)).toEqual({ discarded: 2 });
  });

  test('a replay bills once, with a correction or a payer, whatever is sent again', async () => {
    const { post, send, call, waiting, replay, bill, ask } = await open();
    const gone = defaultEntry(call({ name: 'gone', upMs: 2 }));
    await post(gone);
    const [{ id }] = await waiting();
    expect(await replay(id)).toMatchObject({ outcome: 'quarantined', reason: 'unknown_function' });
    const billTo = { namespace: 'shop', function: 'gone' };
    expect(await replay(id, { billTo })).toMatchObject({ code: 'bad_request' });
    expect(await replay(id, { billTo: { ...billTo, memoryMb: 100 } })).toEqual({ outcome: 'accepted' });
    expect(await replay(id)).toMatchObject({ code: 'not_found' });
    expect(await post(gone)).toEqual(counts({ repeated: 1 }));

    const whole = customEntry(call({ upMs: 3 }));
    await send(JSON.stringify(whole).slice(0, -9));
    expect(await ask('POST', `${QUARANTINE_PATH}/replay`)).toEqual(counts({ quarantined: 1 }));
    const [broken] = await waiting();
    expect(await replay(broken.id, { entry: broken.entry })).toEqual({ outcome: 'accepted' });
    expect(await post(whole)).toEqual(counts({ repeated: 1 }));
    expect(await bill()).toEqual({ 'shop/gone': [1, 200], 'shop/pay': [1, 384] });
  });

  test('lets entries go once their function appears', async () => {
    const { post, call, waiting, runChores, bill } = await open();
    const [resent, left] = [1, 2].map(() => defaultEntry(call({ namespace: 'late', name: 'comer', upMs: 1 })));
    expect(await post(resent, left)).toEqual(counts({ quarantined: 2 }));
    await client.create(namespaces, { metadata: { name: 'late' } });
    await addFunction('late', 'comer');
    await eventually(async () => expect((await post(resent)).accepted).toBe(1));
    expect(await waiting()).toHaveLength(1);
    await runChores();
    expect([await waiting(), await bill()]).toEqual([[], { 'late/comer': [2, 512] }]);
  });
});

test('a purge erases a namespace, and its late entries stay out', async () => {
  const { post, call, database, part, clock, rowsOf } = await open();
  const entries = [call(), call({ name: 'nope' }), call({ namespace: 'blog', name: 'feed' })].map(defaultEntry);
  await post(...entries);
  await clock.advance(1);
  await database.write(async (transaction) => {
    await part.onPurge(transaction, 'shop');
    await transaction.insertInto('billing_purges').values({ namespace: 'shop', at: clock.now() }).execute();
  });
  expect(await post(...entries)).toEqual(counts({ repeated: 1, ignored: 2 }));
  expect(await rowsOf('billing_quarantine')).toEqual([]);
  expect(await rowsOf('billing_gateway_entries')).toMatchObject([{ namespace: 'blog' }]);
});

test('a format whose upstream time is not recognised is reported', async () => {
  const { post, call, part } = await open();
  const entry = { ...customEntry(call({ upMs: undefined })), took: 0.1 };
  expect(await post(...Array(100).fill(entry))).toEqual(counts({ ignored: 100 }));
  expect(await part.problems()).toEqual([expect.stringContaining('INGEST_FIELDS')]);
  await post(customEntry(call()));
  expect(await part.problems()).toEqual([]);
});

test('beside the router, entries bill nothing and show what only one side saw', async () => {
  const { post, call, clock, database, writer, bill, ask } = await open({}, { isBilling: false });
  const at = clock.now() - 1_800_000;
  const [both, long, triggered, lost] = [{}, {}, { path: `/hook/${SECRET}` }, {}].map((one) => call({ ...one, at }));
  const unlogged = Array.from({ length: 30 }, (_, index) => callAt(at + 20_000 + index));
  const twice = [long, triggered].map(({ callId }) => callAt(at, { id: callId, isRunning: true }));
  const calls = [
    groupOf([callAt(at, { id: both.callId }), ...twice, callAt(at, { isBilled: false }), callAt(clock.now())]),
    groupOf([...twice, unlogged[0]].map((record) => ({ ...record, earlierMs: 30 }))),
    ...unlogged.map((record) => groupOf([record], { function: 'quiet' })),
    groupOf([callAt(at)], { trigger: 'timer' }),
  ];
  await database.write((transaction) => writer.write(transaction, { calls, areCallsBilled: false }));
  const idless = { ...customEntry(call({ at: at + 1 })), call_id: undefined, router_answered: undefined };
  const refused = call({ at, status: 429, headers: { 'x-fission-component': 'router' } });
  const entries = [...[both, long, triggered, lost, refused].map(defaultEntry), customEntry(both), idless];
  expect(await post(...entries)).toEqual(counts({ accepted: 6, ignored: 1 }));
  expect(await bill()).toEqual({});

  const report = await ask('GET', RECONCILIATION_PATH);
  expect(report).toMatchObject({ until: new Date(clock.now() - 300_000).toISOString(), isCutShort: false });
  expect(report.rows).toEqual([
    { namespace: 'shop', function: 'pay', both: 3, routerOnly: 0, gatewayOnly: 2 },
    { namespace: 'shop', function: 'quiet', both: 0, routerOnly: 30, gatewayOnly: 0 },
  ]);
  expect(report.examples.routerOnly.map(({ callId }) => callId)).toEqual(unlogged.slice(0, 20).map(({ id }) => id));
  expect(report.examples.gatewayOnly.map(({ callId }) => callId)).toEqual([lost.callId, undefined]);
  expect((await ask('GET', `${RECONCILIATION_PATH}?namespace=blog`)).rows).toEqual([]);
  expect((await ask('GET', `${RECONCILIATION_PATH}?since=2020-01-01T00:00:00Z`)).code).toBe('bad_request');
  for (const ago of [300_001, 31 * DAY_MS + 50]) {
    const since = new Date(clock.now() - ago).toISOString();
    expect(Date.parse((await ask('GET', `${RECONCILIATION_PATH}?since=${since}`)).until)).toBe(clock.now());
  }

  const cut = await reconcile(database, { since: at, until: at + 60_000 }, { maxRecords: 1 });
  const rest = await reconcile(database, { since: Date.parse(cut.until), until: at + 60_000 });
  expect([cut.isCutShort, cut.totals.both, cut.totals.routerOnly, rest.totals.routerOnly]).toEqual([true, 3, 0, 30]);
});
