import { once } from 'node:events';
import { expect, test } from '@jest/globals';
import * as fc from 'fast-check';
import { WebSocket, WebSocketServer } from 'ws';
import { instancesIn, sliceFor } from '../src/endpoint-slices.ts';
import { dropWhenSilent, readExecutorMessage, readRouterMessage } from '../src/link.ts';

const address = fc.record({
  id: fc.stringMatching(/^[a-z]{1,10}$/),
  host: fc.ipV4(),
  port: fc.integer({ min: 1, max: 65_535 }),
  slots: fc.integer({ min: 1, max: 1000 }),
  onceOnly: fc.constant(false),
  refuses: fc.boolean(),
  // An executor of the release before sends neither.
  memoryMb: fc.option(fc.nat(2 ** 20), { nil: undefined }),
  revision: fc.option(fc.string(), { nil: undefined }),
});

test('a message is read back as sent, even with fields from a later release', async () => {
  await fc.assert(
    fc.property(fc.array(address), fc.jsonValue(), (serving, later) => {
      const message = { type: 'instances', functionUid: 'u', serving, draining: [] };
      expect(readExecutorMessage(JSON.stringify({ ...message, later }))).toEqual(message);
    }),
  );
});

test('anything else is ignored', async () => {
  const wrongFields = fc.jsonValue().map((waiting) => JSON.stringify({ type: 'load', waiting }));
  await fc.assert(
    fc.property(fc.oneof(fc.string(), fc.json(), wrongFields), (text) => {
      expect([readRouterMessage(text), readExecutorMessage(text)]).toEqual([undefined, undefined]);
    }),
  );
});

test("a slice gives back its instance, but only within the function's namespace", async () => {
  await fc.assert(
    fc.property(address, (instance) => {
      const spec = { InvokeStrategy: {}, requestsPerPod: instance.slots };
      const fn = { metadata: { name: 'f', namespace: 'a', uid: 'u' }, spec };
      const slice = sliceFor(fn, instance);
      expect(instancesIn(slice, fn)).toEqual([instance]);
      expect(instancesIn({ ...slice, metadata: { ...slice.metadata, namespace: 'b' } }, fn)).toEqual([]);
    }),
  );
});

test('a link whose other side stops answering is dropped', async () => {
  const server = new WebSocketServer({ host: '127.0.0.1', port: 0, autoPong: false });
  await once(server, 'listening');
  const link = new WebSocket(`ws://127.0.0.1:${server.address().port}`);
  await once(link, 'open');
  dropWhenSilent(link, 10);
  expect((await once(link, 'close'))[0]).toBe(1006);
  await new Promise((closed) => server.close(closed));
});
