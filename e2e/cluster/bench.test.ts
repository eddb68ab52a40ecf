// The form of the benchmark that measures an installed platform.
import { expect, test } from '@jest/globals';
import { attempt, CHECKOUT, get, imageOf, routerUrl } from './support/index.ts';

const bench = async (...flags: string[]) =>
  attempt(process.execPath, [`${CHECKOUT}e2e/bench/main.ts`, '--smoke', '--router-url', await routerUrl(), ...flags]);

test('it calls warm and cold functions through the router that it is given, and removes them', async () => {
  const { code, stdout, stderr } = await bench('--node-image', imageOf('node-env'));
  expect({ code, stderr }).toMatchObject({ code: 0 });
  expect(stdout).toContain('| Failed warm calls | 0 |');
  expect(stdout).toContain('| Wrong first replies | 0 |');
  const { items } = await get('environments,packages,functions,httptriggers', '--namespace', 'default');
  expect(items.filter(({ metadata }) => metadata.name.startsWith('bench-') && !metadata.deletionTimestamp)).toEqual([]);
}, 240_000);

test.each([
  [[], '--node-image must name'],
  [['--node-image', 'any', 'cold'], 'Scenarios start their own platform'],
  [['--node-image', 'any', '--platform-namespace', 'default'], 'Namespace default has no router'],
])('it refuses %j', async (flags, reason) => {
  const { code, stderr } = await bench(...flags);
  expect(code).not.toBe(0);
  expect(stderr).toContain(reason);
});
