import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { DatabaseSync } from 'node:sqlite';
import { fileURLToPath } from 'node:url';
import { afterEach, expect, test } from '@jest/globals';
import { QUICK_START_FROM_SOURCE } from '../../../e2e/support/quick-start.ts';
import { configMap, environment, NAMESPACES, namesOf, pathsIn, summaryOf } from './support/objects.ts';
import { Fixtures } from './support/server.ts';

const fixtures = new Fixtures();
const { configMaps, environments } = pathsIn('default');
const versionOf = (object) => Number(object.metadata.resourceVersion);
afterEach(() => fixtures.dispose());

async function startProcess(directory) {
  const script = fileURLToPath(new URL('support/serve.ts', import.meta.url));
  const child = spawn(process.execPath, [...QUICK_START_FROM_SOURCE, '--no-warnings', script, directory], {
    stdio: ['pipe', 'pipe', 'inherit'],
  });
  const exited = once(child, 'exit');
  const kill = () => child.kill('SIGKILL') && exited;
  fixtures.defer(kill);
  for await (const line of createInterface({ input: child.stdout }))
    return { api: fixtures.client(JSON.parse(line)), kill };
  throw new Error('The server did not start.');
}

/** Runs `use` on the database of a server that is not running. */
function withDatabase(directory, use) {
  const database = new DatabaseSync(join(directory, 'resources.db'));
  try {
    return use(database);
  } finally {
    database.close();
  }
}

test('every write that was acknowledged survives kill -9', async () => {
  const directory = fixtures.directory();
  const { api, kill } = await startProcess(directory);
  const acknowledged = [];
  const writers = Promise.allSettled(
    Array.from({ length: 4 }, async () => {
      for (;;) {
        acknowledged.push(await api.create(configMaps, { metadata: { generateName: 'c-' }, data: { a: 'b' } }));
        if (acknowledged.length === 100) kill();
      }
    }),
  );
  await writers;
  await kill();
  expect(acknowledged.length).toBeGreaterThanOrEqual(100);

  const restarted = (await fixtures.server({ directory })).api;
  expect((await restarted.get(configMaps)).items).toEqual(expect.arrayContaining(acknowledged));
  expect(versionOf(await restarted.create(configMaps, configMap('next')))).toBeGreaterThan(
    Math.max(...acknowledged.map(versionOf)),
  );
});

test('a restart keeps the credentials, and never gives a resource version out again', async () => {
  const { server, api, directory } = await fixtures.server();
  const created = await api.create(configMaps, configMap('a'));
  await api.must('DELETE', `${configMaps}/a`);
  await server.close();
  const again = await fixtures.server({ directory });
  expect([again.server.ca, again.server.token]).toEqual([server.ca, server.token]);
  expect(versionOf(await again.api.create(configMaps, configMap('a')))).toBe(versionOf(created) + 2);
});

test('after a restart a watch resumes if it has missed nothing, and gets 410 if it has', async () => {
  const { server, api, directory } = await fixtures.server();
  const resourceVersion = versionOf(await api.create(environments, environment('seen')));
  await api.create(configMaps, configMap('missed'));
  await server.close();
  const restarted = (await fixtures.server({ directory })).api;
  await restarted.create(environments, environment('new'));
  expect(summaryOf(await (await restarted.watch(environments, { resourceVersion })).take(1))).toEqual(['ADDED new']);
  const behind = await restarted.watch(configMaps, { resourceVersion });
  expect(await behind.take()).toMatchObject([{ type: 'ERROR', object: { code: 410, reason: 'Expired' } }]);
});

test('only its user can read its files', async () => {
  const { directory } = await fixtures.server({ directory: join(fixtures.directory(), 'new', 'api') });
  const modeOf = (name) => (statSync(join(directory, name)).mode & 0o777).toString(8);
  const modes = Object.fromEntries(['.', ...readdirSync(directory)].map((name) => [name, modeOf(name)]));
  expect(modes).toEqual({
    '.': '700',
    'resources.db': '600',
    'resources.db-wal': '600',
    'tls.pem': '600',
    token: '600',
  });
});

test('damaged credentials are replaced, and an empty token lets nobody in', async () => {
  const { server, directory } = await fixtures.server();
  await server.close();
  writeFileSync(join(directory, 'token'), '');
  writeFileSync(join(directory, 'tls.pem'), readFileSync(join(directory, 'tls.pem')).subarray(0, 400));
  const { api } = await fixtures.server({ directory });
  expect(namesOf(await api.get(NAMESPACES))).toEqual(['default', 'fission']);
  for (const authorization of ['', 'Bearer ', `Bearer ${server.token}`]) {
    expect((await api.send('GET', NAMESPACES, undefined, { authorization })).status).toBe(401);
  }
});

test('a directory that another process uses is refused', async () => {
  const directory = fixtures.directory();
  await startProcess(directory);
  await expect(fixtures.server({ directory })).rejects.toMatchObject({ code: 'ALREADY_RUNNING' });
});

test('a taken port is refused, and the directory is free again', async () => {
  const { port } = (await fixtures.server()).server;
  const directory = fixtures.directory();
  await expect(fixtures.server({ directory, port })).rejects.toMatchObject({ code: 'EADDRINUSE' });
  expect(await (await fixtures.server({ directory })).api.get('/readyz')).toBe('ok');
});

test('a database from a newer release, or a file that is none, is refused with advice', async () => {
  const directory = fixtures.directory();
  withDatabase(directory, (database) => database.exec('pragma user_version = 99'));
  const tooNew = { code: 'DATABASE_TOO_NEW', message: expect.stringContaining('99'), hint: expect.any(String) };
  await expect(fixtures.server({ directory })).rejects.toMatchObject(tooNew);
  writeFileSync(join(directory, 'resources.db'), 'not a database\n'.repeat(100));
  await expect(fixtures.server({ directory })).rejects.toMatchObject({ code: 'DATABASE_DAMAGED' });
});
