import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { endpointSlices, functions, secrets, tenants } from '@isomer/api';
import { USER_TOKEN_HEADER } from '@isomer/protocol/discovery';
import { eventually } from '@isomer/service/testing';
import { afterAll, expect, test } from '@jest/globals';
import { buildSync } from 'esbuild';
import { QUICK_START } from '../../../e2e/support/quick-start.ts';
import { nodeRuntime, ProcessDriver } from '../src/index.ts';
import { openApi, runExecutor, settingsWith, surroundings } from './support/platform.ts';

const api = await openApi();
// Bundled as it is shipped, since each of many instances would otherwise strip the types from its source.
const RUNTIME = join(api.directory, 'runtime.mjs');
buildSync({
  entryPoints: [fileURLToPath(new URL('../../runtime-node/src/main.ts', import.meta.url))],
  outfile: RUNTIME,
  bundle: true,
  format: 'esm',
  platform: 'node',
  banner: { js: "import { createRequire } from 'node:module'; const require = createRequire(import.meta.url);" },
});
const { client, addNamespace, onboard, changeTenant, addFunction, reaches } = api;
const driver = await ProcessDriver.open({
  ...surroundings,
  directory: join(api.directory, 'work'),
  runtimes: [nodeRuntime(process.execPath, RUNTIME, QUICK_START)],
  variables: {},
  maxSpares: 10,
});
const executor = await runExecutor({ client, driver, settings: settingsWith({}) });
const { place, serving, about, report, send } = executor;
afterAll(async () => {
  await executor.stop();
  await api.close();
});

const ask = (path) => fetch(`${executor.url}/v1/namespaces/${path}`, { headers: { [USER_TOKEN_HEADER]: api.token } });
const instancesIn = async (namespace) => (await ask(`${namespace}/instances`)).json();
const has = (namespace, names) =>
  eventually(async () =>
    expect((await instancesIn(namespace)).map((each) => each.function ?? each.state).sort()).toEqual(names),
  );
const call = async ({ host, port }) => (await fetch(`http://${host}:${port}/`)).text();
const ALWAYS = { ExecutorType: 'newdeploy', MinScale: 1, MaxScale: 1 };

test.concurrent('a tenant is served from its onboarding to its deletion, but not while it is suspended', async () => {
  await addNamespace('acme', 1);
  const secret = { name: 'words', namespace: 'acme' };
  await client.create(secrets, { metadata: secret, data: { WORD: btoa('one') } });
  const fn = await addFunction('acme', 'a', { envFrom: [{ secretRef: { name: 'words' } }] }, ALWAYS);
  const logs = () => ask('acme/functions/a/logs');
  expect((await logs()).status).toBe(404);

  await onboard('acme');
  await reaches(fn, 'Available');
  await has('acme', ['a', 'spare']);
  expect((await instancesIn('acme')).map((each) => each.memoryLimitBytes)).toEqual([2 ** 28, 2 ** 28]);
  await client.patch(secrets, secret, { data: { WORD: btoa('two') } });
  await eventually(async () => expect(await call(serving(fn)[0])).toBe('two'));

  // A router that cuts a call doubts its instance, which is then ended in the middle of a probe.
  await has('acme', ['a', 'spare']);
  const { name: instanceId, pid } = (await instancesIn('acme')).find((each) => each.function === 'a');
  process.kill(pid, 'SIGSTOP');
  send({ type: 'doubt', functionUid: fn.metadata.uid, instanceId, patienceMs: 60_000 });
  await eventually(() => expect(about(fn, 'doubted')).toHaveLength(1));
  await changeTenant('acme', { suspended: true });
  await reaches(fn, 'TenantSuspended');
  await has('acme', []);
  const kept = await (await logs()).text();
  expect(kept).toContain('called');
  expect(kept).not.toContain('stopped answering');
  expect((await place(fn)).message).toContain('suspended');

  await changeTenant('acme', { suspended: false });
  await reaches(fn, 'Available');
  await client.delete(tenants, { name: 'acme' });
  await has('acme', []);
  await eventually(async () => expect(await client.list(endpointSlices, { namespace: 'acme' })).toEqual([]));

  await onboard('acme');
  await has('acme', ['a', 'spare']);
  expect(await (await logs()).text()).not.toContain('called');
});

test.concurrent('the quota of instances goes to functions before spares, and to calls before idle instances', async () => {
  await addNamespace('small', 3);
  await onboard('small', { quotas: { instances: 2 } });
  const [a, b, c] = await Promise.all(['a', 'b', 'c'].map((name) => addFunction('small', name)));
  await has('small', ['spare', 'spare']);
  report(a, { running: { [(await place(a)).id]: 1 } });
  await has('small', ['a', 'spare']);
  const second = await place(b);
  report(b, { running: { [second.id]: 1 } });
  expect(await place(c, 1000)).toMatchObject({ quota: 'instances', message: expect.stringContaining('"instances"') });

  report(b, { running: { [second.id]: 0 } });
  await place(c);
  await has('small', ['a', 'c']);

  await client.patch(functions, c.metadata, { spec: { env: [{ name: 'WORD', value: 'new' }] } });
  const announced = about(c, 'instances').length;
  await eventually(async () => expect(await call(serving(c)[0])).toBe('new'));
  expect(
    about(c, 'instances')
      .slice(announced)
      .map((each) => each.serving.length),
  ).toEqual([1]);

  await changeTenant('small', { quotas: { instances: 1 } });
  await has('small', ['a']);
});

test.concurrent('functions beyond a quota say so, and start when there is room', async () => {
  await addNamespace('few');
  await onboard('few', { quotas: { functions: 1, memoryPerFunction: '512Mi' } });
  const first = await addFunction('few', 'z');
  await reaches(first, 'PackageReady');
  const second = await addFunction('few', 'a', { resources: { limits: { memory: '512Mi' } } }, ALWAYS);
  expect((await reaches(second, 'QuotaExceeded')).message).toContain('"functions"');
  expect((await place(second)).quota).toBe('functions');
  await client.delete(functions, first.metadata);
  await reaches(second, 'Available');

  const { id } = serving(second)[0];
  await client.patch(functions, second.metadata, { spec: { resources: { limits: { memory: '1Gi' } } } });
  expect((await reaches(second, 'QuotaExceeded')).message).toMatch(
    /1024 MiB.*"memoryPerFunction" allows 512 MiB.*keeps serving/s,
  );
  expect(serving(second)[0].id).toBe(id);
  await changeTenant('few', { quotas: { memoryPerFunction: '128Mi' } });
  await has('few', []);
  expect((await place(second)).quota).toBe('memoryPerFunction');
});
