import { expect, test } from '@jest/globals';
import * as fc from 'fast-check';
import { parseSchedule, ticksOf } from '../src/index.ts';

const [MINUTE, HOUR, DAY] = [60_000, 3_600_000, 86_400_000];

function ticks(expression, after, count, options = {}) {
  const schedule = parseSchedule(expression, { anchor: 0, ...options });
  return ticksOf(schedule, Date.parse(after), count).map((tick) => schedule.zone.format(tick));
}

// 1 January 2026 is a Thursday.
test.each([
  ['0 1 * * *', '01-01T01:00:00 01-02T01:00:00'],
  ['0 0 1 * * *', '01-01T01:00:00 01-02T01:00:00'],
  ['? ? ? ? ?', '01-01T00:01:00 01-01T00:02:00'],
  ['50/7 * * * * *', '01-01T00:00:50 01-01T00:00:57 01-01T00:01:50'],
  ['0 0 3 * MON', '01-03T00:00:00 01-05T00:00:00'],
  ['0 0 */1 * mon', '01-05T00:00:00 01-12T00:00:00'],
  ['0 0 */2 * tue', '01-03T00:00:00 01-05T00:00:00 01-06T00:00:00'],
  ['0 0 1-31 * mon', '01-02T00:00:00'],
  ['0 0 *,3 * mon', '01-05T00:00:00'],
  ['+5,,07 0 * Feb-mar *', '02-01T00:05:00 02-01T00:07:00'],
  [' @weekly\r\n', '01-04T00:00:00'],
  ['@monthly', '02-01T00:00:00'],
  ['@midnight', '01-02T00:00:00'],
  ['@hourly', '01-01T01:00:00'],
  ['TZ= @daily', '01-02T00:00:00'],
  ['@every 1m30.9s', '01-01T00:01:30 01-01T00:03:00'],
  ['@every 5ms', '01-01T00:00:01 01-01T00:00:02'],
])('%j fires at %s', (expression, times) => {
  const expected = times.split(' ').map((time) => `2026-${time}Z`);
  expect(ticks(expression, '2026-01-01T00:00:00Z', expected.length)).toEqual(expected);
});

test('rare dates are found, and impossible ones never fire', () => {
  expect(ticks('0 0 29 2 *', '2028-03-01', 1)).toEqual(['2032-02-29T00:00:00Z']);
  expect(ticks('@annually', '2028-03-01', 1)).toEqual(['2029-01-01T00:00:00Z']);
  for (const never of ['0 0 30 2 *', 'TZ=Europe/Berlin * * 31 4 *', ', * * * *']) {
    expect(ticks(never, '2026-01-01', 1)).toEqual([]);
  }
});

test('@every counts from its anchor, whenever it is asked', () => {
  const anchor = Date.parse('2026-01-01T00:00:03.700Z');
  expect(ticks('@every 10s', '2025-06-01', 1, { anchor })).toEqual(['2026-01-01T00:00:13Z']);
  expect(ticks('@every 10s', '2026-03-01T00:00:13Z', 1, { anchor })).toEqual(['2026-03-01T00:00:23Z']);
});

test.each([
  ['', 'has 0'],
  ['* * * *', 'has 4'],
  ['0 0 0 1 1 * 2027', 'has 7'],
  ['* * * * 7', '"7" is no day of the week'],
  ['* * 0 * *', '"0" is no day of the month'],
  ['60 * * * *', '"60" is no minute'],
  ['* * L * *', '"L" is no day'],
  ['* * 15W * *', '"15W" is no day'],
  ['* * * * 1#2', '"1#2" is no day'],
  ['* * * january *', 'is no month'],
  ['* 22-2 * * *', 'runs backwards'],
  ['*/0 * * * *', 'bad step'],
  ['1/2/3 * * * *', 'no range'],
  ['1-2-3 * * * *', 'no range'],
  ['@Daily', 'no schedule'],
  ['@reboot', 'no schedule'],
  ['@every 1d', 'no duration'],
  ['TZ=Mars/Olympus * * * * *', 'no time zone'],
  ['TZ=+01:00 * * * * *', 'no time zone'],
  ['CRON_TZ=UTC', 'has 0'],
])('%j is refused', (expression, message) => {
  const failure = expect.objectContaining({ code: 'INVALID_CRON', message: expect.stringContaining(message) });
  expect(() => parseSchedule(expression, { anchor: 0 })).toThrow(failure);
});

test('a daily job runs once on both days when the clocks change, and an hourly one keeps its rhythm', () => {
  const berlin = (fields, after, count) => ticks(`CRON_TZ=Europe/Berlin ${fields}`, after, count);
  expect(berlin('30 2 * * *', '2026-03-28T12:00Z', 2)).toEqual([
    '2026-03-29T03:00:00+02:00',
    '2026-03-30T02:30:00+02:00',
  ]);
  expect(berlin('30 2 * * *', '2026-10-24T12:00Z', 2)).toEqual([
    '2026-10-25T02:30:00+02:00',
    '2026-10-26T02:30:00+01:00',
  ]);
  expect(berlin('30 * * * *', '2026-10-25T00:00Z', 2)).toEqual([
    '2026-10-25T02:30:00+02:00',
    '2026-10-25T02:30:00+01:00',
  ]);
  expect(ticks('@daily', '2026-01-01', 1, { zone: 'Asia/Kathmandu' })).toEqual(['2026-01-02T00:00:00+05:45']);
});

