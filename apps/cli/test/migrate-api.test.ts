import { mkdirSync, readFileSync, statSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Inventory, readRest } from '@isomer/openwhisk/migrate';
import { silentLogger } from '@isomer/service';
import { expect, test } from '@jest/globals';
import { loadCredentials } from '../../../packages/embedded-api/src/credentials.ts';
import { attempt, contentsOf, migrated } from './migrate-support.ts';
import { AUTH, action, entity, pairs, startOpenwhisk } from './mock-openwhisk.ts';
import { filesIn, folderWith } from './support.ts';

const from = ({ url }, ...more) => ['--apihost', url, '--auth', AUTH, ...more];
const sequence = (name, ...components) => entity(name, { exec: { kind: 'sequence', components } });
const rule = (name, trigger, target, status = 'active') =>
  entity(name, { trigger: { path: 'Acme Co', name: trigger }, action: { path: 'Acme Co', name: target }, status });
const fed = (name, feed) => entity(name, { annotations: { feed } });
const many = (count) => Array.from({ length: count }, (_, index) => action(`a${index}`));

const shop = () => ({
  limits: { invocationsPerMinute: 600, concurrentInvocations: 20, firesPerMinute: 60, maxActionMemory: 512 },
  packages: [
    entity('shop', { parameters: { db: 'S3CRET-db' }, binding: {} }),
    entity('hub', {
      binding: { namespace: 'whisk.system', name: 'messaging' },
      parameters: { password: 'S3CRET-hub' },
    }),
  ],
  actions: [
    action('shop/Pay Now', {
      parameters: { db: 'S3CRET-db', card: { pin: 'S3CRET-pin' } },
      annotations: {
        'web-export': true,
        'require-whisk-auth': 'S3CRET-web',
        token: 'S3CRET-note',
        description: 'Try S3CRET-pin',
      },
    }),
    action('tick', { annotations: { description: 'Ticks' } }),
    action('java', { exec: { kind: 'java:8', code: 'UEsDBA==', binary: true } }),
    sequence('both', '/Acme Co/tick', '/Acme Co/shop/Pay Now'),
    sequence('broken', '/Acme Co/java'),
    sequence('loop', '/Acme Co/loop'),
    sequence('foreign', '/whisk.system/utils/echo'),
  ],
  triggers: [
    fed('yearly', '/whisk.system/alarms/alarm'),
    fed('orders', '/Acme Co/hub/messageHubFeed'),
    fed('own', '/Acme Co/tick'),
  ],
  rules: [rule('r', 'yearly', 'both', 'inactive'), rule('lost', 'yearly', 'java')],
  feeds: {
    yearly: { config: { cron: '0 9 1 0 *', timezone: 'Europe/Paris', payload: { a: 'S3CRET-payload' } } },
    orders: { config: { topic: 'orders', kafka_brokers_sasl: ['k.example:9093'], user: 'me', isJSONData: true } },
  },
});

test('a namespace is read with GET alone, and all that is left out is reported', async () => {
  await using source = await startOpenwhisk(shop());
  const { entities, namespaces, keys, report, stderr, specs } = await migrated(from(source));
  expect(source.requests.filter((request) => !request.startsWith('GET '))).toEqual([]);
  expect(Object.keys(entities).sort()).toEqual([
    'both',
    'hub',
    'orders',
    'own',
    'r',
    'shop',
    'shop/Pay Now',
    'tick',
    'yearly',
  ]);
  expect(entities['shop/Pay Now'].parameters).toEqual(pairs({ card: { pin: 'S3CRET-pin' } }));
  expect(entities['shop/Pay Now'].annotations).toContainEqual({ key: 'require-whisk-auth', value: 'S3CRET-web' });
  expect(entities.tick.annotations).toContainEqual({ key: 'description', value: 'Ticks' });
  expect(entities.r).toMatchObject({ status: 'inactive', action: 'both' });
  const [{ namespace, tenant }] = namespaces;
  expect(tenant.spec.quotas).toEqual({ callsPerMinute: 600, concurrentCalls: 20, memoryPerFunction: '512Mi' });
  expect(keys).toEqual([{ name: 'Acme Co', keys: [AUTH] }]);
  expect(specs('HTTPTrigger').map(({ spec }) => spec.prefix)).toEqual([`/${namespace}/shop/Pay Now`]);
  expect(specs('HTTPTrigger')[0].metadata.annotations).toMatchObject({ 'isomer.dev/prepend-path': '/.web' });
  for (const said of [
    /java: Only Node.js and Python/,
    /broken: It needs java/,
    /loop: It needs loop/,
    /lost: It needs java/,
    /foreign: .* in another namespace/,
    /yearly: .*--read-feeds/,
    /own: The feed .* does not exist here/,
    /no quota here: firesPerMinute/,
    /set aside: token, description/,
  ])
    for (const text of [report, stderr]) expect(text).toMatch(said);
  expect((await attempt(from(source, '--strict'))).code).toBe(1);
});

