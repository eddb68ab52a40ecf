import { randomBytes } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { CLAIM_PATH, PROBE_RUNTIME_PATH, RELEASE_PATH } from '@isomer/protocol/fetcher';
import { expect, test } from '@jest/globals';
import { claimOf, isPending, KEYS, literal, runFetcher, startPod } from './harness.ts';

test('of racing claims one wins and loads once, and a restart changes no answer', async () => {
  const pod = await startPod();
  const ids = ['a', 'b', 'c', 'a', 'b', 'c'];
  const race = async () => (await Promise.all(ids.map((id) => pod.claim({ id })))).map(({ status }) => status);
  const statuses = await race();
  expect(statuses.slice(0, 3).toSorted()).toEqual([200, 409, 409]);
  expect(statuses.slice(3)).toEqual(statuses.slice(0, 3));
  await pod.restartFetcher();
  expect(await race()).toEqual(statuses);
  expect([(await pod.loads()).length, await pod.probe(), await pod.isReady()]).toEqual([1, 204, true]);
});

test('a failure is repeated too, and leaves the pod to no rival', async () => {
  const pod = await startPod();
  const failure = await pod.claim({ code: literal('refuse broken') });
  await pod.restartFetcher();
  expect([failure.status, await pod.claim(), (await pod.claim({ id: 'rival' })).status]).toEqual([422, failure, 409]);
});

test('a repeat waits for the load that is under way, though its first sender has gone', async () => {
  const pod = await startPod();
  const body = JSON.stringify(claimOf({ code: literal('wait') }));
  const hangUp = new AbortController();
  const first = pod.signed('POST', CLAIM_PATH, { body, signal: hangUp.signal }).catch(() => 'hung up');
  await pod.runtime.printed(/loading/);
  hangUp.abort();
  const repeat = pod.signed('POST', CLAIM_PATH, { body });
  expect([await first, await isPending(repeat, pod)]).toEqual(['hung up', true]);
  writeFileSync(join(pod.root, 'go'), '');
  expect([(await repeat).status, (await pod.loads()).length]).toEqual([200, 1]);
});

test('a fetcher that is killed while loading says so, and still keeps rivals out', async () => {
  const pod = await startPod();
  const first = pod.claim({ code: literal('wait') }).catch(() => {});
  await pod.runtime.printed(/loading/);
  await pod.restartFetcher();
  await first;
  expect(await pod.claim()).toMatchObject({ status: 422, body: { message: expect.stringMatching(/restarted/) } });
  expect([(await pod.claim({ id: 'rival' })).status, await pod.isReady()]).toEqual([409, false]);
});

test('a claim waits for a runtime that is still starting', async () => {
  const pod = await startPod();
  await pod.runtime.kill();
  expect(await pod.isReady()).toBe(false);
  const answer = pod.claim();
  expect(await isPending(answer, pod)).toBe(true);
  await pod.startRuntime();
  expect((await answer).status).toBe(200);
});

test('no refused request takes the pod, and the old key still does', async () => {
  const pod = await startPod();
  const body = JSON.stringify(claimOf({}));
  const answers = await Promise.all([
    pod.unsigned(CLAIM_PATH, { method: 'POST', body }),
    pod.unsigned(RELEASE_PATH, { method: 'POST' }),
    pod.unsigned(PROBE_RUNTIME_PATH),
    pod.claim({ key: randomBytes(32) }),
    pod.claim({ key: KEYS.storage }),
    pod.signed('POST', CLAIM_PATH, { body, now: Date.now() - 180_000 }),
    pod.claim({ podUid: 'pod-2' }),
    pod.signed('POST', `${RELEASE_PATH}?podUid=pod-2`),
    pod.claim({ sealed: claimOf({ id: 'another' }).sealed }),
    pod.claim({ function: { name: 'hello', namespace: 'other', uid: 'uid-1' } }),
    pod.claim({ files: [{ root: 'secrets', path: '../userfunc/a', base64: '' }] }),
    pod.signed('POST', CLAIM_PATH, { body: '{' }),
    pod.signed('GET', '/v1/other'),
  ]);
  expect(answers.map(({ status }) => status)).toEqual([
    401, 401, 401, 401, 401, 401, 409, 410, 400, 400, 400, 400, 404,
  ]);
  expect([await pod.isReady(), (await pod.claim({ key: KEYS.old })).status]).toEqual([true, 200]);
  expect(pod.fetcher.output).not.toMatch(/"(warn|error)"/);
});

test('without its keys it does not start, and names all that is missing', async () => {
  const fetcher = runFetcher([], { POD_UID: 'a', POD_NAMESPACE: 'b', FETCHER_MODE: 'c', FISSION_STORAGE_KEY: 'oops' });
  expect(await fetcher.exited).toBe(1);
  expect(fetcher.output).toMatch(/FETCHER_MODE must.*FISSION_FETCHER_KEY must.*FISSION_STORAGE_KEY must.*STORAGE_URL/);
  expect(fetcher.output).not.toContain('oops');
});
