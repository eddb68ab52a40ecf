import * as fc from 'fast-check';

// Property tests are repeatable by default; set ISOMER_TEST_SEED to explore other inputs.
fc.configureGlobal({ seed: Number(process.env.ISOMER_TEST_SEED ?? 20_260_101) });
