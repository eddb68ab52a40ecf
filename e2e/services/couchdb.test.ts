import { copyFile, mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { describeError, systemClock } from '@isomer/service';
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import * as fc from 'fast-check';
import { TIMEOUT_MS } from '../../apps/billing-ingest/src/couchdb/http.ts';
import { RETRY_MS } from '../../apps/billing-ingest/src/couchdb/retries.ts';
import { MAX_WAITING, SETTLE_MS } from '../../apps/billing-ingest/src/couchdb/round.ts';
import { createRetention } from '../../apps/billing-ingest/src/usage/retention.ts';
import { readUsage } from '../../apps/billing-ingest/src/usage/totals.ts';
import { Inventory, readCouchdb } from '../../apps/openwhisk/src/migrate/index.ts';
import { startCouchdb } from './couchdb.ts';
import { DAY, openRig, startProxy } from './couchdb-rig.ts';
import { query, startPostgres } from './postgres.ts';

const idOf = (name, namespace = 'shop', day = DAY) => `usage:${namespace}:${day}:${name}`;
const PAY = idOf('pay');
const started = new AsyncDisposableStack();
let couchdb, postgres;

beforeAll(async () => {
  const starting = [startCouchdb(), startPostgres({ fsync: 'off' })];
  [couchdb, postgres] = await Promise.all(starting.map(async (server) => started.use(await server)));
}, 120_000);
afterAll(() => started.disposeAsync());

const failureOf = (replica) => replica.run().then(() => 'It did not fail.', describeError);

/** A replica whose writes of documents go through `onWrite(forward)`. */
async function intercepted(rig, onWrite) {
  const proxy = await startProxy(couchdb.url, ({ isWrite }, forward) => (isWrite ? onWrite(forward) : forward()));
  return rig.replica({ BILLING_COUCHDB_URL: started.use(proxy).url });
}

/** A replica that lets `meanwhile` happen between its reading and its first write. */
function interrupted(rig, meanwhile) {
  let happened;
  return intercepted(rig, async (forward) => {
    happened ??= meanwhile();
    await happened;
    return forward();
  });
}

async function settle(rig) {
  for (let round = 0; round < 2; round++) {
    await rig.clock.advance(SETTLE_MS);
    await rig.run();
  }
}

test.each(['SQLite', 'PostgreSQL'])('from %s, a document gets a revision only when it changes', async (engine) => {
  await using rig = openRig(couchdb, engine === 'SQLite' ? {} : { dsn: await postgres.createDatabase() });
  await rig.use({ calls: 3, mbMs: Number.MAX_SAFE_INTEGER }, { function: 'pool:node', calls: 0, warmMs: 1 });
  await rig.use({ mbMs: 2 }, { rounding: '', calls: 0, warmMs: 6000, warmMbMs: 1_536_000 });
  const invoice = await rig.invoice(1);
  await rig.run();
  expect(await rig.get(PAY)).toEqual({
    ...{ _id: PAY, _rev: expect.stringMatching(/^1-/), type: 'usage', namespace: 'shop', function: 'pay' },
    ...{ day: DAY, period: '2026-01', since: null, revision: 3 },
    ...{ calls: 4, mbMs: '9007199254740993', gbSeconds: '8796093022.2080009765625' },
    ...{ warmMs: 6000, warmMbMs: '1536000', warmGbSeconds: '1.5' },
  });
  expect(await rig.get('invoice:INV-1')).toMatchObject({ type: 'invoice', ...invoice });
  const revisions = await rig.all('_rev');
  expect(Object.keys(revisions)).toEqual(['invoice:INV-1', PAY, idOf('pool:node')]);

  await rig.use({ calls: -1, mbMs: -100 }, { rounding: '10/0', mbMs: 100 });
  await settle(rig);
  await couchdb.request('DELETE', rig.pathOf('_local/isomer-export'));
  await rig.run();
  expect(await rig.all('_rev')).toEqual(revisions);

  await rig.use({ rounding: '10/0', calls: -1, mbMs: -100 }, { rounding: '100/0', mbMs: 200 });
  await rig.run();
  expect(await rig.all('_rev')).toEqual({ ...revisions, [PAY]: expect.stringMatching(/^2-/) });
  expect(await rig.get(PAY)).toMatchObject({ calls: 4, mbMs: '9007199254741093' });
  expect(await rig.part.problems()).toEqual([]);
});

test('a conflict is merged with what the provider added, and one that does not end is reported', async () => {
  await using rig = openRig(couchdb);
  await rig.use();
  await rig.run();
  await rig.use({}, { function: 'ship' });
  const annotate = async () =>
    rig.put(PAY, JSON.stringify(await rig.get(PAY)).replace('{', '{"crm":9007199254740993,'));
  await (await interrupted(rig, annotate)).run();
  expect(await rig.all()).toEqual({ [PAY]: 2, [idOf('ship')]: 1 });
  expect(await couchdb.request('GET', rig.pathOf(PAY))).toContain('"crm":9007199254740993');

  await rig.use();
  await (await intercepted(rig, (forward) => rig.edit(PAY, {}).then(forward))).run();
  expect(await rig.part.problems()).toEqual([expect.stringContaining(`${PAY} is changed by someone else`)]);
  await rig.clock.advance(RETRY_MS);
  await rig.run();
  expect([(await rig.get(PAY)).calls, await rig.part.problems()]).toEqual([3, []]);
});

test('a slow replica does not overwrite what is newer, and what it writes after a purge goes again', async () => {
  await using rig = openRig(couchdb);
  await rig.use();
  await (await interrupted(rig, () => rig.use().then(rig.run))).run();
  expect(await rig.get(PAY)).toMatchObject({ calls: 2, _rev: expect.stringMatching(/^1-/) });

  await rig.use({}, { namespace: 'gone' });
  const slow = await interrupted(rig, async () => {
    await rig.use({ calls: -1 });
    await rig.purge('gone');
    await rig.run();
  });
  await slow.run();
  expect(await rig.all()).toEqual({ [PAY]: 3, [idOf('pay', 'gone')]: 1 });
  await settle(rig);
  expect(await rig.all()).toEqual({ [PAY]: 2 });
});

test('an invoice that differs is left alone and reported, and one that was only added to is not', async () => {
  await using rig = openRig(couchdb);
  await rig.run();
  const [first, second] = [await rig.invoice(1), await rig.invoice(2), await rig.invoice(3)];
  await rig.put('invoice:INV-1', { type: 'invoice', ...first, paid: true });
  const { rev } = await rig.put('invoice:INV-2', { type: 'invoice', ...second, total: '9.00' });
  await settle(rig);
  expect(await rig.all('total')).toEqual({ 'invoice:INV-1': '1.00', 'invoice:INV-2': '9.00', 'invoice:INV-3': '1.00' });
  expect(await rig.part.problems()).toEqual([expect.stringContaining('invoice:INV-2 is different')]);

  await couchdb.request('DELETE', `${rig.pathOf('invoice:INV-2')}?rev=${rev}`);
  await rig.clock.advance(RETRY_MS);
  await rig.run();
  expect([(await rig.get('invoice:INV-2')).total, await rig.part.problems()]).toEqual(['1.00', []]);
});

test('forbidden and oversized documents hold up no others, and are sent once they may be', async () => {
  await using rig = openRig(couchdb, { dsn: await postgres.createDatabase() });
  await rig.run();
  const validate = 'function (doc) { if (doc.namespace === "new") throw({ forbidden: "no\\u0000account" }); }';
  await rig.put('_design/rules', { validate_doc_update: validate });
  const limit = '/_node/_local/_config/couchdb/max_document_size';
  await couchdb.request('PUT', limit, '"400"');
  const long = 'x'.repeat(250);
  await rig.use({ namespace: 'new' }, { function: long }, {}, { namespace: 'new', function: 'ship' });
  await rig.run().finally(() => couchdb.request('DELETE', limit));
  expect(await rig.all()).toEqual({ [PAY]: 1 });
  expect(await rig.part.problems()).toEqual([
    expect.stringMatching(/2 documents, such as usage:new:.* validation function \("no account"\)/),
    expect.stringMatching(/x is too large.*max_document_size/),
  ]);
  expect(await rig.metrics()).toContain('isomer_billing_couchdb_waiting_documents{cause="forbidden"} 2');

  await rig.edit('_design/rules', { validate_doc_update: 'function () {}' });
  await rig.clock.advance(RETRY_MS);
  await rig.run();
  expect(Object.keys(await rig.all())).toEqual([idOf('pay', 'new'), idOf('ship', 'new'), PAY, idOf(long)]);
  expect(await rig.part.problems()).toEqual([]);
});

test('with too many documents waiting, invoices are still sent, and usage once there is room', async () => {
  const dsn = await postgres.createDatabase();
  await using rig = openRig(couchdb, { dsn });
  await rig.run();
  const rows = `select n, 'forbidden', '', ${rig.clock.now() + 1} from generate_series(1, ${MAX_WAITING}) n`;
  await query(dsn, `insert into billing_export_retries ${rows}`);
  await Promise.all([rig.use(), rig.invoice(1)]);
  expect(await failureOf(rig)).toContain('100000 documents wait for CouchDB');
  expect(Object.keys(await rig.all())).toEqual(['invoice:INV-1']);
  await query(dsn, "delete from billing_export_retries where id = '1'");
  await rig.run();
  expect((await rig.get(PAY)).calls).toBe(1);
});

test("a purge deletes a namespace's usage, however much, and its next tenant inherits nothing", async () => {
  await using rig = openRig(couchdb);
  const many = Array.from({ length: 510 }, (_, index) => ({ function: `f${index}` }));
  await rig.use({ calls: 7 }, { namespace: 'shop-2' }, ...many);
  await rig.invoice(1);
  await rig.run();
  expect(Object.keys(await rig.all())).toHaveLength(513);
  await rig.edit(PAY, { customer: 'former' });
  const replicated = { ...(await rig.get(idOf('f1'))), _rev: `1-${'0'.repeat(32)}` };
  await couchdb.request('POST', rig.pathOf('_bulk_docs'), { docs: [replicated], new_edits: false });

  const whileOff = rig.replica({ BILLING_COUCHDB_URL: '' }).part;
  expect(whileOff.chores).toBeUndefined();
  await rig.purge('shop', whileOff);
  await rig.use();
  await rig.run();
  expect(await rig.all()).toEqual({ 'invoice:INV-1': undefined, [idOf('pay', 'shop-2')]: 1, [PAY]: 1 });
  expect(await rig.get(PAY)).not.toHaveProperty('customer');

  await rig.edit(PAY, { customer: 'next' });
  await settle(rig);
  expect(await rig.get(PAY)).toMatchObject({ customer: 'next', since: '2026-01-01T00:00:00.001Z' });
});

test('retention takes nothing from CouchDB, even if a record for that day comes afterwards', async () => {
  await using rig = openRig(couchdb);
  await rig.use({ calls: 5 });
  await rig.run();
  await rig.clock.advance(Date.parse('2026-05-01') - rig.clock.now());
  const retention = createRetention({
    ...rig,
    historyDays: 1,
    logDays: 1,
    usageMonths: 3,
    firstOpenDay: async () => {},
  });
  await retention.chores[0].run(new AbortController().signal);
  expect(await rig.database.read((db) => readUsage(db, { from: DAY, to: DAY }))).toEqual([]);
  await settle(rig);
  await rig.use();
  await rig.run();
  expect(await rig.all()).toEqual({ [PAY]: 5 });
});

test('it starts again for another database, or one that is made anew in the middle of a round', async () => {
  await using rig = openRig(couchdb);
  await rig.use();
  await rig.run();
  await rig.replica({ BILLING_COUCHDB_DATABASE: 'other/one' }).run();
  expect(await rig.all('calls', 'other%2Fone')).toEqual({ [PAY]: 1 });

  await rig.run();
  await rig.use({ function: 'ship' });
  const remake = () => couchdb.request('DELETE', `/${rig.name}`).then(() => couchdb.request('PUT', `/${rig.name}`));
  await (await interrupted(rig, remake)).run();
  expect(await rig.all()).toEqual({ [idOf('ship')]: 1 });
  await rig.run();
  expect(await rig.all()).toEqual({ [PAY]: 1, [idOf('ship')]: 1 });
});

test('a CouchDB that has gone back in time is sent what it lacks', async () => {
  await using rig = openRig(couchdb);
  await rig.use();
  await rig.run();
  const checkpoint = await rig.get('_local/isomer-export-checkpoint');
  await rig.use();
  await rig.run();
  await rig.edit(PAY, { calls: 1, revision: 1 });
  await rig.put(checkpoint._id, checkpoint);
  await rig.run();
  expect((await rig.get(checkpoint._id)).sent.usage).toBe(2);
  expect(await rig.all()).toEqual({ [PAY]: 2 });
});

test('after the billing database is restored, new changes are sent, and what it lost stays on record', async () => {
  const directory = started.adopt(await mkdtemp(join(tmpdir(), 'isomer-')), (path) => rm(path, { recursive: true }));
  const [live, backup] = [join(directory, 'live.db'), join(directory, 'backup.db')];
  const during = async (dsn, work) => {
    await using rig = openRig(couchdb, { dsn, name: 'restored' });
    await work(rig);
  };
  await during(live, (rig) => rig.use().then(rig.run));
  await copyFile(live, backup);
  await during(live, async (rig) => {
    for (const change of [{}, {}, {}, { function: 'lost' }]) await rig.use(change);
    await rig.invoice(1);
    await rig.run();
  });
  await during(backup, async (rig) => {
    await rig.use({}, { function: 'new' });
    await rig.invoice(1, '2.00');
    await rig.run();
    expect(await rig.all()).toEqual({ [PAY]: 2, [idOf('lost')]: 1, [idOf('new')]: 1, 'invoice:INV-1': undefined });
    expect((await rig.get(PAY)).superseded).toMatchObject([{ calls: 4 }]);
    expect((await rig.get('invoice:INV-1')).total).toBe('1.00');
    expect(await rig.part.problems()).toEqual([expect.stringContaining('the number was given twice')]);
  });
});

test('credentials work in the URL and are never shown, and a mere member is told to create the database', async () => {
  await using rig = openRig(couchdb);
  await rig.use();
  const user = { name: 'member', password: 'pä:ss/@%', roles: [], type: 'user' };
  await couchdb.request('PUT', '/_users/org.couchdb.user:member', user);
  const withPassword = (password, path = '') =>
    rig.replica({
      BILLING_COUCHDB_URL: couchdb.url.replace('//', `//member:${encodeURIComponent(password)}@`) + path,
      BILLING_COUCHDB_USERNAME: '',
      BILLING_COUCHDB_PASSWORD: '',
    });
  const refusal = await failureOf(withPassword('mistaken'));
  expect(refusal).toMatch(/answered 401.*BILLING_COUCHDB_PASSWORD/);
  expect(refusal).not.toContain('mistaken');
  const member = withPassword(user.password);
  expect(await failureOf(member)).toContain('does not exist, and this user may not create it');
  await couchdb.request('PUT', `/${rig.name}`);
  expect(await failureOf(member)).toMatch(/answered 403.*a member of the database/);
  await rig.put('_security', { members: { names: ['member'] } });
  await member.run();
  expect(await failureOf(withPassword(user.password, `/${rig.name}`))).toContain("without a database's name");
  expect(await rig.all()).toEqual({ [PAY]: 1 });
});

test('a 5xx, a page that is not CouchDB and a 202 are each reported and tried again', async () => {
  await using rig = openRig(couchdb);
  await rig.use();
  const answering = (status, body) => intercepted(rig, async () => ({ status, body }));
  expect(await failureOf(await answering(503, ''))).toMatch(/answered 503.*CouchDB's log/);
  expect(await failureOf(await answering(200, '<html>'))).toContain('not as CouchDB does');
  // The only node that had the write is then lost.
  await (await answering(202, JSON.stringify([{ ok: true, id: PAY, rev: '1-a' }]))).run();
  expect(await rig.part.problems()).toEqual([expect.stringContaining('too few nodes')]);
  await rig.clock.advance(RETRY_MS);
  await rig.run();
  expect([await rig.all(), await rig.part.problems()]).toEqual([{ [PAY]: 1 }, []]);
});

test('CouchDB equals the totals, wherever two replicas are cut off', async () => {
  const namespace = fc.constantFrom('a', 'a-b');
  const change = fc.record({ namespace, function: fc.constantFrom('f', 'g'), calls: fc.constantFrom(-1, 1, 2) });
  const step = fc.record({
    changes: fc.array(change, { minLength: 1, maxLength: 3 }),
    purged: fc.option(namespace, { freq: 2 }),
    cutAt: fc.nat(20),
    isApplied: fc.boolean(),
  });
  let cut, requests;
  await using proxy = await startProxy(couchdb.url, async (_, forward) => {
    if (requests++ !== cut.cutAt) return forward();
    if (cut.isApplied) await forward();
    throw new Error('cut');
  });
  const check = async (steps) => {
    await using rig = openRig(couchdb, { dsn: await postgres.createDatabase() });
    const run = () => rig.replica({ BILLING_COUCHDB_URL: proxy.url }).run();
    for (cut of steps) {
      requests = 0;
      const write = () => rig.use(...cut.changes).then(() => cut.purged && rig.purge(cut.purged));
      const results = await Promise.allSettled([run(), write(), run()]);
      for (const { reason } of results) if (reason) expect(reason).toMatchObject({ code: 'COUCHDB_UNREACHABLE' });
    }
    await settle(rig);
    const totals = await rig.database.read((db) => readUsage(db, { from: DAY, to: DAY }));
    const expected = totals.map((total) => [idOf(total.function, total.namespace), Number(total.calls)]);
    expect(await rig.all()).toEqual(Object.fromEntries(expected));
  };
  await fc.assert(fc.asyncProperty(fc.array(step, { minLength: 5, maxLength: 8 }), check), { numRuns: 2 });
});

test('while CouchDB hangs or is down the lag shows, and afterwards the export catches up', async () => {
  await using rig = openRig(couchdb);
  await rig.use();
  await rig.run();
  await Promise.all([rig.use(), rig.invoice(1)]);
  couchdb.hang();
  const [timeout] = await Promise.all([failureOf(rig), rig.clock.advance(TIMEOUT_MS)]).finally(couchdb.resume);
  expect(timeout).toContain('did not answer in 30 s');

  await couchdb.kill();
  await rig.clock.advance(3_600_000 - TIMEOUT_MS);
  const restarted = rig.replica();
  expect(await failureOf(restarted)).toMatch(/Cannot reach CouchDB at .*Check that it is running/);
  expect(await restarted.metrics()).toContain('isomer_billing_couchdb_lag_seconds 3600');
  expect(await restarted.part.problems()).toEqual([expect.stringContaining('60 minutes behind')]);

  await couchdb.start();
  await restarted.run();
  expect(await rig.all()).toEqual({ [PAY]: 2, 'invoice:INV-1': undefined });
  expect(await restarted.metrics()).toContain('isomer_billing_couchdb_lag_seconds 0');
  expect(await restarted.part.problems()).toEqual([]);
});

test("a migration reads every page of OpenWhisk's documents and their attachments, and writes nothing", async () => {
  const zip = Buffer.from('PK\x03\x04\xff', 'latin1');
  const action = (name, attachmentName, binary) => ({
    ...{ _id: `n0/${name}`, entityType: 'action', namespace: 'n0', name },
    exec: { kind: 'nodejs:20', binary, code: { attachmentName } },
  });
  const docs = [
    ...Array.from({ length: 60 }, (_, n) => ({
      _id: `s&${n}`,
      subject: `s&${n}`,
      namespaces: [{ name: `n${n}`, uuid: 'u', key: `k${n}` }],
    })),
    { _id: 'n0/limits', invocationsPerMinute: 7 },
    { _id: '_design/subjects' },
    action('small', `mem:${Buffer.from('main').toString('base64url')}`, false),
    {
      ...action('a zip', 'couch:1', true),
      _attachments: { 1: { content_type: 'application/octet-stream', data: zip.toString('base64') } },
    },
  ];
  await couchdb.request('PUT', '/whisks');
  await couchdb.request('POST', '/whisks/_bulk_docs', { docs });
  const sequence = async () => JSON.parse(await couchdb.request('GET', '/whisks')).update_seq;
  const [before, inventory] = [await sequence(), new Inventory()];
  const read = (login) => readCouchdb(`${couchdb.url}/whisks`, login, { clock: systemClock }, inventory);
  await expect(read(undefined)).rejects.toMatchObject({ hint: expect.stringContaining('COUCHDB_PASSWORD') });
  await read(`${couchdb.username}:${couchdb.password}`);
  const { credentials, limits, action: actions } = inventory.namespace('n0');
  expect([inventory.namespaces.size, [...credentials], limits]).toEqual([60, ['u:k0'], { invocationsPerMinute: 7 }]);
  expect(['/n0/small', '/n0/a zip'].map((path) => actions.get(path).code)).toEqual([Buffer.from('main'), zip]);
  expect([inventory.remarks, await sequence()]).toEqual([[], before]);
});
