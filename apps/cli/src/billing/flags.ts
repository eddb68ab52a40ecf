import { isDnsSubdomain, parseDuration } from '@isomer/api';
import { InvalidArgumentError } from 'commander';
import type { Flag, FlagOptions } from '../framework/flags.ts';
import { usageError } from '../resources/shared-flags.ts';

const DAY_MS = 24 * 60 * 60_000;
const TIME = /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d(?::\d\d(?:\.\d+)?)?) ?(Z|[+-]\d\d:\d\d)?)?$/;

/** Takes what `read` makes of the trimmed text. An empty one, as from an unset variable, must not come to mean "all". */
export function checked<T>(
  flag: Omit<Flag<T>, 'parse'>,
  expected: string,
  read: (text: string) => T | false | undefined,
): Flag<T> {
  function parse(value: string): T {
    const found = value.trim() === '' ? undefined : read(value.trim());
    if (found === undefined || found === false) throw new InvalidArgumentError(`Expected ${expected}.`);
    return found;
  }
  return { ...flag, parse };
}

export function someText(placeholder: string, help: string, options: FlagOptions = {}): Flag<string> {
  return checked({ ...options, placeholder, help }, 'some text', (text) => text);
}

/** `Date.parse` takes 30 February for a day in March. */
function isDay(text: string): boolean {
  const at = /^\d{4}-\d\d-\d\d$/.test(text) ? Date.parse(text) : Number.NaN;
  return !Number.isNaN(at) && new Date(at).toISOString().startsWith(text);
}

export function period(help: string): Flag<string> {
  return checked({ placeholder: 'yyyy-mm', help }, 'a month such as 2026-01', (text) => isDay(`${text}-01`) && text);
}

export function day(help: string): Flag<string> {
  return checked({ placeholder: 'yyyy-mm-dd', help }, 'a day such as 2026-01-31', (text) => isDay(text) && text);
}

/** In milliseconds since the epoch. A time without a zone is this machine's. */
export function readMoment(text: string, now: number): number | undefined {
  const [, date, time = '00:00', zone = ''] = TIME.exec(text.toUpperCase()) ?? [];
  if (date) {
    const at = Date.parse(`${date}T${time}${zone}`);
    return isDay(date) && !Number.isNaN(at) ? Math.max(0, at) : undefined;
  }
  // Go's durations have no days.
  const [, days, rest = text] = /^(\d{1,5})d(.*)$/.exec(text) ?? [];
  const ms = days && !rest ? 0 : parseDuration(rest);
  return ms === undefined || ms < 0 ? undefined : Math.max(0, now - Number(days ?? 0) * DAY_MS - ms);
}

/** Gives RFC 3339. */
export function moment(help: string): Flag<string> {
  const expected = 'how long ago, such as 90m or 7d, or a time such as 2026-01-31 or 2026-01-31T09:00:00Z';
  return checked({ placeholder: 'time', help }, expected, (text) => {
    const at = readMoment(text, Date.now());
    return at !== undefined && new Date(at).toISOString();
  });
}

/** Of two flags that bound a span, the earlier first. Days and UTC times sort as text. */
export function checkOrder(bounds: Record<string, string | undefined>): void {
  const [start, end] = Object.values(bounds);
  if (start && end && start > end) throw usageError(`--${Object.keys(bounds).join(' is after --')}.`, 'Swap them.');
}

export function money(help: string): Flag<string> {
  const expected = 'a sum such as 100 or 49.90, with no sign, currency or comma';
  return checked({ placeholder: 'sum', help }, expected, (text) => /^\d{1,12}(\.\d{1,4})?$/.test(text) && text);
}

export function functionFilter(options: FlagOptions = {}): Flag<string> {
  const flag = { ...options, placeholder: 'name', help: "only this function's", aliases: ['name'] };
  return checked(flag, "a function's name", (text) => isDnsSubdomain(text.replace(/^pool:/, '')) && text);
}
