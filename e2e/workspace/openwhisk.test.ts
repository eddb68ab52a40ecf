import { globSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { checkout } from './sandbox.ts';

const MAY_KNOW = [
  /^apps\/(openwhisk|cli|standalone)\//,
  /^apps\/runtime-(node|python)\//,
  /^packages\/protocol\/src\/openwhisk[./-]/,
];
/** The router and billing leave two prefixes of /v1 alone. */
const RESERVED_PATHS = 'KEPT_FOR_OPENWHISK';

test('the core does not mention OpenWhisk', () => {
  const mentioning = globSync('{apps,packages}/*/src/**/*.{ts,js,py}', { cwd: checkout }).filter((file) =>
    /whisk|\b__ow_/i.test(readFileSync(join(checkout, file), 'utf8').replaceAll(RESERVED_PATHS, '')),
  );
  expect(mentioning).toContain('packages/protocol/src/openwhisk.ts');
  expect(mentioning.filter((file) => !MAY_KNOW.some((place) => place.test(file)))).toEqual([]);
});
