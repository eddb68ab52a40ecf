import { randomBytes } from 'node:crypto';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { configMaps } from '@isomer/api';
import { connect } from '@isomer/controller';
import { eventually } from '@isomer/service/testing';
import { afterAll, beforeAll, expect, jest, test } from '@jest/globals';
import { APPROVAL } from '../support/code.ts';
import { textAt, User } from './cli-support.ts';

const user = new User({ resident: true });

/** With `?until=` it notes that it has started, and waits for that file. The padding makes it an uploaded archive. */
const SHOP = `const { existsSync, writeFileSync } = require('node:fs');
module.exports = async ({ request: { query } }) => {
  if (query.until) writeFileSync(query.until + '.started', '');
  while (query.until && !existsSync(query.until)) await new Promise((done) => setTimeout(done, 20));
  return { status: 200, body: 'open' };
};
// ${randomBytes(150_000).toString('hex')}
`;

const exits = (code: number, message: string) => ({ code, stderr: expect.stringContaining(message) });
const statusAt = async (url: string, init?: RequestInit) => {
  const response = await fetch(url, init);
  await response.arrayBuffer();
  return response.status;
};
const exported = (...path: string[]) => readFileSync(join(user.folder, ...path), 'utf8');

// One tenant's life, in order.
jest.setTimeout(120_000);

let url: string;
beforeAll(async () => {
  await user.up();
  user.write({ 'shop.js': SHOP, 'approval.json': APPROVAL });
});
afterAll(() => user.leave());

test('a tenant is onboarded, deploys under its own path, and is told why it cannot have a host', async () => {
  expect(await user.ok('tenant enable acme --functions 5')).toBe("tenant 'acme' created");
  url = await user.ok('deploy shop.js -n acme --state');
  expect([new URL(url).pathname, await textAt(url)]).toEqual(['/acme/shop', 'open']);
  const [host, kubeconfig] = await Promise.all([
    user.run('deploy shop.js -n acme --name site --host shop.example'),
    user.run('tenant kubeconfig acme'),
    user.ok('fn state set shop -n acme --key cart --value full'),
    user.ok('secret set db -n acme PASSWORD=hunter2'),
    user.ok('wf create approval -f approval.json -n acme').then(() => user.ok('wf run approval -n acme')),
  ]);
  expect(host).toMatchObject(exits(1, 'HostNotAllowed'));
  expect(kubeconfig).toMatchObject(exits(1, 'no RBAC'));
});

test('an API key opens its routes until it is revoked', async () => {
  const [key] = await Promise.all([
    user.ok('apikey create app -n acme'),
    user.ok('route update shop -n acme --require-api-key'),
  ]);
  const withKey = { headers: { 'x-api-key': key } };
  await eventually(async () => expect([await statusAt(url), await statusAt(url, withKey)]).toEqual([401, 200]));
  expect(await user.json('apikey list -n acme')).toMatchObject([{ name: 'app', id: key.split('_')[2] }]);
  await user.ok('apikey revoke app -n acme');
  await eventually(async () => expect(await statusAt(url, withKey)).toBe(401));
  await user.ok('route update shop -n acme --require-api-key=false');
});

test('suspension cuts a queued call short, and it runs again after resuming', async () => {
  const id = await user.ok(`fn test shop -n acme --async -q until=${join(user.folder, 'go')}`);
  await eventually(() => expect(readdirSync(user.folder)).toContain('go.started'));
  await user.ok('tenant suspend acme');
  await eventually(async () => expect(await (await fetch(url)).json()).toMatchObject({ reason: 'tenant_suspended' }));
  expect((await user.run(`fn result ${id} -n acme`)).code).toBe(3);
  user.write({ go: '' });
  await user.ok('tenant resume acme');
  expect(await user.ok(`fn result ${id} -n acme --wait`)).toBe('open');
});

