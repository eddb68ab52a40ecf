import { execFile } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { eventually } from '@isomer/service/testing';
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { parse, stringify } from 'yaml';
import type { Client } from './support/client.ts';
import { configMap, environment, NAMESPACES, ownedBy, pathsIn, READY } from './support/objects.ts';
import { Fixtures } from './support/server.ts';

const fixtures = new Fixtures();
const FUNCTIONS = '/apis/fission.io/v1/namespaces/default/functions';
let api: Client;
let home: string;

beforeAll(async () => {
  const started = await fixtures.server();
  api = started.api;
  home = fixtures.directory();
  writeFileSync(join(home, 'kubeconfig'), started.server.kubeconfig, { mode: 0o600 });
});
afterAll(() => fixtures.dispose());

function start(command, input = '') {
  const { promise: exited, resolve } = Promise.withResolvers();
  const env = { PATH: process.env.PATH, HOME: home, KUBECONFIG: join(home, 'kubeconfig') };
  const child = execFile('kubectl', command.split(' '), { env, cwd: home }, (error, stdout, stderr) =>
    resolve({ code: error?.code ?? 0, stdout, stderr }),
  );
  let printed = '';
  child.stdout.on('data', (text) => {
    printed += text;
  });
  child.stdin.on('error', () => {}).end(input);
  fixtures.defer(() => child.kill() && exited);
  return { exited, printed: () => printed };
}

/** The output of a command that must succeed without so much as a warning. */
async function kubectl(command, input?) {
  const { code, stdout, stderr } = await start(command, input).exited;
  expect({ code, stderr }).toEqual({ code: 0, stderr: '' });
  return stdout;
}

async function refusalOf(command, input?) {
  const { code, stderr } = await start(command, input).exited;
  expect(code).toBe(1);
  return stderr;
}

const documents = (...objects) => objects.map((object) => stringify(object)).join('---\n');
const cellsOf = (table) => table.split('\n', 2).map((line) => line.split(/\s+/));

function fissionFunction(name, metadata = {}) {
  const spec = {
    environment: { name: 'node', namespace: 'default' },
    package: { packageref: { name, namespace: 'default' } },
    InvokeStrategy: { StrategyType: 'execution', ExecutionStrategy: { ExecutorType: 'poolmgr' } },
  };
  return { apiVersion: 'fission.io/v1', kind: 'Function', metadata: { name, ...metadata }, spec };
}

test('apply creates, leaves alone and changes the objects of a file with several documents', async () => {
  const namespace = (labels) => ({ apiVersion: 'v1', kind: 'Namespace', metadata: { name: 'shop', labels } });
  const inShop = { namespace: 'shop' };
  const secret = (data) => ({ apiVersion: 'v1', kind: 'Secret', metadata: { name: 'db', ...inShop }, data });
  const first = documents(
    namespace({ a: '1' }),
    environment('node', inShop, { poolsize: 2 }),
    configMap('settings', { ...inShop, finalizers: ['example.com/a', 'example.com/b'] }, { a: '1', b: '2' }),
    secret({ old: btoa('x') }),
  );
  expect((await kubectl('apply -f -', first)).match(/ created$/gm)).toHaveLength(4);
  expect((await kubectl('apply -f -', first)).match(/ unchanged$/gm)).toHaveLength(4);
  const second = documents(
    namespace({ b: '2' }),
    environment('node', inShop),
    configMap('settings', { ...inShop, finalizers: ['example.com/c', 'example.com/b'] }, { b: '3' }),
    secret({ new: btoa('y') }),
  );
  expect((await kubectl('apply -f -', second)).match(/ configured$/gm)).toHaveLength(4);
  const { environments, configMaps, secrets } = pathsIn('shop');
  expect((await api.get(`${environments}/node`)).spec).not.toHaveProperty('poolsize');
  const { data, metadata } = await api.get(`${configMaps}/settings`);
  expect([data, metadata.finalizers]).toEqual([{ b: '3' }, ['example.com/c', 'example.com/b']]);
  expect((await api.get(`${secrets}/db`)).data).toEqual({ new: btoa('y') });
});

test('apply takes a List, such as the one that get prints', async () => {
  const items = ['one', 'two'].map((name) => environment(name, { labels: { list: 'both' } }));
  await kubectl('apply -f -', stringify({ apiVersion: 'v1', kind: 'List', items }));
  const printed = await kubectl('get environments -l list -o yaml');
  expect(parse(printed).items).toMatchObject(items);
  await kubectl('delete -f -', printed);
  expect((await kubectl('apply -f -', printed)).match(/ created$/gm)).toHaveLength(2);
});

