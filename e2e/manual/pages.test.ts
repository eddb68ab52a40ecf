import { test } from '@jest/globals';
import { follow } from './support/follow.ts';
import { isRun, readPages } from './support/pages.ts';

// The README is in readme.test.ts, which `./dev test` runs.
for (const page of readPages().filter(({ path, blocks }) => path !== 'README.md' && blocks.some(isRun))) {
  test(`${page.path} can be followed`, () => follow(page), 300_000);
}
