const shared = {
  testEnvironment: 'node',
  extensionsToTreatAsEsm: ['.ts'],
  transform: {
    '\\.ts$': [
      '@swc/jest',
      {
        jsc: { parser: { syntax: 'typescript' }, target: 'es2024', experimental: { keepImportAttributes: true } },
        module: { type: 'es6' },
      },
    ],
  },
  modulePathIgnorePatterns: ['/dist/', '<rootDir>/\\.toolchain/'],
  setupFiles: ['<rootDir>/jest.setup.js'],
};

export default {
  testTimeout: 60_000,
  projects: [
    { ...shared, displayName: 'unit', testMatch: ['<rootDir>/{apps,packages}/*/test/**/*.test.ts'] },
    {
      ...shared,
      displayName: 'standalone',
      testMatch: ['<rootDir>/e2e/{scenarios,standalone,workspace}/**/*.test.ts'],
    },
    { ...shared, displayName: 'packaging', testMatch: ['<rootDir>/e2e/packaging/**/*.test.ts'] },
    { ...shared, displayName: 'services', testMatch: ['<rootDir>/e2e/services/**/*.test.ts'] },
    {
      ...shared,
      displayName: 'cluster',
      testMatch: [
        '<rootDir>/e2e/{cluster,scenarios}/**/*.test.ts',
        '<rootDir>/packages/embedded-api/test/conformance/*.test.ts',
      ],
      testEnvironment: '<rootDir>/e2e/cluster/support/environment.js',
      globals: { ON_CLUSTER: true },
    },
  ],
};
