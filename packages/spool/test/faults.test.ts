import { sleepOn } from '@isomer/service/clock';
import { eventually } from '@isomer/service/testing';
import { expect, test } from '@jest/globals';
import * as fc from 'fast-check';
import { frameOf, readFrames } from '../src/frames.ts';
import { aCall, openWorld, SOURCE } from './support/world.ts';

const SPEED = 400;
const clock = {
  now: () => Math.floor(performance.now() * SPEED),
  after(ms, action) {
    // Timeouts of requests and writes stay long enough for a real one to end.
    const timer = setTimeout(action, ms < 2000 ? ms / SPEED : ms / 50);
    return () => clearTimeout(timer);
  },
  sleep: (ms, signal) => sleepOn(clock, ms, signal),
};

/** The first two routers share a folder. */
const PLACES = ['a', 'a', 'b'];
const router = fc.nat(PLACES.length - 1);
const step = fc.oneof(
  { weight: 3, arbitrary: fc.record({ record: router, calls: fc.integer({ min: 1, max: 5 }) }) },
  { weight: 2, arbitrary: fc.record({ waitMs: fc.constantFrom(500, 1500) }) },
  fc.record({ restart: router, handsOver: fc.boolean() }),
);
const cycle = (...outcomes) => fc.array(fc.constantFrom(...outcomes), { minLength: 1, maxLength: 6 });
const scenario = fc.record({
  steps: fc.array(step, { minLength: 8, maxLength: 20 }),
  answers: cycle(204, 'cut', 500, 503, 503, 503),
  reached: cycle(0, 1, 2, 2),
  losesAnswer: cycle(false, false, true),
});

test('through failures, lost answers, restarts and hand-overs, each record arrives in one batch that never changes', async () => {
  const property = fc.asyncProperty(scenario, async ({ steps, answers, reached, losesAnswer }) => {
    const world = await openWorld(clock);
    const open = (index, handsOver) =>
      world.open(PLACES[index], { SPOOL_DRAIN_SECONDS: 5, ...(handsOver && world.viaRouters) });
    const spools = await Promise.all(PLACES.map((_, index) => open(index, true)));
    world.answer = () => answers[world.attempts % answers.length];
    world.pickRouter = () => ({
      async adopt(body) {
        const isLost = losesAnswer[world.handOvers % losesAnswer.length];
        await spools[reached[world.handOvers % reached.length]].adopt(body);
        return isLost ? 'cut' : 204;
      },
    });
    const made = [];
    for (const { record, calls = 0, waitMs, restart, handsOver } of steps) {
      for (let left = calls; left > 0; left--) {
        const call = aCall();
        spools[record].call(SOURCE, call);
        made.push(call.id);
      }
      if (waitMs) await clock.sleep(waitMs);
      if (restart === undefined) continue;
      await spools[restart].close();
      spools[restart] = await open(restart, handsOver);
    }
    world.answer = () => 204;
    await Promise.all(spools.map((spool) => spool.close()));
    await eventually(async () => {
      for (const place of ['a', 'b']) await (await world.open(place)).close();
      expect(new Set(world.ids())).toEqual(new Set(made));
    }, 10_000).finally(world.close);

    const copies = [...Map.groupBy(world.stored, ({ spool, sequence }) => `${spool}/${sequence}`).values()];
    for (const [first, ...repeats] of copies) for (const { bytes } of repeats) expect(bytes).toEqual(first.bytes);
    world.stored = copies.map(([first]) => first);
    expect(world.ids().sort()).toEqual(made.sort());
    for (const batches of Map.groupBy(world.stored, ({ spool }) => spool).values())
      expect(Math.max(...batches.map(({ sequence }) => sequence))).toBe(batches.length);
  });
  await fc.assert(property, { numRuns: 12, endOnFailure: true });
});

test('damage to a file costs only the batch that it hits, and is always noticed', async () => {
  const batches = fc.array(fc.uint8Array().map(Buffer.from), { minLength: 1, maxLength: 5 });
  await fc.assert(
    fc.property(batches, fc.nat(), fc.integer({ min: 1, max: 255 }), (batches, place, mask) => {
      const frames = batches.map((batch, index) => frameOf(batch, index));
      const content = Buffer.concat(frames.map(({ bytes }) => bytes));
      expect(readFrames(content)).toEqual({ frames, isDamaged: false });
      let at = place % content.length;
      content[at] ^= mask;
      const hit = frames.findIndex(({ bytes }) => {
        at -= bytes.length;
        return at < 0;
      });
      expect(readFrames(content)).toEqual({ frames: frames.toSpliced(hit, 1), isDamaged: true });
    }),
  );
});
