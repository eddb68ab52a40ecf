import { setImmediate as nextTurn } from 'node:timers/promises';
import { aborted, PlatformError, Registry, silentLogger } from '@isomer/service';
import { eventually, ManualClock } from '@isomer/service/testing';
import { expect, test } from '@jest/globals';
import * as fc from 'fast-check';
import { ApiFailure, type Reconcile, TerminalError, WorkQueue } from '../src/index.ts';
import { defer, recordingLogger } from './support/fixtures.ts';

function queueOf(reconcile: Reconcile, options = {}) {
  const clock = new ManualClock(0);
  const logger = recordingLogger();
  const runs: { key: string; at: number }[] = [];
  const recorded: Reconcile = (key, signal) => {
    runs.push({ key, at: clock.now() });
    return reconcile(key, signal);
  };
  const queue = new WorkQueue(recorded, { name: 'test', log: logger.log, clock, ...options });
  defer(() => queue.stop());
  const pauses = () => runs.slice(1).map(({ at }, index) => at - (runs[index]?.at ?? 0));
  return { queue, clock, logger, runs, pauses };
}

test('a burst of adds is one run per key, in order', async () => {
  const { queue, clock, runs } = queueOf(async () => {});
  for (const key of 'abab') queue.add(key);
  await clock.advance(60_000);
  expect(runs.map(({ key }) => key)).toEqual(['a', 'b']);
});

test('in any interleaving, no key runs twice at once, no add is lost, and the workers are not exceeded', async () => {
  const steps = fc.array(fc.oneof(fc.constantFrom(...'abcd'), fc.nat(3)), { maxLength: 40 });
  await fc.assert(
    fc.asyncProperty(steps, async (steps) => {
      const unseen = new Set<string>();
      const running: { key: string; finish: () => void }[] = [];
      const work = (key: string) => {
        unseen.delete(key);
        return new Promise<void>((finish) => running.push({ key, finish }));
      };
      const { queue } = queueOf(work, { workers: 2 });
      for (const step of [...steps, ...Array(12).fill(0)]) {
        if (typeof step === 'number') running.splice(step, 1)[0]?.finish();
        else {
          unseen.add(step);
          queue.add(step);
        }
        await nextTurn();
        expect(running.length).toBeLessThanOrEqual(2);
        expect(new Set(running.map(({ key }) => key)).size).toBe(running.length);
      }
      expect([...unseen, ...running]).toEqual([]);
    }),
  );
});

test('a failure is logged and retried with a growing, capped pause, which success resets', async () => {
  let failing = true;
  const { queue, clock, logger, runs, pauses } = queueOf(async () => {
    if (failing) throw new Error('oops');
  });
  queue.add('a');
  await clock.advance(400_000);
  expect(pauses()[0]).toBeLessThanOrEqual(100);
  expect(pauses().at(-1)).toBeGreaterThanOrEqual(30_000);
  expect(Math.max(...pauses())).toBeLessThanOrEqual(60_000);
  expect(logger.at('error')).toHaveLength(runs.length);

  failing = false;
  await clock.advance(60_000);
  failing = true;
  runs.length = 0;
  queue.add('a');
  await clock.advance(100);
  expect(runs).toHaveLength(2);
});

test('a conflict is retried quickly and quietly', async () => {
  const { queue, clock, logger, runs } = queueOf(async () => {
    if (runs.length < 4) throw new PlatformError('CONFLICT', 'stale');
  });
  queue.add('a');
  await clock.advance(70);
  expect(runs).toHaveLength(4);
  expect(logger.lines.filter(({ level }) => level !== 'debug')).toEqual([]);
});

test.each([
  ['NamespaceTerminating', 0],
  ['Quota', 1],
])('a write that is forbidden for %s logs %i errors', async (reason, errors) => {
  const { queue, clock, logger, runs } = queueOf(async () => {
    if (runs.length === 1) throw new ApiFailure('FORBIDDEN', 'no', 403, { details: { causes: [{ reason }] } });
  });
  queue.add('a');
  await clock.advance(1000);
  expect([runs.length, logger.at('error').length]).toEqual([2, errors]);
});

