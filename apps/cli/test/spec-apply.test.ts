// The embedded API server, behind a relay that counts the writes and can refuse as a cluster would.
import { execFileSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { environments, functionAliases, functions, httpTriggers, namespaces, packages, secrets } from '@isomer/api';
import { createClient } from '@isomer/controller';
import { startEmbeddedApi } from '@isomer/embedded-api';
import { silentLogger } from '@isomer/service';
import { afterAll, beforeAll, beforeEach, expect, test } from '@jest/globals';
import { refusal, startMockCluster } from './mock-cluster.ts';
import { archive, environment, fn, object, pkg, project, route, yamlOf } from './spec-support.ts';
import { folderWith } from './support.ts';

let api, client, relay, namespace, writes, refuses;

beforeAll(async () => {
  api = await startEmbeddedApi({ directory: folderWith(), log: silentLogger });
  client = createClient({ server: api.url, ca: api.ca, token: api.token });
  relay = await startMockCluster(async ({ method, path, query, body }) => {
    if (refuses({ method, path })) return refusal(403);
    if (method !== 'GET') writes.push(`${method} ${path}`);
    const request = { method, kind: functions, path: `${path}?${query}`, body: body ?? undefined };
    const reply = await client.request(request).catch((error) => refusal(error.httpStatus, error.message));
    return reply.kind === 'Status' ? { code: 200, ...reply } : reply;
  });
});
afterAll(() => Promise.all([relay.close(), client.close(), api.close()]));

let count = 0;
async function newNamespace() {
  return (await client.create(namespaces, { metadata: { name: `n${count++}` } })).metadata.name;
}
beforeEach(async () => {
  [namespace, writes, refuses] = [await newNamespace(), [], () => false];
});

const get = (resource, name) => client.get(resource, { namespace, name });
const patch = (resource, name, body) => client.patch(resource, { namespace, name }, body);
const namesOf = async (resource, home = namespace) =>
  (await client.list(resource, { namespace: home })).map(({ metadata }) => metadata.name);

/** A deployment of its own, whose specs are `documents` and an Environment. */
function shop(...documents) {
  const specdir = project({ 'a.js': 'one', 'specs/env.yaml': yamlOf(environment) }, `uid-${count++}`);
  const write = (name, text) => writeFileSync(join(specdir, name), text);
  const declare = (...all) => write('all.yaml', yamlOf(archive('code', 'a.js'), ...all));
  declare(...documents);
  const run = (line) => {
    writes = [];
    return relay.run(`spec ${line} --specdir ${specdir}`, { FISSION_DEFAULT_NAMESPACE: namespace });
  };
  async function ok(line = 'apply') {
    const { code, stdout, stderr } = await run(line);
    if (code !== 0) throw new Error(stderr);
    return stdout.replaceAll(`${namespace}/`, '');
  }
  return { specdir, write, declare, run, ok };
}

const UP_TO_DATE = 'Everything up to date.\n';
const to = (name) => ({ type: 'name', name });
const secret = (stringData) => ({ apiVersion: 'v1', kind: 'Secret', metadata: { name: 'db' }, stringData });

test("defaults and controllers' writes are no change, and survive one", async () => {
  const specs = shop(pkg('code', 'source'), fn('a', 'code', { streaming: {} }, { labels: { tier: 'web' } }));
  await specs.ok();
  const built = { type: 'literal', literal: btoa('built') };
  await patch(packages, 'code', { spec: { deployment: built } });
  const stamp = { package: { packageref: { resourceversion: '9' } } };
  await patch(functions, 'a', { metadata: { labels: { theirs: 'x' }, finalizers: ['a.b/c'] }, spec: stamp });
  expect([await specs.ok(), writes]).toEqual([UP_TO_DATE, []]);

  specs.write('../a.js', 'two');
  specs.declare(pkg('code', 'source'), fn('a', 'code'));
  expect(await specs.ok()).toBe('Package code updated\nFunction a updated\n3 objects: 1 unchanged, 2 updated.\n');
  expect((await get(packages, 'code')).spec).toMatchObject({ source: { literal: btoa('two') }, deployment: built });
  const { metadata, spec } = await get(functions, 'a');
  expect([metadata.labels, metadata.finalizers, spec.streaming]).toEqual([{ theirs: 'x' }, ['a.b/c'], undefined]);

  await patch(functions, 'a', { spec: { functionTimeout: 1 } });
  await client.patchStatus(packages, { namespace, name: 'code' }, { status: { buildstatus: 'failed' } });
  expect(await specs.ok()).toContain('Package code queued for another build\nFunction a updated');
  expect((await get(packages, 'code')).status.buildstatus).toBe('pending');
});

test('a dry run shows a diff with neither secrets nor code in it, and writes nothing', async () => {
  const specs = shop(pkg('code'), fn('a', 'code'), fn('old', 'code'), secret({ user: 'admin', password: 'hunter2' }));
  let shown = await specs.ok('apply --dry-run');
  expect([shown, writes]).toEqual([expect.stringContaining('Dry run. 5 objects: 5 created.'), []]);
  await specs.ok();
  specs.write('../a.js', 'the second version');
  specs.declare(pkg('code'), fn('a', 'code', { functionTimeout: 5 }), secret({ user: 'admin', password: 'hunter3' }));
  shown += await specs.ok('apply --dry-run --delete --wait');
  expect(writes).toEqual([]);
  expect(shown).toContain('-   password: (hidden)\n+   password: (hidden, changed)\n    user: (hidden)\n');
  expect(shown).toMatch(/\n- +literal: \(3 bytes, sha256 \w+\)\n\+ +literal: \(18 bytes/);
  expect(shown).toContain('\n+   functionTimeout: 5\n');
  expect(shown).toContain('Function old would be deleted');
  shown += await specs.ok('list -o json');
  for (const value of ['hunter2', 'hunter3', 'admin']) expect(shown).not.toMatch(new RegExp(`${value}|${btoa(value)}`));
});

test('a dry run ends, and says that it does not watch', async () => {
  const { code, stdout, stderr } = await shop(pkg('code')).run('apply --dry-run --watch');
  expect([code, writes]).toEqual([0, []]);
  expect(stdout).toContain('Dry run.');
  expect(stderr).toContain('--dry-run turns --watch off');
});

test("another's object stops the apply before its first write, and is never deleted", async () => {
  await shop(pkg('code'), fn('theirs', 'code')).ok();
  await client.create(secrets, { metadata: { name: 'db', namespace }, stringData: { password: 'real' } });
  const specs = shop(pkg('code'), fn('a', 'code'), secret({ password: 'placeholder' }));
  const { code, stderr } = await specs.run('apply');
  expect([code, writes]).toEqual([1, []]);
  expect(stderr).toMatch(/all.yaml:\d+:3: error: Package \w+\/code belongs to deployment "shop"/);
  expect((await specs.run('validate')).code).toBe(1);
  expect([await specs.ok('destroy'), writes]).toEqual([expect.stringContaining('Nothing to delete'), []]);

  await specs.ok('apply --allowconflicts --delete');
  expect(await namesOf(functions)).toEqual(['a', 'theirs']);
  expect((await get(secrets, 'db')).data.password).toBe(btoa('real'));
  specs.write('env.yaml', yamlOf({ ...environment, spec: { ...environment.spec, version: 2 } }));
  expect((await specs.run('apply')).stderr).toMatch(/env.yaml:6:3: error: .* is immutable/);
});

test("--delete and destroy spare controllers' copies and the same specs in other namespaces", async () => {
  const [staging, pinned] = [await newNamespace(), await newNamespace()];
  const elsewhere = { ...environment, metadata: { name: 'far', namespace: pinned } };
  const specs = shop(pkg('code'), fn('a', 'code'), route('a', to('a')), elsewhere);
  await specs.ok();
  await specs.ok(`apply -n ${staging} --force-namespace --delete`);
  const { metadata, spec } = await get(packages, 'code');
  const keeper = await client.create(secrets, { metadata: { name: 'keeper', namespace } });
  const ownerReferences = [{ apiVersion: 'v1', kind: 'Secret', name: 'keeper', uid: keeper.metadata.uid }];
  await client.create(packages, {
    metadata: { name: 'copy', namespace, annotations: metadata.annotations, ownerReferences },
    spec,
  });

  specs.declare(pkg('code'), fn('b', 'code'));
  const deleted = `HTTPTrigger a deleted\nFunction a deleted\nEnvironment ${pinned}/far deleted\n`;
  expect(await specs.ok('apply --delete')).toContain(`Function b created\n${deleted}`);
  expect(await specs.ok('list')).toMatch(/^KIND.*\nEnvironment .*\nPackage .* code .*\nFunction .* b .*\n$/);
  specs.declare();
  expect(await specs.ok('destroy')).toBe('Environment node deleted\n');
  expect(await specs.ok('destroy --force')).toBe('Function b deleted\nPackage code deleted\n');
  expect([await namesOf(packages), await namesOf(functions, staging)]).toEqual([['copy'], ['a']]);
  await specs.ok(`destroy --force -n ${staging}`);
  expect(await namesOf(environments, staging)).toEqual([]);
});

test('a namespace that one object names is not thereby cleared of what -n put there', async () => {
  const production = await newNamespace();
  const shared = { ...environment, metadata: { name: 'shared', namespace: production } };
  const specs = shop(pkg('code'), fn('a', 'code'), shared);
  await specs.ok(`apply -n ${production}`);
  expect(await specs.ok('apply --delete')).not.toContain('deleted');
  await specs.ok('destroy');
  expect([await namesOf(functions), await namesOf(functions, production)]).toEqual([[], ['a']]);
  expect(await namesOf(environments, production)).toEqual(['node']);
});

test("--delete spares what Fission's CLI applied to another namespace", async () => {
  const production = await newNamespace();
  const specs = shop(pkg('code'), fn('a', 'code'));
  await specs.ok();
  const annotations = {
    'fission-name': 'shop',
    'fission-uid': (await get(functions, 'a')).metadata.annotations['fission-uid'],
  };
  for (const home of [namespace, production]) {
    await client.create(environments, { ...environment, metadata: { name: 'old', namespace: home, annotations } });
  }
  expect(await specs.ok('apply --delete')).toBe('Environment old deleted\n4 objects: 3 unchanged, 1 deleted.\n');
  expect(await namesOf(environments, production)).toEqual(['old']);
});

test('a file that was left empty stops --delete, unless there is nothing to delete', async () => {
  const specs = shop(pkg('code'), fn('a', 'code'));
  specs.write('placeholder.yaml', '');
  await specs.ok('apply --delete');
  specs.write('all.yaml', '');
  const { code, stderr } = await specs.run('apply --delete');
  expect([code, writes]).toEqual([1, []]);
  expect(stderr).toContain('all.yaml is empty, and --delete would remove 2 objects');
});

test("a canary's weights and alias stay until their specs change", async () => {
  const canary = (trigger) => object('CanaryConfig', trigger, { trigger, newfunction: 'b', oldfunction: 'a' });
  const documents = (a, version) => [
    ...[pkg('code'), fn('a', 'code'), fn('b', 'code'), canary('split'), canary('prod')],
    ...['split', 'plain'].map((name) => route(name, { type: 'function-weights', functionweights: { a, b: 100 - a } })),
    route('prod', { ...to('a'), alias: 'prod' }),
    object('FunctionAlias', 'prod', { functionName: 'a', version }),
  ];
  const specs = shop(...documents(100, 'a-v1'));
  await specs.ok();
  const moved = { spec: { functionref: { functionweights: { a: 60, b: 40 } } } };
  for (const name of ['split', 'plain']) await patch(httpTriggers, name, moved);
  const { uid } = (await get(functions, 'a')).metadata;
  await patch(functionAliases, 'prod', {
    metadata: { ownerReferences: [{ apiVersion: 'fission.io/v1', kind: 'Function', name: 'a', uid }] },
    spec: { weight: 60, secondaryVersion: 'a-v2' },
  });
  expect(await specs.ok()).toMatch(/^HTTPTrigger plain updated\n\d+ objects/);

  specs.declare(...documents(90, 'a-v3'));
  await specs.ok();
  expect((await get(httpTriggers, 'split')).spec.functionref.functionweights).toEqual({ a: 90, b: 10 });
  expect((await get(functionAliases, 'prod')).spec).toEqual({ functionName: 'a', version: 'a-v3' });
  expect(await specs.ok('destroy')).toContain('FunctionAlias prod deleted');
});

test("a tenant's apply that is cut at each write in turn is finished by the next", async () => {
  const specs = shop(pkg('code'), fn('a', 'code'), route('a', to('a')));
  const isOutside = (path) => !path.includes(`/namespaces/${namespace}/`);
  refuses = ({ path }) => isOutside(path);
  await specs.ok();
  specs.write('../a.js', 'two');
  specs.declare(pkg('code'), fn('b', 'code'), route('b', to('b')));
  refuses = ({ method, path }) => isOutside(path) || (method !== 'GET' && writes.length > 0);
  const codes = [];
  for (let attempt = 0; attempt < 5; attempt++) codes.push((await specs.run('apply --delete')).code);
  expect(codes).toEqual([1, 1, 1, 1, 0]);
  refuses = ({ path }) => isOutside(path);
  expect(await specs.ok('apply --delete')).toBe(UP_TO_DATE);
  expect([await namesOf(functions), await namesOf(httpTriggers)]).toEqual([['b'], ['b']]);
  expect(await specs.ok('list -A')).toContain('HTTPTrigger');
  expect(await specs.ok('destroy --force')).toContain('Environment node deleted');
});

test('an encrypted Secret is neither applied nor deleted', async () => {
  const specs = shop(secret({ password: 'real' }));
  await specs.ok();
  specs.declare({ ...secret({ password: 'ENC[…]' }), sops: { version: '3' } });
  expect([await specs.ok('apply --delete'), writes]).toEqual([UP_TO_DATE, []]);
});

test('fn update --spec copies a function that the specs lack, without what its build made', async () => {
  await shop(pkg('code', 'source'), fn('a', 'code')).ok();
  await patch(packages, 'code', { spec: { deployment: { type: 'literal', literal: btoa('built') } } });
  await client.patchStatus(packages, { namespace, name: 'code' }, { status: { buildstatus: 'succeeded' } });
  const { specdir, ok } = shop();
  await relay.run(`fn update a --ft 7 --spec --specdir ${specdir} -n ${namespace}`);
  expect(readFileSync(join(specdir, 'function-a.yaml'), 'utf8')).not.toMatch(/deployment|uid|status/);
  await ok('apply --allowconflicts');
  expect((await get(functions, 'a')).spec.functionTimeout).toBe(7);
});

test('--validation=false lets a trigger call a function from elsewhere', async () => {
  const specs = shop(route('a', to('outside')));
  expect((await specs.run('apply')).code).toBe(1);
  const warned = { code: 0, stderr: expect.stringContaining('which is not in the specs or on the platform') };
  expect(await specs.run('apply --validation=false')).toMatchObject(warned);
});

test("--commitlabel says how each object's file stands in Git", async () => {
  const specs = shop();
  const identity = ['-c', 'user.name=test', '-c', 'user.email=test@example.com', '-c', 'commit.gpgsign=false'];
  const git = (line) => execFileSync('git', [...identity, ...line.split(' ')], { cwd: join(specs.specdir, '..') });
  const declare = (name, note = '') =>
    specs.write(`${name}.yaml`, yamlOf({ ...environment, metadata: { name } }) + note);
  for (const name of ['edited', 'indexed']) declare(name);
  for (const line of ['init -q', 'add .', 'commit -qm first']) git(line);
  for (const name of ['added', 'edited', 'indexed', 'unknown']) declare(name, '# changed\n');
  git('add specs/added.yaml specs/indexed.yaml');
  await specs.ok('apply --commitlabel');
  const id = git('rev-parse HEAD').toString().trim();
  const labels = (await client.list(environments, { namespace })).map(({ metadata }) => metadata.labels.commit);
  expect(labels).toEqual(['staged', `${id}-unstaged`, `${id}-staged`, id, 'untracked']);
});
