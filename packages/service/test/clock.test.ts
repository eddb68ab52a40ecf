import { getEventListeners } from 'node:events';
import { expect, jest, test } from '@jest/globals';
import { systemClock } from '../src/index.ts';
import { eventually, ManualClock } from '../src/testing.ts';

test('a sleep ends with the reason of its signal, whether that aborts before or during it', async () => {
  await expect(systemClock.sleep(60_000, AbortSignal.abort('before'))).rejects.toBe('before');
  const controller = new AbortController();
  const sleeping = systemClock.sleep(60_000, controller.signal);
  controller.abort('during');
  await expect(sleeping).rejects.toBe('during');
});

test('a finished sleep leaves no listener on its signal', async () => {
  const { signal } = new AbortController();
  await systemClock.sleep(1, signal);
  expect(getEventListeners(signal, 'abort')).toEqual([]);
});

test('neither a cancelled timer nor one too long for Node fires early', async () => {
  const callback = jest.fn();
  systemClock.after(1, callback)();
  const cancel = systemClock.after(2 ** 40, callback);
  await systemClock.sleep(10);
  cancel();
  expect(callback).not.toHaveBeenCalled();
});

test('a manual clock fires what falls due in order, including timers that are set on the way', async () => {
  const clock = new ManualClock(0);
  const fired: number[] = [];
  const note = () => void fired.push(clock.now());
  clock.after(30, note);
  clock.after(101, note);
  clock.after(5, note)();
  void clock.sleep(10).then(() => clock.after(10, note));

  await clock.advance(100);
  expect(fired).toEqual([20, 30]);
  expect(clock.now()).toBe(100);
});

test('eventually returns the first success, or throws the last failure', async () => {
  let tries = 0;
  expect(await eventually(() => (++tries < 3 ? Promise.reject(new Error('not yet')) : tries))).toBe(3);
  await expect(eventually(() => Promise.reject(new Error('never')), 30)).rejects.toThrow('never');
});
