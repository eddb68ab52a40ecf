import { availableParallelism } from 'node:os';

const shared = {
  testRunner: '<rootDir>/jest.runner.js',
  transform: {},
  modulePathIgnorePatterns: ['/dist/', '<rootDir>/\\.toolchain/'],
  setupFilesAfterEnv: ['<rootDir>/jest.setup.js'],
};

/** `./dev test:cluster --short` leaves these out. Each spends its time on restarting the platform or starting many pods. */
const LONG_ON_CLUSTER = [
  '/e2e/cluster/(bench|chart-billing|chart-store|cli|edge|gateway|images|install|isolation|recovery|storage|tenant-faults)\\.test',
  '/e2e/scenarios/(async|inputs|openwhisk|scaling|updates)\\.test',
];

export default {
  // Tests spend about a third of their time waiting, so one worker for each core would leave cores idle.
  maxWorkers: availableParallelism() + 1,
  testTimeout: 60_000,
  projects: [
    { ...shared, displayName: 'unit', testMatch: ['<rootDir>/{apps,packages,e2e}/*/test/**/*.test.ts'] },
    {
      ...shared,
      displayName: 'standalone',
      testMatch: [
        '<rootDir>/e2e/{scenarios,standalone,workspace}/**/*.test.ts',
        '<rootDir>/e2e/manual/{configuration,readme,text}.test.ts',
      ],
    },
    { ...shared, displayName: 'manual', testMatch: ['<rootDir>/e2e/manual/pages.test.ts'] },
    { ...shared, displayName: 'packaging', testMatch: ['<rootDir>/e2e/packaging/**/*.test.ts'] },
    { ...shared, displayName: 'services', testMatch: ['<rootDir>/e2e/services/**/*.test.ts'] },
    {
      ...shared,
      displayName: 'cluster',
      testMatch: [
        '<rootDir>/e2e/{cluster,scenarios}/**/*.test.ts',
        '<rootDir>/packages/embedded-api/test/conformance/*.test.ts',
      ],
      testPathIgnorePatterns: ['/node_modules/', ...(process.env.ISOMER_TEST_SHORT ? LONG_ON_CLUSTER : [])],
      testEnvironment: '<rootDir>/e2e/cluster/support/environment.js',
      globals: { ON_CLUSTER: true },
    },
  ],
};
