import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { packages } from '@isomer/api';
import { mintCallId } from '@isomer/protocol/call-id';
import { USER_TOKEN_HEADER } from '@isomer/protocol/discovery';
import { CALL_ID_HEADER } from '@isomer/protocol/runtime';
import { DEFAULT_MEMORY_MB } from '@isomer/protocol/usage';
import { decodeBatch } from '@isomer/protocol/usage-batch';
import { serve } from '@isomer/service';
import { eventually } from '@isomer/service/testing';
import { expect, test } from '@jest/globals';
import { nodeRuntime, ProcessDriver } from '../src/index.ts';
import { SAMPLE_MS } from '../src/usage/warm-meter.ts';
import { openApi, runExecutor, settingsWith, surroundings } from './support/platform.ts';

const RUNTIME = fileURLToPath(new URL('../../runtime-node/src/main.ts', import.meta.url));
const CODE = `module.exports = async ({ request }) => {
  console.log('asked for ' + request.url);
  if (request.url === '/fine') return { status: 200 };
  if (request.url === '/throw') throw new Error('no such cart');
  require('node:fs').writeSync(2, 'last words\\n');
  setTimeout(() => process.exit(3), 20);
  await new Promise(() => {});
};`;

test("billing gets kept processes' time, and the lines of calls that throw or crash", async () => {
  const api = await openApi();
  const batches = [];
  const take = async (request) => {
    batches.push(decodeBatch(Buffer.from(await request.arrayBuffer())));
    return new Response(null, { status: 204 });
  };
  const billing = await serve({ fetch: take }, { host: '127.0.0.1', port: 0 });
  const runtimes = [nodeRuntime(process.execPath, RUNTIME)];
  const directory = join(api.directory, 'work');
  const driver = await ProcessDriver.open({ ...surroundings, directory, runtimes, variables: {}, maxSpares: 1 });
  const variables = { BILLING_URL: billing.url, SPOOL_DIRECTORY: join(api.directory, 'spool') };
  const executor = await runExecutor({ client: api.client, driver, settings: settingsWith(variables) });
  const ids = { fine: mintCallId(1), throw: mintCallId(2), crash: mintCallId(3) };
  const linesOf = (id) =>
    batches
      .flatMap(({ logs }) => logs)
      .findLast(({ callId }) => callId === id)
      ?.lines.map(({ text }) => text);
  const startedAt = Date.now();
  try {
    await api.addNamespace('shop', 1);
    const deployment = { literal: Buffer.from(CODE).toString('base64') };
    await api.client.patch(packages, { namespace: 'shop', name: 'code' }, { spec: { deployment } });
    await api.onboard('shop');
    const always = { ExecutorType: 'newdeploy', MinScale: 1, MaxScale: 1 };
    const kept = await api.addFunction('shop', 'kept', { resources: { limits: { memory: '200Mi' } } }, always);
    const cart = await api.addFunction('shop', 'cart');
    expect(await executor.place(kept)).toMatchObject({ memoryMb: 200, revision: expect.stringMatching(/^\w{20}$/) });
    const { id: instanceId, host, port } = await executor.place(cart);
    const headers = { [USER_TOKEN_HEADER]: api.token };
    const listed = async () => (await fetch(`${executor.url}/v1/namespaces/shop/instances`, { headers })).json();
    await eventually(async () => expect((await listed()).map(({ state }) => state)).toContain('spare'));
    const readyAt = Date.now();
    for (const [path, callId] of Object.entries(ids)) {
      const sentAt = Date.now();
      const reply = await fetch(`http://${host}:${port}/${path}`, { headers: { [CALL_ID_HEADER]: callId } }).catch(
        () => {},
      );
      const call = { callId, elapsedMs: Date.now() - sentAt, isUnanswered: !reply };
      if (!reply?.ok) executor.send({ type: 'failed', functionUid: cart.metadata.uid, instanceId, ...call });
    }
    await eventually(() => expect(linesOf(ids.crash)?.at(-1)).toBe('The instance exited with code 3.'));
    await eventually(() => expect(Date.now() - readyAt).toBeGreaterThan(1.2 * SAMPLE_MS));
  } finally {
    await executor.stop();
    await Promise.all([billing.close(), api.close()]);
  }
  expect(linesOf(ids.fine)).toBeUndefined();
  expect(linesOf(ids.throw).slice(0, 2)).toEqual(['asked for /throw', expect.stringContaining('no such cart')]);
  expect(linesOf(ids.crash)).toEqual(expect.arrayContaining(['asked for /crash', 'last words']));
  expect(linesOf(ids.crash)).not.toContain('asked for /throw');
  const warm = batches.flatMap((batch) => batch.warm);
  const sizes = new Set(warm.map((record) => `${record.function} ${record.memoryMb}`));
  expect(sizes).toEqual(new Set(['kept 200', `pool:node ${DEFAULT_MEMORY_MB}`]));
  for (const { instanceMs } of warm) expect(instanceMs).toBeLessThan(Date.now() - startedAt);
});
