import { mkdtempDisposable } from 'node:fs/promises';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { HAND_OVER_PATH } from '@isomer/protocol/usage';
import { decodeBatch } from '@isomer/protocol/usage-batch';
import { listen } from '@isomer/service';
import { expect, test } from '@jest/globals';
import { startAsyncHarness } from './support/async-harness.ts';
import { send } from './support/harness.ts';

test("a router that stops while billing is away hands its records to another, which takes only services' batches", async () => {
  await using folder = await mkdtempDisposable(join(tmpdir(), 'isomer-spool-'));
  await using stack = new AsyncDisposableStack();
  const ids = [];
  let isAway = true;
  const server = createServer(async (req, res) => {
    const body = await buffer(req);
    if (isAway) return res.writeHead(503).end();
    for (const { block } of decodeBatch(body).calls)
      for (let at = 0; at < block.length; at++) ids.push(block.at(at).id);
    res.writeHead(204).end();
  });
  const billing = stack.adopt(await listen(server, { host: '127.0.0.1', port: 0 }), (open) => open.close(0));
  const h = stack.use(await startAsyncHarness({ BILLING_URL: billing.url, SPOOL_DIRECTORY: join(folder.path, 'a') }));
  const fn = await h.recorder();
  const leaving = await h.startRouter({ SPOOL_DIRECTORY: join(folder.path, 'b'), SPOOL_HAND_OVER_URL: h.internalUrl });
  const replies = [await leaving.call(fn.path), await leaving.call(fn.path), await h.call(fn.path)];
  await leaving.stop();

  const post = (headers) => send(h.internalUrl, HAND_OVER_PATH, { method: 'POST', body: 'x', headers });
  const refusals = [
    await post({}),
    await post({ 'x-isomer-token': h.api.token }),
    await h.signed('POST', HAND_OVER_PATH, 'not a batch'),
    await h.signed('GET', HAND_OVER_PATH),
  ];
  expect(refusals.map(({ status }) => status)).toEqual([401, 401, 400, 405]);
  isAway = false;
  await h.stop();
  expect(ids.toSorted()).toEqual(replies.map(({ headers }) => headers['x-isomer-call-id']).toSorted());
});
