import { simulate } from './simulation/world.ts';

const SEEDS = Number(process.env.SIMULATION_SEEDS ?? 3);
// Even seeds have rivals, so six in a row put every kind of state under both kinds of replicas.
const CASES = Array.from({ length: SEEDS }, (_, index) => [index % 2 ? 'rivals' : 'peers', index + 1]);

test.each(CASES)(
  'two %s end workflow %i alike, whichever append one is killed, paused or left in doubt at',
  async (replicas, seed) => {
    const calm = await simulate({ seed, replicas });
    expect(calm.repeats).toBe(0);
    expect(calm.output.trail.length).toBeGreaterThan(0);
    let repeats = 0;
    for (let append = 1; append <= calm.appends; append++) {
      for (const moment of ['before', 'after']) {
        for (const kind of ['kill', 'pause', 'error']) {
          const fault = { append, moment, kind };
          const struck = await simulate({ seed, replicas, fault });
          expect({ fault, output: struck.output }).toEqual({ fault, output: calm.output });
          if (kind === 'error') expect({ fault, repeats: struck.repeats }).toEqual({ fault, repeats: 0 });
          repeats += struck.repeats;
        }
      }
    }
    // Or the check of idempotency keys has had nothing to compare.
    expect(repeats).toBeGreaterThan(0);
    if (replicas === 'rivals') expect(calm.conflicts).toBeGreaterThan(0);
  },
  120_000,
);

test('the simulation notices a store that appends without comparing', async () => {
  await expect(simulate({ seed: 1, replicas: 'rivals', ignoresExpectedHead: true })).rejects.toThrow(
    'It started twice',
  );
});
