/** The dialect of robfig/cron 3 as Fission sets it up. Other libraries read `?`, `7`, `a/n` and the day fields otherwise. */
import { parseDuration, quote } from '@isomer/api';
import { SECOND_MS } from './calendar.ts';
import { nextAtSetHours, nextOfEveryHour } from './clock-changes.ts';
import { invalidCron } from './errors.ts';
import { parseFields } from './fields.ts';
import { Zone } from './zone.ts';

export { Zone };

/** Listing every value of every field takes about 600. */
const MAX_LENGTH = 2048;
const DESCRIPTORS = new Map([
  ['@yearly', '0 0 1 1 *'],
  ['@annually', '0 0 1 1 *'],
  ['@monthly', '0 0 1 * *'],
  ['@weekly', '0 0 * * 0'],
  ['@daily', '0 0 * * *'],
  ['@midnight', '0 0 * * *'],
  ['@hourly', '0 * * * *'],
]);

/** Times are milliseconds since the Unix epoch. */
export interface Schedule {
  zone: Zone;
  /** The first tick that is later than `after`, on a whole second. Undefined if five years have none. */
  next(after: number): number | undefined;
}

export interface ScheduleOptions {
  /** What `@every` counts from. */
  anchor: number;
  /** For an expression that names none. UTC by default. */
  zone?: string | undefined;
}

const wholeSecond = (ms: number) => Math.floor(ms / SECOND_MS) * SECOND_MS;

function every(duration: string, anchor: number): Schedule['next'] {
  const ms = parseDuration(duration);
  if (ms === undefined) {
    throw invalidCron(`${quote(duration)} is no duration.`, 'Write one such as 90s, 5m or 1h30m. A day is 24h.');
  }
  const period = Math.max(SECOND_MS, wholeSecond(ms));
  return (after) => anchor + (Math.max(0, Math.floor((after - anchor) / period)) + 1) * period;
}

/** Throws a `PlatformError` with the code INVALID_CRON. */
export function parseSchedule(expression: string, { anchor, zone: usual = 'UTC' }: ScheduleOptions): Schedule {
  if (expression.length > MAX_LENGTH) throw invalidCron(`A schedule may have ${MAX_LENGTH} characters at most.`);
  const [, named = 'Local', text = ''] = /^(?:(?:CRON_)?TZ=(\S*)\s*)?(.*)$/s.exec(expression.trim()) ?? [];
  const zone = Zone.named(named === 'Local' ? usual : named || 'UTC');
  const [, duration] = /^@every\s+(.*)$/s.exec(text) ?? [];
  if (duration !== undefined) return { zone, next: every(duration, wholeSecond(anchor)) };
  if (text.startsWith('@') && !DESCRIPTORS.has(text)) {
    throw invalidCron(
      `${quote(text)} is no schedule.`,
      `Use ${[...DESCRIPTORS.keys()].join(', ')} or @every DURATION.`,
    );
  }
  const fields = parseFields(DESCRIPTORS.get(text) ?? text);
  const rule = fields.hour.values.length === 24 ? nextOfEveryHour : nextAtSetHours;
  return { zone, next: (after) => rule(fields, zone, wholeSecond(after)) };
}

/** The first `count` ticks that are later than `after`, and no later than `until`. */
export function ticksOf({ next }: Schedule, after: number, count: number, until = Number.POSITIVE_INFINITY): number[] {
  const ticks: number[] = [];
  while (ticks.length < count) {
    const tick = next(ticks.at(-1) ?? after);
    if (tick === undefined || tick > until) break;
    ticks.push(tick);
  }
  return ticks;
}