test('feeds become triggers, and every secret is in a private file that Git ignores', async () => {
  await using source = await startOpenwhisk(shop());
  const { specs, files, output, stdout, stderr } = await migrated(from(source, '--read-feeds'));
  expect(source.requests.filter((request) => !request.startsWith('GET ')).sort()).toEqual([
    'POST /api/v1/namespaces/Acme%20Co/actions/hub/messageHubFeed',
    'POST /api/v1/namespaces/whisk.system/actions/alarms/alarm',
  ]);
  expect(specs('TimeTrigger')).toMatchObject([{ spec: { cron: 'CRON_TZ=Europe/Paris 0 9 1 jan *' } }]);
  const [{ spec }] = specs('MessageQueueTrigger');
  expect(spec).toMatchObject({ topic: 'orders', metadata: { bootstrapServers: 'k.example:9093' } });
  expect(atob(specs('Secret').find(({ metadata }) => metadata.name === spec.secret).data.password)).toBe('S3CRET-hub');
  expect(stderr).toContain('READ does not show maxTriggers');
  expect(files['secrets/.gitignore']).toMatch(/^\*$/m);
  expect(stdout + stderr).not.toContain('S3CRET');
  for (const [path, content] of Object.entries(files)) {
    if (path.startsWith('secrets/')) expect([path, statSync(join(output, path)).mode & 0o777]).toEqual([path, 0o600]);
    else expect(content).not.toMatch(/S3CRET|kind: Secret/);
  }
});

test('every page is read, also when a deletion shifts the list meanwhile', async () => {
  const held = { actions: many(20) };
  const intercept = ({ search }) =>
    void (search.endsWith('skip=7') && held.actions.length === 20 && held.actions.shift());
  await using source = await startOpenwhisk(held, { intercept });
  expect(Object.keys((await migrated(from(source))).entities).sort()).toEqual(
    held.actions.map(({ name }) => name).sort(),
  );
});

test('a failing source is asked six times, with growing waits and its Retry-After', async () => {
  const waits = [];
  const clock = { sleep: async (ms) => void waits.push(ms) };
  await using source = await startOpenwhisk(
    {},
    { intercept: () => [503, {}, waits.length === 1 ? { 'retry-after': 9 } : {}] },
  );
  await expect(readRest({ apihost: source.url, clock }, AUTH, new Inventory())).rejects.toThrow(
    'failed 6 times (status 503)',
  );
  expect(waits).toEqual([500, 9000, 2000, 4000, 8000]);
});

test('.wskprops gives host and key, a private authority has to be named, and the key goes to no other host', async () => {
  const { certificate, privateKey } = await loadCredentials(folderWith(), Date.now(), silentLogger);
  await using source = await startOpenwhisk({ actions: many(1) }, { tls: { cert: certificate, key: privateKey } });
  const HOME = folderWith({
    '.wskprops': `\ufeffAPIHOST=${new URL(source.url).host}\r\nAUTH=${AUTH}\r\n`,
    ca: certificate,
  });
  expect((await attempt([], undefined, { HOME })).stderr).toMatch(/not trusted.*--cacert/);
  expect((await migrated(['--cacert', join(HOME, 'ca')], undefined, { HOME })).entities).toHaveProperty('a0');
  await using other = await startOpenwhisk({});
  expect((await attempt(['--apihost', other.url], undefined, { HOME })).stderr).toContain('no key for that host');
  expect((await attempt(['--apihost', other.url], undefined, { WHISK_AUTH: 'a:b' })).stderr).toContain(
    'refuses the key',
  );
});

