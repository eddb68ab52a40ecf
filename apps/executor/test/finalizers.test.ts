import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { configMaps } from '@isomer/api';
import { createClient } from '@isomer/controller';
import { startEmbeddedApi } from '@isomer/embedded-api';
import { STATE_FINALIZER } from '@isomer/protocol/state-token';
import { silentLogger } from '@isomer/service';
import { afterAll, expect, test } from '@jest/globals';
import { hasFissionFinalizer, releaseFissionFinalizers } from '../src/finalizers.ts';

const directory = mkdtempSync(join(tmpdir(), 'isomer-finalizers-'));
const api = await startEmbeddedApi({ directory, log: silentLogger });
const client = createClient({ server: api.url, ca: api.ca, token: api.token });
afterAll(async () => {
  await client.close();
  await api.close();
  rmSync(directory, { recursive: true });
});

test.each([
  ['all', undefined, ['example.com/hold']],
  ['all-but-kept', [STATE_FINALIZER], [STATE_FINALIZER, 'example.com/hold']],
])("releases Fission's finalizers: %s", async (name, keep, left) => {
  const finalizers = ['fission.io/function-cleanup', STATE_FINALIZER, 'example.com/hold'];
  const held = await client.create(configMaps, { metadata: { name, finalizers } });
  expect(hasFissionFinalizer(held, keep)).toBe(true);
  await releaseFissionFinalizers(client, configMaps, held, keep);
  const released = await client.get(configMaps, { name });
  expect([released.metadata.finalizers, hasFissionFinalizer(released, keep)]).toEqual([left, false]);
});