/** A field's text, with a test of a value that is written without looking at the text. */
function field(min, max, names = []) {
  const value = fc.integer({ min, max });
  const range = fc
    .tuple(
      fc.constantFrom('*', '?', 'a', 'a-b'),
      value,
      value,
      fc.option(fc.integer({ min: 1, max: 9 }), { freq: 2 }),
      fc.boolean(),
    )
    .map(([form, x, y, step, byName]) => {
      const [a, b] = [Math.min(x, y), Math.max(x, y)];
      const word = (n) => (byName && names[n - min]) || n;
      const [text, from, to] = { a: [word(a), a, step ? max : a], 'a-b': [`${word(a)}-${word(b)}`, a, b] }[form] ?? [
        form,
        min,
        max,
      ];
      const has = (n) => n >= from && n <= to && (n - from) % (step ?? 1) === 0;
      return { text: step ? `${text}/${step}` : `${text}`, has, isStar: '*?'.includes(form) && (step ?? 1) === 1 };
    });
  return fc.array(range, { minLength: 1, maxLength: 2 }).map((ranges) => ({
    text: ranges.map(({ text }) => text).join(),
    has: (n) => ranges.some(({ has }) => has(n)),
    isStar: ranges.some(({ isStar }) => isStar),
  }));
}

const fields = {
  minute: field(0, 59),
  hour: field(0, 23),
  day: field(1, 31),
  month: field(1, 12, 'Jan feb MAR apr may jun jul aug sep oct nov dec'.split(' ')),
  weekday: field(0, 6, 'sun Mon TUE wed thu fri sat'.split(' ')),
};
const textOf = ({ minute, hour, day, month, weekday }) =>
  [minute, hour, day, month, weekday].map(({ text }) => text).join(' ');

function isDay({ day, month, weekday }, date) {
  const [byDate, byWeekday] = [day.has(date.getUTCDate()), weekday.has(date.getUTCDay())];
  return (
    month.has(date.getUTCMonth() + 1) && (day.isStar || weekday.isStar ? byDate && byWeekday : byDate || byWeekday)
  );
}

function matches(cron, wall) {
  const date = new Date(wall);
  return cron.minute.has(date.getUTCMinutes()) && cron.hour.has(date.getUTCHours()) && isDay(cron, date);
}

test('the next tick is the first second that matches', async () => {
  const start = fc.integer({ min: 0, max: 3000 * 86_400 }).map((seconds) => Date.UTC(2024, 0) + seconds * 1000);
  const property = fc.property(fc.record({ ...fields, second: field(0, 59) }), start, (cron, after) => {
    let first = after + 1000;
    while (first < after + 1800 * DAY && !(matches(cron, first) && cron.second.has((first / 1000) % 60))) {
      const unit = !isDay(cron, new Date(first)) ? DAY : matches(cron, first) ? 1000 : MINUTE;
      first += unit - (first % unit);
    }
    const next = parseSchedule(`${cron.second.text} ${textOf(cron)}`, { anchor: 0 }).next(after + 999);
    if (first < after + 1800 * DAY) expect(next).toBe(first);
    else expect(next ?? first).toBeGreaterThanOrEqual(first);
  });
  await fc.assert(property, { numRuns: 150 });
});

/** Each minute of five days around a change, and what the clocks show then, from another part of `Intl`. */
function minutesAround(timeZone, date) {
  const format = new Intl.DateTimeFormat('sv-SE', { timeZone, dateStyle: 'short', timeStyle: 'medium' });
  const minutes = [];
  for (let at = Date.parse(date) - 3 * DAY; at < Date.parse(date) + 2 * DAY; at += HOUR / 2) {
    const wall = Date.parse(`${format.format(at).replace(' ', 'T')}Z`);
    for (let ms = 0; ms < HOUR / 2; ms += MINUTE) minutes.push({ at: at + ms, wall: wall + ms });
  }
  return minutes;
}

test.each([
  ['Europe/Berlin', '2026-03-29'],
  ['Europe/Berlin', '2026-10-25'],
  ['America/New_York', '2026-11-01'],
  ['America/Santiago', '2026-09-06'],
  ['America/Havana', '2026-11-01'],
  ['Australia/Lord_Howe', '2026-04-05'],
  ['Australia/Lord_Howe', '2026-10-04'],
  ['Pacific/Apia', '2011-12-30'],
])('in %s around %s, the ticks are those of a clock that is read each minute', async (zone, date) => {
  const minutes = minutesAround(zone, date);
  const change = minutes.findIndex(({ at, wall }) => wall - at !== minutes[0].wall - minutes[0].at);
  expect(change).toBeGreaterThan(0);
  const any = { text: '*', has: () => true, isStar: true };
  const crons = fc.record({ ...fields, day: fc.constant(any), month: fc.constant(any) });
  const start = fc.oneof(fc.nat(2000), fc.integer({ min: change - 90, max: change + 90 }));
  const property = fc.property(crons, start, (cron, from) => {
    const isHourly = Array.from({ length: 24 }).every((_, hour) => cron.hour.has(hour));
    let shown = minutes[0].wall;
    const fired = minutes.filter(({ wall }) => {
      if (isHourly) return matches(cron, wall);
      let isDue = false;
      for (; shown <= wall; shown += MINUTE) isDue ||= matches(cron, shown);
      return isDue;
    });
    const { next } = parseSchedule(`CRON_TZ=${zone} ${textOf(cron)}`, { anchor: 0 });
    const starts = [from, ...[-61, -31, -2, -1, 0, 1, 29, 59, 60].map((step) => change + step)];
    for (const { at: after } of starts.map((index) => minutes[index])) {
      const expected = fired.find(({ at }) => at > after)?.at;
      if (expected) expect(next(after)).toBe(expected);
      else expect(next(after)).toBeGreaterThan(minutes.at(-1).at);
    }
  });
  await fc.assert(property, { numRuns: 12 });
});
