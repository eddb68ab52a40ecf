import { namespaces } from '@isomer/api';
import { QUARANTINE_PATH, RECONCILIATION_PATH } from '@isomer/protocol/gateway-logs';
import { eventually } from '@isomer/service/testing';
import * as fc from 'fast-check';
import { DAY_MS } from '../src/calendar.ts';
import { countQuarantined } from '../src/gateway/index.ts';
import { reconcile } from '../src/gateway/reconcile.ts';
import { insertRows } from '../src/store/insert-rows.ts';
import { BODY_FORMS, customEntry, defaultEntry, SECRET } from './gateway-entries.ts';
import { counts, ISOMER } from './gateway-rig.ts';
import { callAt, groupOf } from './records.ts';

/** The tests that depend on the gateway's SQL, which each database must pass. */
export function gatewayStorageTests({ open, client, addFunction, next }) {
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

    test('bodies that arrive together each get their own counts, and share a block', async () => {
      const { post, call, bill, rowsOf } = await open();
      const first = call({ upMs: 1 });
      const entries = Array.from({ length: 250 }, (_, size) => {
        const entry = defaultEntry(first);
        return { ...entry, response: { ...entry.response, size } };
      });
      const answers = await Promise.all([post(...entries), post(entries[0], { status: 200 }), post(...entries)]);
      expect(answers.map(({ accepted, repeated }) => accepted + repeated)).toEqual([250, 1, 250]);
      expect(answers.map(({ quarantined }) => quarantined)).toEqual([0, 1, 0]);
      expect(answers.reduce((sum, { accepted }) => sum + accepted, 0)).toBe(250);
      expect(await bill()).toEqual({ 'shop/pay': [250, 250 * 128] });
      expect(await rowsOf('billing_blocks')).toHaveLength(1);
    });

    test('rows that are inserted as arrays keep their text', async () => {
      const { database } = await open();
      const text = fc.oneof(fc.constantFrom('', 'null', 'NULL', '{a,b}', ' é ', '"', '\\', '\n'), fc.string());
      await fc.assert(
        fc.asyncProperty(fc.array(fc.tuple(text, fc.option(text), fc.maxSafeNat())), async (values) => {
          const rows = values.map(([message, entry, at], index) => {
            return {
              id: `x${100 + index}`,
              received_at: at,
              reason: 'invalid' as const,
              message,
              namespace: '',
              entry,
            };
          });
          const stored = await database.write(async (transaction) => {
            await transaction.deleteFrom('billing_quarantine').execute();
            await insertRows(transaction, 'billing_quarantine', rows);
            return transaction.selectFrom('billing_quarantine').selectAll().orderBy('id').execute();
          });
          expect(stored).toEqual(rows);
        }),
        { numRuns: 25 },
      );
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
      const body = [broken, BODY_FORMS.lines(entries), `Authorization: ${SECRET}`, `Authorization: ${SECRET}`].join(
        '\n',
      );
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
}
