import { expect, test } from '@jest/globals';
import * as fc from 'fast-check';
import { edited, firstPosition, GRACE_MS, MAX_CATCH_UP, plan } from '../src/timers/plan.ts';
import { timerOf } from '../src/timers/timer.ts';
import { watchOf } from '../src/watches/watch.ts';

const START = Date.UTC(2026, 0, 1);
const triggerOf = (spec, annotations = {}, generation = 1) => ({
  metadata: {
    namespace: 'shop',
    name: 'job',
    uid: 'u1',
    generation,
    creationTimestamp: '2026-01-01T00:00:00Z',
    annotations,
  },
  spec: { cron: '@daily', functionref: { type: 'name', name: 'pay' }, ...spec },
});

test('after any outage, each policy runs the ticks that it promises', async () => {
  const policies = fc.constantFrom('latest', 'skip', 'all');
  const outages = fc.oneof(
    fc.nat(200_000),
    fc.nat(20_000).map((seconds) => seconds * 1000),
  );
  const property = fc.property(fc.integer({ min: 1, max: 400 }), outages, policies, (period, outageMs, policy) => {
    const trigger = triggerOf({ cron: `@every ${period}s` }, { 'isomer.dev/missed-ticks': policy });
    const now = START + outageMs;
    const due = Array.from({ length: Math.floor(outageMs / period / 1000) }, (_, n) => START + (n + 1) * period * 1000);
    const late = due.filter((tick) => tick > now - GRACE_MS);
    const expected = { skip: late, latest: late.length > 0 ? late : due.slice(-1), all: due.slice(-MAX_CATCH_UP) }[
      policy
    ];
    const { events, missed, state } = plan(timerOf(trigger, 'UTC'), firstPosition(trigger, START), now, 100);
    expect(events.map(({ time }) => Date.parse(time))).toEqual(expected);
    expect(missed).toBe(Math.min(due.length - expected.length, 1000));
    expect(plan(timerOf(trigger, 'UTC'), state, now, 100).events).toEqual([]);
  });
  await fc.assert(property, { numRuns: 300 });
});

test('a trigger taken over, or given a new schedule, has missed nothing, and an older spec changes nothing', () => {
  const now = START + 10 * GRACE_MS;
  expect(firstPosition(triggerOf({}), now).through).toBe(now);
  const position = edited(firstPosition(triggerOf({}), START), triggerOf({ cron: '@hourly' }, {}, 2), now);
  expect(position).toMatchObject({ cron: '@hourly', through: now });
  expect(edited(position, triggerOf({}), now + 1)).toBe(position);
});

test.each([
  ['', '/'],
  ['-v2', '/-v2'],
  ['/a b/é%?x=../#', '/a%20b/%C3%A9%25?x=../%23'],
  ['/a\r\nHost: x', '/a%0D%0AHost:%20x'],
])('the subpath %j is sent as %s', (subpath, sent) => {
  expect(timerOf(triggerOf({ subpath }), 'UTC').subpath).toBe(sent);
});

test.each([{ alias: 'live' }, { version: 'pay-v3' }])('a timer may call %j', (release) => {
  const timer = timerOf(triggerOf({ functionref: { type: 'name', name: 'pay', ...release } }), 'UTC');
  expect(timer).toMatchObject({ functionName: 'pay', release: Object.values(release)[0] });
});

test.each([
  [{ subpath: '/../../bank/pay' }, {}],
  [{ subpath: '/%2E%2e%2fbank' }, {}],
  [{ subpath: 'a'.repeat(3000) }, {}],
  [{ method: 'connect' }, {}],
  [{ functionref: { type: 'name', name: '' } }, {}],
  [{}, { 'isomer.dev/missed-ticks': 'some' }],
  [{}, { 'isomer.dev/allow-overlap': 'yes' }],
  [{}, { 'isomer.dev/max-retries': '21' }],
])('timer %# is refused', (spec, annotations) => {
  expect(timerOf(triggerOf(spec, annotations), 'UTC').reason).toBe('InvalidSpec');
});

test("a run that names another trigger's uid, as in a copied manifest, is ignored", () => {
  expect(timerOf(triggerOf({}, { 'isomer.dev/run': 'u0/run-1' }), 'UTC').runId).toBeUndefined();
});

test.each([{ namespace: 'bank' }, { type: 'secret' }, { labelselector: { app: 'a,b' } }])(
  'a watch that was stored with %j is refused',
  (spec) => {
    const valid = { namespace: 'shop', type: 'Job' };
    expect(watchOf(triggerOf(valid)).kind.apiVersion).toBe('batch/v1');
    expect(watchOf(triggerOf({ ...valid, ...spec })).reason).toBe('InvalidSpec');
  },
);