test('a call past a quota gets 429 with its name, and the status shows quotas against use', async () => {
  expect(await user.ok('tenant enable acme --calls-per-minute 2')).toBe("tenant 'acme' updated");
  await eventually(async () => {
    const { status, headers, body } = await fetch(url);
    await body?.cancel();
    expect([status, headers.get('x-isomer-limit'), headers.has('retry-after')]).toEqual([429, 'callsPerMinute', true]);
  });
  const [status, list] = await Promise.all([user.ok('tenant status acme'), user.ok('tenant list -o wide')]);
  expect(status).toMatch(/^Ready +True.*^functions +2 +5$/ms);
  expect(list).toMatch(/^acme +acme +True .*callsPerMinute=2/m);
});

test('disabling stops its functions, and its code and data can still be exported', async () => {
  const [disable, purge] = await Promise.all([
    user.run('tenant disable acme'),
    user.run('tenant purge acme --confirm acme'),
  ]);
  expect(disable).toMatchObject(exits(1, '2 functions: shop, site'));
  expect(purge).toMatchObject(exits(1, 'tenant disable'));
  expect(await user.run('tenant disable acme --force')).toMatchObject(exits(0, 'Kept:'));
  await eventually(async () => expect(await statusAt(url)).toBe(404));

  const [folder, typo, check] = await Promise.all([
    user.ok('tenant export acme'),
    user.run('tenant export acne'),
    user.run('check -n acme'),
  ]);
  expect(typo).toMatchObject(exits(1, 'no namespace "acne"'));
  expect(check).toMatchObject({ code: 1, stdout: expect.stringContaining('tenant enable acme') });
  const { resources, archives, records } = JSON.parse(exported(folder, 'export.json'));
  expect(resources).toEqual({
    Secret: 1,
    Environment: 1,
    Package: 2,
    Function: 2,
    HTTPTrigger: 2,
    Workflow: 1,
    WorkflowRun: 1,
  });
  expect(records).toMatchObject({ state: 1, event: 2, message: 1 });
  expect(exported(folder, archives[0].file)).toBe(SHOP);
  expect(exported(folder, 'store.ndjson')).toContain(btoa('full'));
  const [started] = exported(folder, 'store.ndjson').match(/^.*"RunStarted".*$/m);
  expect(atob(JSON.parse(started).payload)).toMatch(/^(?!.*secret).*"approve"/);
  expect(exported(folder, 'resources/01-secrets.yaml')).toContain(btoa('hunter2'));
  expect(exported(folder, 'resources/05-functions.yaml')).not.toMatch(/uid:|resourceVersion:|finalizers:|status:/);
});

test('a purge says that it waits for the lock of one that died', async () => {
  const client = await connect({ kubeconfig: join(user.home, 'kubeconfig') });
  const lock = (lockedUntil: string | null) =>
    client.patch(configMaps, { namespace: 'fission', name: 'isomer-tenancy-acme' }, { data: { lockedUntil } });
  await lock(String(Date.now() + 120_000));
  expect(await user.run('tenant purge acme --confirm acme --timeout 1s')).toMatchObject(exits(1, 'This waits'));
  await lock(null);
  await client.close();
});

test('after a purge, a new tenant of the same name starts empty', async () => {
  expect(await user.ok('tenant purge acme --confirm acme')).toMatch(/purged, with 2 archives, .* 1 message/);
  await user.ok('tenant enable acme');
  const { resources, archives, records } = JSON.parse(
    exported(await user.ok('tenant export acme -o second'), 'export.json'),
  );
  expect({ resources, archives, records }).toEqual({
    resources: {},
    archives: [],
    records: { state: 0, event: 0, message: 0 },
  });
  expect(await statusAt(url)).toBe(404);
});

test('at storedBytes, code that would go inside its Package is refused too', async () => {
  user.write({ 'small.js': '// padding\n'.repeat(100) });
  const create = (name: string) => user.run(`pkg create ${name} -n acme --env node --code small.js`);
  expect((await create('first')).code).toBe(0);
  await user.ok('tenant enable acme --stored-bytes 1Ki');
  let attempt = 0;
  await eventually(async () => expect(await create(`more-${attempt++}`)).toMatchObject(exits(1, 'storedBytes')));
});
