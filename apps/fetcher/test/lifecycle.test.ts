import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { AWAIT_RELEASE_PATH, RELEASE_PATH } from '@isomer/protocol/fetcher';
import { expect, test } from '@jest/globals';
import { isPending, LIMITS, literal, POD_UID, startPod } from './harness.ts';

test('a dedicated pod is ready only once its function has loaded', async () => {
  const pod = await startPod({ mode: 'dedicated' });
  const answer = pod.claim({ code: literal('wait') });
  await pod.runtime.printed(/loading/);
  expect(await pod.isReady()).toBe(false);
  writeFileSync(join(pod.root, 'go'), '');
  expect([(await answer).status, await pod.isReady()]).toEqual([200, true]);
});

test('neither the probe nor readiness calls the function', async () => {
  const pod = await startPod();
  await pod.claim();
  expect([await pod.probe(), await pod.isReady(), (await pod.call()).body.calls]).toEqual([204, true, 1]);
});

test.each([
  ['pool', false],
  ['pool', true],
  ['shared', false],
])('a %s pod is lost when its runtime (ours: %s) restarts, even unseen', async (mode, ownRuntime) => {
  const pod = await startPod({ mode, ownRuntime });
  await pod.claim({ code: literal('module.exports = () => {}'), limits: ownRuntime ? LIMITS : undefined });
  expect([await pod.probe(), await pod.isReady()]).toEqual([204, true]);
  await Promise.all([pod.runtime.kill(), pod.fetcher.kill()]);
  await pod.startRuntime();
  await pod.startFetcher();
  expect([(await pod.claim({ id: 'next' })).status, await pod.probe(), await pod.isReady()]).toEqual([409, 410, false]);
});

test('the probe waits while the runtime is stuck, and readiness does not', async () => {
  const pod = await startPod({ ownRuntime: true });
  const source = `module.exports = () => {
    console.log('stuck');
    while (!require('node:fs').existsSync('go')) Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 5);
    return { status: 200 };
  }`;
  await pod.claim({ code: literal(source), limits: LIMITS });
  const call = pod.call();
  await pod.runtime.printed(/stuck/);
  const probe = pod.probe();
  expect([await pod.isReady(), await pod.isReady(), await isPending(probe, pod)]).toEqual([true, true, true]);
  writeFileSync(join(pod.folders.code, 'go'), '');
  expect([await probe, (await call).status]).toEqual([204, 200]);
});

test('a runtime that dies while it is being probed is gone', async () => {
  const pod = await startPod();
  await pod.claim();
  pod.runtime.child.kill('SIGSTOP');
  const probe = pod.probe();
  expect([await pod.isReady(), await isPending(probe, pod)]).toEqual([true, true]);
  await pod.runtime.kill();
  expect(await probe).toBe(410);
});

test.each([
  ['has no claim', undefined],
  ['could not load its function', 'refuse it'],
])('a pod that %s stops at once', async (_, code) => {
  const pod = await startPod();
  if (code) await pod.claim({ code: literal(code) });
  expect((await pod.unsigned(AWAIT_RELEASE_PATH)).status).toBe(200);
  pod.fetcher.child.kill('SIGTERM');
  expect(await pod.fetcher.exited).toBe(0);
});

test('a claimed pod holds its preStop hooks until it is released, and remembers both over a restart', async () => {
  const pod = await startPod();
  await pod.claim();
  await pod.restartFetcher();
  const hooks = [pod.unsigned(AWAIT_RELEASE_PATH), pod.unsigned(AWAIT_RELEASE_PATH)];
  expect(await isPending(Promise.race(hooks), pod)).toBe(true);
  expect((await pod.signed('POST', `${RELEASE_PATH}?podUid=${POD_UID}`)).status).toBe(204);
  expect(await Promise.all(hooks)).toMatchObject([{ status: 200 }, { status: 200 }]);
  await pod.restartFetcher();
  expect((await pod.unsigned(AWAIT_RELEASE_PATH)).status).toBe(200);
  pod.fetcher.child.kill('SIGTERM');
  expect(await pod.fetcher.exited).toBe(0);
});

test("an early SIGTERM refuses claims, but keeps the runtime's hook waiting until the release", async () => {
  const pod = await startPod({ mode: 'shared' });
  await pod.claim();
  const hook = pod.unsigned(AWAIT_RELEASE_PATH);
  pod.fetcher.child.kill('SIGTERM');
  expect([await isPending(hook, pod), (await pod.claim({ id: 'late' })).status]).toEqual([true, 409]);
  expect((await pod.signed('POST', RELEASE_PATH)).status).toBe(204);
  expect([(await hook).status, await pod.fetcher.exited]).toEqual([200, 0]);
});

test('a released pod takes no claim', async () => {
  const pod = await startPod();
  await pod.signed('POST', RELEASE_PATH);
  expect((await pod.claim()).status).toBe(409);
});

test('a spare runtime gets one request to warm up on', async () => {
  const pod = await startPod();
  expect([await pod.isReady(), await pod.isReady()]).toEqual([true, true]);
  await pod.claim();
  await pod.restartFetcher();
  expect(await pod.isReady()).toBe(true);
  expect((await pod.call()).body.calls).toBe(2);
});

test('a runtime that is loading a function gets none', async () => {
  const pod = await startPod();
  const answer = pod.claim({ code: literal('wait') });
  await pod.runtime.printed(/loading/);
  expect(await pod.isReady()).toBe(true);
  writeFileSync(join(pod.root, 'go'), '');
  await answer;
  expect((await pod.call()).body.calls).toBe(1);
});
