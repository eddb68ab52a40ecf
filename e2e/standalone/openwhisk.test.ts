import { execFile } from 'node:child_process';
import { mkdtempDisposable, readFile, stat } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { parseEnv, promisify } from 'node:util';
import { expect, test } from '@jest/globals';
import openwhisk from 'openwhisk';
import { eventually } from '../support/patience.ts';
import { CLI, Platform } from '../support/platform.ts';
import { QUICK_START } from '../support/quick-start.ts';

test("wskprops outlasts a restart, and a tenant's export and purge cover its entities and activations", async () => {
  await using directory = await mkdtempDisposable(join(tmpdir(), 'isomer-openwhisk-'));
  const home = directory.path;
  const isomer = async (line) => {
    const options = { env: { ISOMER_HOME: home }, cwd: home };
    return (await promisify(execFile)(process.execPath, [...QUICK_START, CLI, ...line.split(' ')], options)).stdout;
  };
  await (await Platform.start({ home }))[Symbol.asyncDispose]();
  const { APIHOST: apihost, AUTH } = parseEnv(await readFile(join(home, 'wskprops'), 'utf8'));
  await using _platform = await Platform.start({ home });
  expect(await openwhisk({ apihost, api_key: AUTH }).namespaces.list()).toEqual(['default']);
  expect((await stat(join(home, 'wskprops'))).mode & 0o777).toBe(0o600);

  const onboard = async () => {
    await isomer('tenant enable acme');
    const client = openwhisk({ apihost, api_key: (await isomer('openwhisk key create -n acme')).trim() });
    await eventually(() => client.namespaces.list());
    return client;
  };
  const first = await onboard();
  await first.actions.create({ name: 'Echo', action: 'function main(given) { return given; }' });
  const { activationId } = await first.actions.invoke({ name: 'Echo', blocking: true });
  await eventually(() => first.activations.get(activationId));
  await isomer('tenant disable acme --force');
  await isomer('tenant export acme -o export');
  expect(await readFile(join(home, 'export/resources/05-functions.yaml'), 'utf8')).toContain('openwhisk-name: Echo');
  expect(await readFile(join(home, 'export/store.ndjson'), 'utf8')).toContain(activationId);

  await isomer('tenant purge acme --confirm acme');
  const next = await onboard();
  await expect(first.actions.list()).rejects.toMatchObject({ statusCode: 401 });
  await expect(next.activations.get(activationId)).rejects.toMatchObject({ statusCode: 404 });
  expect([await next.actions.list(), await next.activations.list()]).toEqual([[], []]);
  const keys = JSON.parse(await isomer('openwhisk key list -n acme -o json'));
  expect(keys.map(({ state }) => state).sort()).toEqual(['active', 'ended']);
});
