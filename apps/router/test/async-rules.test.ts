import { PassThrough } from 'node:stream';
import { Registry } from '@isomer/service';
import { ManualClock } from '@isomer/service/testing';
import { openStore } from '@isomer/statestore';
import { expect, jest, test } from '@jest/globals';
import * as fc from 'fast-check';
import { BODY_LIMITS } from '../src/async/acceptor.ts';
import { packCall, unpackCall } from '../src/async/envelope.ts';
import { AsyncMetrics } from '../src/async/metrics.ts';
import { termsOf } from '../src/async/terms.ts';
import { DEATHS, deathBeforeDelivery, verdictOn } from '../src/async/verdict.ts';
import { BodyRoom } from '../src/proxy/body-room.ts';

const policyOf = (invocation) => termsOf({ spec: { invocation } }).policy;
const standing = (attempts, failures) => ({ attempts, failures, enqueuedAt: 0 });

test('the wait doubles up to its cap, and jitter only shortens it', () => {
  const retry = { backoffBase: '2s', backoffCap: '3s', jitter: false };
  const waits = [0, 1].map((failures) => verdictOn(500, standing(9, failures), policyOf({ retry }), 0).retryInMs);
  expect(waits).toEqual([2000, 3000]);
  expect(verdictOn(0, standing(1, 0), policyOf({ retry: { backoffBase: '0s' } }), 0, () => 0.25)).toEqual({
    retryInMs: 250,
  });
});

test('a call is given up unseen when it is too old, or was cut short ten times', () => {
  const policy = policyOf({ maxAge: '1m' });
  expect(deathBeforeDelivery(standing(12, 2), policy, 60_000)).toBeUndefined();
  expect(deathBeforeDelivery(standing(1, 0), policy, 60_001)).toBe(DEATHS.expired);
  expect(deathBeforeDelivery(standing(13, 2), policy, 0)).toBe(DEATHS.cutShort);
});

test('an envelope comes back as it was, and no damage makes reading it throw', async () => {
  const text = fc.string({ unit: 'binary' });
  const property = fc.property(text, text, fc.uint8Array(), fc.nat(), fc.nat(255), (url, headers, bytes, at, byte) => {
    const call = { head: { method: 'POST', url, headers, depth: 0, policy: policyOf() }, body: Buffer.from(bytes) };
    const packed = packCall(call);
    expect(unpackCall(packed)).toEqual(call);
    expect(unpackCall(packed.subarray(0, at % (packed.length - bytes.length)))).toBeUndefined();
    packed[at % packed.length] = byte;
    expect(() => unpackCall(packed)).not.toThrow();
  });
  await fc.assert(property);
});

test('an envelope of format 1 stays readable', () => {
  const json = '{"method":"PUT","url":"/a?b","headers":"A: b\\r\\n","depth":1,"policy":{"maxAttempts":2}}';
  const { head, body } = unpackCall(Buffer.from(`\x01\0\0\0${String.fromCharCode(json.length)}${json}body`));
  expect([head, String(body)]).toEqual([JSON.parse(json), 'body']);
});

test("stalled uploads fill only their namespace's share of the room, and only for a minute", async () => {
  const clock = new ManualClock();
  const room = new BodyRoom(clock, BODY_LIMITS);
  const chunk = Buffer.alloc(6 * 1024 * 1024);
  const upload = (namespace, isWhole) => {
    const source = new PassThrough();
    source[isWhole ? 'end' : 'write'](chunk);
    return room.with(source, namespace, async () => 'stored');
  };
  const stalled = Array.from({ length: 16 }, () => upload('greedy', false));
  expect(await upload('greedy', true)).toMatchObject({ status: 503 });
  expect(await upload('other', true)).toBe('stored');
  await clock.advance(60_000);
  expect(await Promise.all(stalled)).toEqual(stalled.map(() => expect.objectContaining({ status: 408 })));
  expect(await upload('greedy', true)).toBe('stored');
});

test('the first scrape after the store has stopped hanging says that it is up', async () => {
  const [clock, registry] = [new ManualClock(), new Registry()];
  await using store = openStore({ driver: 'memory' });
  const timeOut = () => new Promise((_, reject) => clock.after(16_000, () => reject(new Error('timeout'))));
  jest.spyOn(store.queues, 'lanes').mockImplementationOnce(timeOut);
  new AsyncMetrics(registry, store.queues, clock);
  const during = registry.metrics();
  await clock.advance(16_000);
  expect(await during).toContain('isomer_statestore_up 0');
  await clock.advance(1);
  expect(await registry.metrics()).toContain('isomer_statestore_up 1');
});
