import { httpTriggers, packages } from '@isomer/api';
import { expect, jest, test } from '@jest/globals';
import { writeConditions } from '../src/index.ts';
import { ref, startCluster } from './support/fixtures.ts';

const ready = { type: 'Ready', status: 'True', reason: 'RouteAdmitted' } as const;
const admitted = { ...ready, type: 'RouteAdmitted' };

async function setUp() {
  const { client } = await startCluster();
  const spec = { relativeurl: '/a', methods: ['GET'], functionref: { type: 'name', name: 'a' } };
  await client.create(httpTriggers, { metadata: ref('a'), spec });
  return { client, read: () => client.get(httpTriggers, ref('a')) };
}

test('conditions carry the generation, sit beside others, and are not written twice', async () => {
  const { client, read } = await setUp();
  await writeConditions(client, httpTriggers, await read(), [admitted]);
  await client.patch(httpTriggers, ref('a'), { spec: { relativeurl: '/b' } });
  await writeConditions(client, httpTriggers, await read(), [ready]);
  expect((await read()).status.conditions).toMatchObject([
    { ...admitted, observedGeneration: 1 },
    { ...ready, observedGeneration: 2 },
  ]);

  const writes = jest.spyOn(client, 'patchStatus');
  await writeConditions(client, httpTriggers, await read(), [ready], { absent: null });
  expect(writes).not.toHaveBeenCalled();
});

test('other status fields are written, left alone when equal, and removed by null', async () => {
  const { client } = await startCluster();
  const read = () => client.get(packages, ref('a'));
  await client.create(packages, { metadata: ref('a'), spec: { environment: ref('nodejs') } });
  await writeConditions(client, packages, await read(), [], { buildstatus: 'failed', buildlog: 'oops' });
  const writes = jest.spyOn(client, 'patchStatus');
  await writeConditions(client, packages, await read(), [], { buildstatus: 'failed' });
  expect(writes).not.toHaveBeenCalled();

  await writeConditions(client, packages, await read(), [], { buildlog: null });
  expect((await read()).status.buildstatus).toBe('failed');
  expect((await read()).status.buildlog).toBeUndefined();
});

test("a stale object cannot overwrite another's conditions, and a deleted one is no error", async () => {
  const { client, read } = await setUp();
  const stale = await read();
  await writeConditions(client, httpTriggers, stale, [admitted]);
  await expect(writeConditions(client, httpTriggers, stale, [ready])).rejects.toMatchObject({ code: 'CONFLICT' });
  expect((await read()).status.conditions).toMatchObject([admitted]);

  await client.delete(httpTriggers, ref('a'));
  await expect(writeConditions(client, httpTriggers, stale, [ready])).resolves.toBeUndefined();
});
