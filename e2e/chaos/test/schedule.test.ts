import { expect, test } from '@jest/globals';
import { parseOptions } from '../options.ts';
import { fullSchedule, nameOf, shortSchedule } from '../schedule.ts';

const SERVICES = [
  'billing-ingest',
  'console',
  'event-trigger',
  'executor',
  'mqtrigger-statestore',
  'router',
  'workflow',
];
const SEEDS = Array.from({ length: 20 }, (_, seed) => seed);

test('a seed gives one schedule, and another seed another', () => {
  for (const make of [shortSchedule, (seed) => fullSchedule(seed, 30, SERVICES)]) {
    expect(make(7)).toEqual(make(7));
    expect(make(7)).not.toEqual(make(8));
  }
});

test.each([2, 30, 120])(
  'in %i minutes each service is killed and paused, and may then live for over half',
  (minutes) => {
    for (const seed of SEEDS) {
      const { faults, trafficMs } = fullSchedule(seed, minutes, SERVICES);
      const expected = SERVICES.flatMap((service) => [`kill ${service}`, `pause ${service}`]);
      expect(faults.map(nameOf)).toEqual(
        expect.arrayContaining([...expected, 'restart api-server', 'restart statestore']),
      );
      const kills = faults.filter(({ kind, target }) => kind === 'kill' && SERVICES.includes(target));
      expect(kills.filter(({ atMs }) => atMs > 0.25 * trafficMs && atMs < 0.85 * trafficMs)).toEqual([]);
    }
  },
);

test('the short form has each kind of fault, under traffic', () => {
  for (const { faults, trafficMs } of SEEDS.map(shortSchedule)) {
    expect(new Set(faults.map(({ kind }) => kind))).toEqual(new Set(['kill', 'pause', 'cut', 'crash', 'restart']));
    expect(faults.filter(({ atMs, forMs }) => atMs + forMs > trafficMs)).toEqual([]);
  }
});

test('flags', () => {
  expect(parseOptions(['--short'])).toEqual({ seed: 1 });
  expect(parseOptions(['--seed', '0'])).toEqual({ seed: 0, minutes: 30 });
  expect(parseOptions(['--minutes=5'])).toEqual({ seed: expect.any(Number), minutes: 5 });
  expect(() => parseOptions(['--seed', '1.5'])).toThrow('--seed takes a whole number');
  expect(() => parseOptions(['--minutes', '1'])).toThrow('from 2 to 120');
  expect(() => parseOptions(['--short', '--minutes', '5'])).toThrow('not both');
});