test('a terminal error is retried only when the key is added again', async () => {
  const { queue, clock, logger, runs } = queueOf(async () => {
    throw new TerminalError('HOPELESS', 'It cannot work.', { hint: 'Change it.' });
  });
  queue.add('a');
  await clock.advance(3_600_000);
  expect(logger.at('error')).toMatchObject([{ key: 'a', error: 'It cannot work. Change it.' }]);
  queue.add('a');
  await clock.advance(0);
  expect(runs).toHaveLength(2);
});

test('the earliest delay wins, and a reconciler can ask for another look', async () => {
  const { queue, clock, runs } = queueOf(async () => (runs.length === 1 ? { againInMs: 7000 } : undefined));
  for (const ms of [5000, 1000, 9000]) queue.addAfter('a', ms);
  await clock.advance(60_000);
  expect(runs.map(({ at }) => at)).toEqual([1000, 8000]);
});

test('stop aborts the running work, waits for it, and drops the rest', async () => {
  let finished = false;
  const work: Reconcile = async (_, signal) => {
    await aborted(signal);
    await nextTurn();
    finished = true;
    signal.throwIfAborted();
  };
  const { queue, clock, logger, runs } = queueOf(work, { workers: 1 });
  queue.add('running');
  queue.add('waiting');
  queue.addAfter('delayed', 10);
  await eventually(() => expect(runs).toHaveLength(1));

  await queue.stop();
  expect(finished).toBe(true);
  queue.add('late');
  await clock.advance(60_000);
  expect(runs).toHaveLength(1);
  expect(logger.lines).toEqual([]);
});

test('queues that share a registry report their own depth and outcomes', async () => {
  const registry = new Registry();
  const busy = queueOf((_, signal) => aborted(signal), { name: 'busy', registry, workers: 1 });
  const failing = queueOf(() => Promise.reject(new Error('oops')), { name: 'failing', registry });
  for (const key of 'abc') busy.queue.add(key);
  failing.queue.add('a');
  await failing.clock.advance(0);

  const text = await registry.metrics();
  expect(text).toContain('workqueue_depth{name="busy"} 2');
  expect(text).toContain('controller_runtime_reconcile_total{controller="failing",result="error"} 1');
  expect(text).toContain('workqueue_work_duration_seconds_count{name="failing"} 1');
});

test("a new leadership term's queue replaces the series of the last one", async () => {
  const registry = new Registry();
  const options = { name: 'edge', log: silentLogger, registry };
  await new WorkQueue(async () => {}, options).stop();
  const queue = new WorkQueue(async () => {}, options);
  queue.add('key');
  expect((await registry.metrics()).match(/^workqueue_depth.*/gm)).toEqual(['workqueue_depth{name="edge"} 1']);
  await queue.stop();
});

test('many attempts during a short fault do not put off the retry, and a lasting fault is tried ever more rarely', async () => {
  let [isFaulty, attempts, successes] = [true, 0, 0];
  const work = async () => {
    attempts++;
    if (isFaulty) throw new PlatformError('FORBIDDEN', 'Not just now.');
    successes++;
  };
  const { queue, clock } = queueOf(work);
  const pass = async (ms, stepMs) => {
    for (let left = ms; left > 0; left -= stepMs) await clock.advance(stepMs);
  };
  for (let event = 0; event < 20; event++) {
    queue.add('acme');
    await clock.advance(0);
  }
  await pass(1000, 50);
  isFaulty = false;
  await pass(2000, 50);
  expect(successes).toBe(1);

  [isFaulty, attempts] = [true, 0];
  queue.add('acme');
  await pass(60_000, 250);
  expect(attempts).toBeLessThan(25);
});
