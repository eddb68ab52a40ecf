import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { configMaps, leases } from '@isomer/api';
import { createClient } from '@isomer/controller';
import { startEmbeddedApi } from '@isomer/embedded-api';
import { Registry, silentLogger } from '@isomer/service';
import { eventually, ManualClock } from '@isomer/service/testing';
import { afterEach, beforeEach, expect, test } from '@jest/globals';
import { contend } from '../src/leadership.ts';

const ref = (name) => ({ namespace: 'default', name });
const write = (client) => client.create(configMaps, { metadata: ref('written') });

let [directory, api, admin, clock, executor, leading, stopping] = [];

/** The leader is slow to stop, as one is with requests under way. */
beforeEach(async () => {
  directory = await mkdtemp(join(tmpdir(), 'isomer-leadership-'));
  api = await startEmbeddedApi({ log: silentLogger, directory });
  const connect = async () => createClient({ server: api.url, ca: api.ca, token: api.token });
  [admin, clock, stopping] = [await connect(), new ManualClock(), { ...Promise.withResolvers(), hasBegun: false }];
  const lead = Promise.withResolvers();
  const where = { namespace: 'default', podName: 'a', podIp: '127.0.0.1', host: '127.0.0.1', port: 0 };
  executor = await contend({
    ...{ ...where, connect, clock, registry: new Registry(), log: silentLogger },
    async lead(client) {
      lead.resolve(client);
      return { port: 0, stop: () => Object.assign(stopping, { hasBegun: true }).promise };
    },
  });
  leading = await lead.promise;
});

afterEach(async () => {
  stopping.resolve();
  await executor.stop();
  await Promise.all([admin.close(), api.close()]);
  await rm(directory, { recursive: true });
});

test('a leader that loses its Lease can write nothing while it winds down', async () => {
  await admin.patch(leases, ref('isomer-executor'), { spec: { holderIdentity: 'a rival' } });
  await eventually(async () => {
    await clock.advance(500);
    expect(stopping.hasBegun).toBe(true);
  });
  await expect(write(leading)).rejects.toThrow();
  expect(await admin.get(configMaps, ref('written'))).toBeUndefined();
});

test('one that is told to stop finishes its writes first', async () => {
  void executor.stop();
  await eventually(() => expect(stopping.hasBegun).toBe(true));
  expect(await write(leading)).toMatchObject({ metadata: ref('written') });
});
