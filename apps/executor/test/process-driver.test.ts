import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { nodeRuntime, ProcessDriver } from '../src/index.ts';

test('a start can be cancelled while its code is still downloading', async () => {
  const directory = await mkdtemp(join(tmpdir(), 'isomer-driver-'));
  const storage = { download: () => new Promise(() => {}) };
  const runtimes = [nodeRuntime(process.execPath, 'never-run.js')];
  const driver = await ProcessDriver.open({ directory, storage, runtimes, variables: {}, maxSpares: 0 });
  const revision = {
    function: { uid: 'u', namespace: 'default' },
    template: { environment: { spec: { runtime: { image: 'node-env' } } } },
    code: { sha256: '0', source: { archiveId: 'stalled' } },
  };
  const cancel = new AbortController();
  const started = driver.start(revision, () => {}, cancel.signal).finally(() => rm(directory, { recursive: true }));
  cancel.abort(new Error('superseded'));
  await expect(started).rejects.toThrow('superseded');
});
