import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';
import { createSigningFetch, deriveKey } from '@isomer/hmac-auth';
import { createStorageClient } from '@isomer/protocol/storage-client';
import { eventually } from '@isomer/service/testing';
import { expect, test } from '@jest/globals';
import { QUICK_START_FROM_SOURCE } from '../../../e2e/support/quick-start.ts';
import { api, defer, filesIn, fileWith, masters, newPath, read, serverWith, startStorage } from './support.ts';

async function spawnStorage(directory) {
  const env = {
    KUBECONFIG: fileWith(api.kubeconfig),
    FISSION_INTERNAL_AUTH_SECRET: masters.current,
    STORAGE_DIRECTORY: directory,
    STORAGE_HOST: '127.0.0.1',
    STORAGE_PORT: '0',
    STORAGE_IMPORT_ALLOW_LOOPBACK: 'true',
    METRICS_HOST: '127.0.0.1',
    METRICS_PORT: '0',
    LOG_LEVEL: 'debug',
  };
  const child = spawn(
    process.execPath,
    [...QUICK_START_FROM_SOURCE, fileURLToPath(new URL('../src/main.ts', import.meta.url))],
    { env },
  );
  const exited = once(child, 'exit');
  const kill = () => child.kill('SIGKILL') && exited;
  defer(kill);
  const output = [];
  for await (const line of createInterface({ input: child.stderr })) {
    if (line.includes('"listening"')) return { url: JSON.parse(line).url, kill };
    output.push(line);
  }
  throw new Error(output.join('\n'));
}

test('after kill -9, what was acknowledged is there and what was half written is gone', async () => {
  const directory = newPath();
  const { url, kill } = await spawnStorage(directory);
  const client = createStorageClient({
    url,
    fetch: createSigningFetch({ key: deriveKey(masters.current, 'storagesvc') }),
  });
  const { id } = await client.upload(fileWith('code'), 'team');
  const origin = await serverWith((_, response) => response.write('half'));
  const interrupted = client.importUrl({ url: origin.url, namespace: 'team' }).catch((error) => error);
  await eventually(() => expect(origin.requests).toHaveLength(1));
  await kill();
  expect(await interrupted).toMatchObject({ code: 'STORAGE_UNREACHABLE' });
  expect(filesIn(directory)).toHaveLength(2);

  const { service } = await startStorage({ STORAGE_DIRECTORY: directory });
  expect(filesIn(directory)).toHaveLength(1);
  expect(String(await read(service, id))).toBe('code');
});
