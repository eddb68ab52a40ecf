import { ManualClock } from '@isomer/service/testing';
import { expect, test } from '@jest/globals';
import * as fc from 'fast-check';
import { Provisioner } from '../src/provisioning/provisioner.ts';
import { provisionedStatus } from '../src/provisioning/status.ts';
import { Timetable } from '../src/provisioning/timetable.ts';
import { fn } from './support/objects.ts';
import { settingsWith } from './support/platform.ts';

const MINUTE = 60_000;
const MIDNIGHT = Date.parse('2026-03-02T00:00:00Z');
const window = (start, duration, target) => ({ name: `at ${start}`, start, duration, target });

test('the target is that of the highest open window, in whatever order times are asked about', async () => {
  const windows = fc.array(fc.record({ hour: fc.nat(23), hours: fc.integer({ min: 1, max: 30 }), target: fc.nat(9) }));
  await fc.assert(
    fc.property(windows, fc.array(fc.nat(72)), (all, times) => {
      const config = { target: 3, windows: all.map((w) => window(`0 ${w.hour} * * *`, `${w.hours}h`, w.target)) };
      const timetable = new Timetable(config, 0);
      for (const time of times) {
        const open = all.filter(({ hour, hours }) => (time + 24 - hour) % 24 < hours).map(({ target }) => target);
        expect(timetable.targetAt(MIDNIGHT + time * 60 * MINUTE)).toBe(open.length > 0 ? Math.max(...open) : 3);
      }
    }),
    { numRuns: 30 },
  );
});

function provisionerFor(provisionedConcurrency, spec) {
  const clock = new ManualClock(MIDNIGHT);
  const changes = [];
  const onChange = (_key, { target, instances }) =>
    changes.push([(clock.now() - MIDNIGHT) / MINUTE, target, instances]);
  const provisioner = new Provisioner({ settings: settingsWith({}), clock, onChange });
  const { metadata, ...rest } = fn({ provisionedConcurrency, ...spec });
  const first = provisioner.set('f', { ...rest, metadata: { ...metadata, creationTimestamp: '2026-01-01T00:00:00Z' } });
  return { clock, changes, provisioner, first };
}

test('instances come a minute before the target rises, at either edge of a window, and go when it falls', async () => {
  const windows = [window('5 0 * * *', '2m', 50), window('10 0 * * *', '3m', 0)];
  const { clock, changes, provisioner } = provisionerFor({ target: 2, windows });
  await clock.advance(15 * MINUTE);
  expect(changes).toEqual([
    [4, 2, 20],
    [5, 20, 20],
    [7, 2, 2],
    [10, 0, 0],
    [12, 0, 2],
    [13, 2, 2],
  ]);
  provisioner.set('f', undefined);
  await clock.advance(24 * 60 * MINUTE);
  expect(changes).toHaveLength(6);
});

test.each([
  ['True ProvisionedSatisfied', { target: 2 }, {}, { ready: 2 }],
  ['False ProvisionedWarming', { target: 2 }, {}, { ready: 1 }],
  ['True ProvisionedClamped', { target: 5 }, { concurrency: 2 }, { ready: 2 }],
  ['False ProvisionedDisabled', { target: 2, windows: [window('@daily', '1h', 0)] }, {}, { ready: 0 }],
  ['False InvalidSchedule', { target: 2, windows: [window('at nine', '1h', 9)] }, {}, { ready: 2 }],
  ['False QuotaExceeded', { target: 2 }, {}, { ready: 1, obstacle: { code: 'QuotaExceeded', message: '' } }],
])('the condition can be %s', (expected, config, spec, state) => {
  const [{ status, reason }] = provisionedStatus(fn(), { ...provisionerFor(config, spec).first, ...state }).conditions;
  expect(`${status} ${reason}`).toBe(expected);
});
