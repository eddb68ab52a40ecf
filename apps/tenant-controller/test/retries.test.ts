import { PlatformError, silentLogger } from '@isomer/service';
import { ManualClock } from '@isomer/service/testing';
import { expect, test } from '@jest/globals';
import { promptQueue } from '../src/control/retries.ts';

test('many attempts during a short fault do not put off the retry, and a lasting fault is tried ever more rarely', async () => {
  const clock = new ManualClock();
  let [isFaulty, attempts, successes] = [true, 0, 0];
  const work = async () => {
    attempts++;
    if (isFaulty) throw new PlatformError('FORBIDDEN', 'Not just now.');
    successes++;
  };
  const queue = promptQueue(work, { name: 'test', log: silentLogger, clock });
  const pass = async (ms, stepMs) => {
    for (let left = ms; left > 0; left -= stepMs) await clock.advance(stepMs);
  };
  for (let event = 0; event < 20; event++) {
    queue.add('acme');
    await clock.advance(0);
  }
  await pass(1000, 50);
  isFaulty = false;
  await pass(1100, 50);
  expect(successes).toBe(1);

  [isFaulty, attempts] = [true, 0];
  queue.add('acme');
  await pass(60_000, 250);
  expect(attempts).toBeLessThan(25);
  await queue.stop();
});
