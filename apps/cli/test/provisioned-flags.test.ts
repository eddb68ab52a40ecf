import { expect, test } from '@jest/globals';
import { applyProvisioned, parseWindow } from '../src/resources/provisioned-flags.ts';

const DAY = { name: 'day', start: 'CRON_TZ=Europe/Oslo 0 9,13 * * *', duration: '90m', target: 0 };

test("a window is read in Fission's syntax, and its duration is put in one unit", () => {
  expect(parseWindow('name=day; Start=CRON_TZ=Europe/Oslo 0 9,13 * * *;duration=1h30m;target=0;')).toEqual(DAY);
});

test.each([
  ['name=a;start=@daily;duration=1h', 'lacks target'],
  ['name=a;start=@daily;duration=1h;target=1;zone=UTC', 'each of name, start, duration, target once'],
  ['name=a;start=@daily;duration=1d;target=1', '"1d" is no duration'],
  ['name=a;start=@daily;duration=1h;target=-1', 'whole number'],
  ['name=a;start=@often;duration=1h;target=1', '"@often" is no schedule'],
])('%s is refused', (text, message) => {
  expect(() => parseWindow(text)).toThrow(message);
});

function applied(before, count, schedule) {
  const spec = { provisionedConcurrency: before };
  applyProvisioned(spec, { 'provisioned-concurrency': count, 'provisioned-schedule': schedule });
  return spec.provisionedConcurrency;
}

test('each flag leaves alone what the other sets, and 0 removes both', () => {
  const both = { target: 2, windows: [DAY] };
  expect(applied(both, 3)).toEqual({ ...both, target: 3 });
  expect(applied({ target: 2 }, undefined, [DAY])).toEqual(both);
  expect(applied(both, undefined, [undefined])).toEqual({ target: 2 });
  expect(applied(both, 0)).toBeUndefined();
  expect(() => applied(undefined, undefined, [DAY])).toThrow('needs a count');
});
