import { join } from 'node:path';
import { functions, packages } from '@isomer/api';
import { eventually } from '@isomer/service/testing';
import { afterAll, expect, test } from '@jest/globals';
import { nodeRuntime, ProcessDriver } from '../src/index.ts';
import { RESTAMP_WAIT_MS } from '../src/restamp-waits.ts';
import { openApi, runExecutor, settingsWith, surroundings } from './support/platform.ts';

const api = await openApi();
const { client } = api;
/** Time stands still, but timers fire soon. */
let now = Date.now();
const clock = {
  ...surroundings.clock,
  now: () => now,
  after: (ms, action) => surroundings.clock.after(ms === RESTAMP_WAIT_MS ? 20 : ms, action),
};
const driver = await ProcessDriver.open({
  ...surroundings,
  directory: join(api.directory, 'work'),
  runtimes: [nodeRuntime(process.execPath, 'never-started.mjs', [])],
  variables: {},
  maxSpares: 0,
});
const settings = settingsWith({ FISSION_RESOURCE_NAMESPACES: 'shop' });
const executor = await runExecutor({ client, driver, clock, settings });
afterAll(async () => {
  await executor.stop();
  await api.close();
});

const observes = ({ metadata }, generation) =>
  eventually(async () => {
    const fn = await client.get(functions, metadata);
    expect(JSON.stringify(fn.status)).toContain(`Package/code@${generation}`);
    return fn;
  });

test("Fission's `fn update` meets no conflict between its two writes, and one that stops halfway only delays the status", async () => {
  await api.addNamespace('shop');
  const code = { name: 'code', namespace: 'shop' };
  const stamped = (resourceversion) => ({ package: { packageref: { ...code, resourceversion } } });
  const created = [
    await api.addFunction('shop', 'updated', stamped('1')),
    await api.addFunction('shop', 'abandoned', stamped('1')),
    await api.addFunction('shop', 'unstamped'),
  ];
  const [updated, abandoned, unstamped] = await Promise.all(created.map((fn) => observes(fn, 1)));

  const pkg = await client.patch(packages, code, { spec: { deployment: { literal: btoa('other') } } });
  await observes(unstamped, 2);
  await client.replace(functions, { ...updated, spec: { ...updated.spec, ...stamped(pkg.metadata.resourceVersion) } });
  await observes(updated, 2);

  await observes(abandoned, 1);
  now += RESTAMP_WAIT_MS;
  await observes(abandoned, 2);
});
