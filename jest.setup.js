import * as fc from 'fast-check';

// Property tests are repeatable by default; set ISOMER_TEST_SEED to explore other inputs, and ISOMER_FUZZ_RUNS for more.
fc.configureGlobal({
  seed: Number(process.env.ISOMER_TEST_SEED ?? 20_260_101),
  numRuns: Number(process.env.ISOMER_FUZZ_RUNS ?? 100),
});