test('a refusal says what is wrong', async () => {
  const apply = (object, flags = '') => refusalOf(`apply${flags} -f -`, stringify(object));
  expect(await apply(environment('a', {}, { poolSize: 1 }))).toContain('unknown field "spec.poolSize"');
  expect(await apply(environment('a', {}, { version: 9 }))).toMatch(/Environment "a" is invalid: spec.version: /);
  expect(await apply(environment('a', { namespace: 'absent' }))).toContain('namespaces "absent" not found');
  expect(await apply(environment('a'), ' --server-side')).toContain('apply without --server-side');
  expect(await refusalOf('get fn absent')).toContain('functions.fission.io "absent" not found');
  expect(await refusalOf('get fn --token=wrong')).toContain('You must be logged in');
});

test('create makes a Namespace, a Secret and a ConfigMap, and delete takes them all away', async () => {
  const bytes = Buffer.from([0, 255, 254, 10]);
  writeFileSync(join(home, 'blob'), bytes);
  await kubectl('create namespace made');
  await kubectl('-n made create secret generic s --from-literal=word=grüß --from-literal=empty= --from-file=blob');
  await kubectl('-n made create configmap c --from-literal=word=grüß --from-literal=empty= --from-file=blob');
  const { secrets, configMaps } = pathsIn('made');
  const blob = bytes.toString('base64');
  expect((await api.get(`${secrets}/s`)).data).toEqual({
    word: Buffer.from('grüß').toString('base64'),
    empty: '',
    blob,
  });
  expect(await api.get(`${configMaps}/c`)).toMatchObject({ data: { word: 'grüß', empty: '' }, binaryData: { blob } });
  expect(await kubectl('describe namespace made')).toContain('Active');
  await kubectl('delete namespace made');
  expect([(await api.send('GET', `${NAMESPACES}/made`)).status, (await api.get(secrets)).items]).toEqual([404, []]);
});

test('get prints tables, and follows changes', async () => {
  await api.create(FUNCTIONS, fissionFunction('listed', { labels: { app: 'table' } }));
  const watching = start('get fn -l app=table -w');
  await eventually(() => expect(watching.printed()).toContain('listed'));
  await api.patch(`${FUNCTIONS}/listed/status`, { status: { conditions: [READY] } });
  await eventually(() => expect(watching.printed()).toMatch(/listed +node +True/));
  expect(cellsOf(await kubectl('get fn -A -l app=table --show-labels'))).toEqual([
    ['NAMESPACE', 'NAME', 'ENVIRONMENT', 'READY', 'AGE', 'LABELS'],
    ['default', 'listed', 'node', 'True', expect.stringMatching(/^\d+s$/), 'app=table'],
  ]);
  expect(await kubectl('get ns --chunk-size=1 --sort-by=.metadata.name')).toMatch(/default +Active.*\nfission +Active/);
});

test('describe shows the object and its events', async () => {
  const { kind, metadata } = await api.create(FUNCTIONS, fissionFunction('described'));
  const involvedObject = { kind, name: 'described', namespace: 'default', uid: metadata.uid };
  await api.create(pathsIn('default').events, { metadata: { name: 'e.1' }, involvedObject, message: 'It has loaded' });
  expect(await kubectl('describe fn described')).toMatch(/Name: +described.*Events:.*It has loaded/s);
});

test('wait sees a condition, a value and a deletion', async () => {
  await api.create(FUNCTIONS, fissionFunction('awaited'));
  expect(await refusalOf('wait fn/awaited --for=condition=Ready --timeout=1s')).toContain('timed out');
  const wait = (what) => kubectl(`wait fn/awaited --for=${what} --timeout=50s`);
  const waits = [wait('condition=Ready'), wait('jsonpath={.status.conditions[0].reason}=Available')];
  const deleted = wait('delete');
  await api.patch(`${FUNCTIONS}/awaited/status`, { status: { conditions: [READY] } });
  for (const output of await Promise.all(waits)) expect(output).toContain('condition met');
  await kubectl('delete fn awaited');
  await deleted;
});

test('patch, label and delete --cascade=orphan', async () => {
  const { environments, configMaps } = pathsIn('default');
  await api.create(configMaps, configMap('kept', ownedBy(await api.create(environments, environment('edited')))));
  await kubectl('patch environment edited --type=merge -p {"spec":{"poolsize":4}}');
  await kubectl('patch environment edited --type=json -p [{"op":"add","path":"/spec/keeparchive","value":true}]');
  await kubectl('label environment edited team=shop');
  await kubectl('patch cm kept -p {"data":{"more":"yes"}}');
  const edited = { metadata: { labels: { team: 'shop' } }, spec: { poolsize: 4, keeparchive: true } };
  expect(await api.get(`${environments}/edited`)).toMatchObject(edited);
  await kubectl('delete environment edited --cascade=orphan');
  expect((await api.get(`${configMaps}/kept`)).data).toEqual({ key: 'value', more: 'yes' });
});

test('explain, api-resources and auth can-i', async () => {
  expect(await kubectl('explain environment.spec')).toMatch(/poolsize\s+<integer>/);
  expect(await kubectl('api-resources')).toMatch(/packages +pkg +fission.io\/v1 +true +Package/);
  expect(await kubectl('auth can-i create functions.fission.io')).toBe('yes\n');
});
