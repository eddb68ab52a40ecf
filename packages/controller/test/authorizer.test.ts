import { json } from 'node:stream/consumers';
import { ManualClock } from '@isomer/service/testing';
import { expect, test } from '@jest/globals';
import { createAuthorizer } from '../src/index.ts';
import { clientFor, startCluster, startScriptedServer } from './support/fixtures.ts';

const access = { namespace: 'default', verb: 'get', resource: 'functions' };

/** Stands in for RBAC, which standalone does not have: every token may do anything, but only in `default`. */
async function withRules() {
  const state = { asked: [] as unknown[], broken: false };
  const server = await startScriptedServer(async (request, response) => {
    const { resourceAttributes } = (await json(request)).spec;
    state.asked.push(resourceAttributes);
    const status = { allowed: resourceAttributes.namespace === 'default' };
    response.writeHead(state.broken ? 500 : 201).end(JSON.stringify({ status }));
  });
  const clock = new ManualClock();
  return { state, clock, authorize: createAuthorizer(clientFor({ server }), { clock }) };
}

test("the verdict is on the caller's token, never on the service's own", async () => {
  const { client, api } = await startCluster();
  const authorize = createAuthorizer(client);
  expect(await authorize(api.token, access)).toBe('allowed');
  for (const token of ['wrong', '', ' ', 'a\r\nb', 'é']) expect(await authorize(token, access)).toBe('unauthenticated');
});

test('a verdict is shared for ten seconds, and only for the same question', async () => {
  const { state, clock, authorize } = await withRules();
  expect(await Promise.all([authorize('a', access), authorize('a', access)])).toEqual(['allowed', 'allowed']);
  expect(state.asked).toEqual([{ group: 'fission.io', ...access }]);

  expect(await authorize('a', { ...access, namespace: 'other' })).toBe('forbidden');
  await authorize('a', { ...access, verb: 'delete' });
  await authorize('b', access);
  expect(state.asked).toHaveLength(4);

  await clock.advance(10_000);
  await authorize('a', access);
  expect(state.asked).toHaveLength(5);
});

test('a failure is neither a verdict nor remembered', async () => {
  const { state, authorize } = await withRules();
  state.broken = true;
  await expect(authorize('a', access)).rejects.toMatchObject({ code: 'SERVER_ERROR' });
  state.broken = false;
  expect(await authorize('a', access)).toBe('allowed');
});

test('only the latest thousand verdicts are kept', async () => {
  const { state, authorize } = await withRules();
  for (let i = 0; i <= 1000; i++) await authorize(`token-${i}`, access);
  await authorize('token-1', access);
  expect(state.asked).toHaveLength(1001);
  await authorize('token-0', access);
  expect(state.asked).toHaveLength(1002);
});

test('past 64 questions at once the next is refused, and asked again later', async () => {
  const { authorize } = await withRules();
  const asked = Array.from({ length: 64 }, (_, n) => authorize(`token-${n}`, access));
  await expect(authorize('one-more', access)).rejects.toMatchObject({ code: 'THROTTLED' });
  await Promise.all(asked);
  expect(await authorize('one-more', access)).toBe('allowed');
});