test('a second run changes no byte, a failed one neither, and later ones spare what the user wrote', async () => {
  const held = { ...shop(), actions: many(3) };
  let fails = false;
  await using source = await startOpenwhisk(held, {
    intercept: ({ pathname }) => (fails && pathname.endsWith('/a2') ? [403, {}] : undefined),
  });
  const args = from(source, '--read-feeds');
  const { output, files } = await migrated(args);
  expect(await migrated(args, output)).toMatchObject({ files, stdout: expect.stringContaining('0 files changed') });
  fails = true;
  expect((await attempt(args, output)).code).toBe(1);
  fails = false;
  expect((await attempt(from(source), output)).stderr).toContain('--prune');
  expect(contentsOf(output)).toEqual(files);

  const [edited, changed, removed] = Object.keys(files).filter((path) => path.startsWith('code/'));
  for (const path of [edited, 'specs/mine.txt']) writeFileSync(join(output, path), 'mine');
  held.actions = held.actions.slice(0, 2).map((one) => ({ ...one, exec: { ...one.exec, code: 'new;' } }));
  const later = await migrated(args, output);
  expect(later.files).toMatchObject({ [edited]: 'mine', 'specs/mine.txt': 'mine', [changed]: 'new;' });
  expect(later.files[removed]).toBeUndefined();
  expect(later.stderr).toContain(`You edited ${join(output, edited)}`);
});

test('nothing is written over a file of the user, through a link, or outside the folder', async () => {
  await using source = await startOpenwhisk({ actions: many(1) });
  const taken = folderWith({ 'report.md': 'mine' });
  expect((await attempt(from(source), taken)).stderr).toContain('is a file of your own');
  expect(contentsOf(taken)).toEqual({ 'report.md': 'mine' });
  expect((await attempt(from(source), folderWith({ 'secrets/.gitignore': '*.key' }))).stderr).toContain('into Git');
  const [linked, elsewhere] = [folderWith(), folderWith()];
  symlinkSync(elsewhere, join(linked, 'code'));
  expect((await attempt(from(source), linked)).stderr).toContain('is a link');
  expect(filesIn(elsewhere)).toEqual([]);

  const odd = [{ namespace: '..' }, { name: '../../x' }, { name: 'a..b' }, { name: 'A..B' }];
  const documents = odd.map((names, _id) => ({ ...action('a'), ...names, _id: `${_id}`, entityType: 'action' }));
  const folder = folderWith({ 'whisks.json': JSON.stringify(documents) });
  mkdirSync(join(folder, 'out'));
  const { entities, report } = await migrated(['--couchdb', join(folder, 'whisks.json')], join(folder, 'out'));
  expect(Object.keys(entities).sort()).toEqual(['A..B', 'a..b']);
  expect(report.match(/allows no such name/g)).toHaveLength(2);
  expect(filesIn(folder).filter((path) => !path.startsWith('out/'))).toEqual(['whisks.json']);
});

test('exported subjects give tenants, and the keys with which the API is read', async () => {
  const [uuid, key] = AUTH.split(':');
  const documents = [
    { _id: 'ann', subject: 'ann', namespaces: [{ name: 'Acme Co', uuid, key }] },
    { _id: 'bob', subject: 'bob', blocked: true, namespaces: [{ name: 'bob', uuid, key }] },
    { _id: 'Acme Co/limits', concurrentInvocations: 5 },
  ];
  const file = join(
    folderWith({ 'subjects.json': documents.map((one) => JSON.stringify([one])).join('\r\n') }),
    'subjects.json',
  );
  await using source = await startOpenwhisk({ actions: many(1) });
  const { namespaces, keys, entities } = await migrated(['--couchdb', file, '--apihost', source.url]);
  expect(namespaces.map(({ tenant }) => tenant.spec)).toMatchObject([
    { quotas: { concurrentCalls: 5 } },
    { suspended: true },
  ]);
  expect(keys.map((one) => one.keys)).toEqual([[AUTH], []]);
  expect(entities).toHaveProperty('a0');
  expect((await migrated(['--couchdb', file, '--only', 'bob', '-n', 'mine'])).report).toContain('block of bob');
  writeFileSync(file, readFileSync(file).subarray(0, -5));
  expect((await attempt(['--couchdb', file])).stderr).toContain('subjects.json:3: this is not JSON');
});
