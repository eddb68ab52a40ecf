import { quote } from '@isomer/api';
import { invalidCron } from './errors.ts';

interface Bounds {
  title: string;
  min: number;
  max: number;
  /** Of the values from `min` on. */
  names?: readonly string[];
}

export interface Field {
  /** In rising order. */
  values: readonly number[];
  /** It has a `*` or `?` with no step above 1. */
  isOpen: boolean;
}

export type Fields = Record<keyof typeof BOUNDS, Field>;

const BOUNDS = {
  second: { title: 'second', min: 0, max: 59 },
  minute: { title: 'minute', min: 0, max: 59 },
  hour: { title: 'hour', min: 0, max: 23 },
  day: { title: 'day of the month', min: 1, max: 31 },
  month: { title: 'month', min: 1, max: 12, names: 'jan feb mar apr may jun jul aug sep oct nov dec'.split(' ') },
  weekday: { title: 'day of the week', min: 0, max: 6, names: 'sun mon tue wed thu fri sat'.split(' ') },
} satisfies Record<string, Bounds>;

/** Go's `Atoi` takes a plus sign. */
const NUMBER = /^\+?\d+$/;

function valueIn(word: string, { title, min, max, names = [] }: Bounds): number {
  const named = names.indexOf(word.toLowerCase());
  if (named >= 0) return min + named;
  if (NUMBER.test(word) && Number(word) >= min && Number(word) <= max) return Number(word);
  const byName = names.length > 0 ? `, or ${names[0]} to ${names.at(-1)}` : '';
  throw invalidCron(`${quote(word)} is no ${title}.`, `Use ${min} to ${max}${byName}.`);
}

function parseRange(text: string, bounds: Bounds): Field {
  const [range = '', stepText, ...moreSteps] = text.split('/');
  const [low = '', high, ...moreEnds] = range.split('-');
  const isAll = low === '*' || low === '?';
  if (moreSteps.length > 0 || (!isAll && moreEnds.length > 0)) {
    throw invalidCron(`The ${bounds.title} ${quote(text)} is no range.`, 'Write a-b, a-b/n, a/n or */n.');
  }
  const step = Number(stepText ?? 1);
  if (stepText !== undefined && (!NUMBER.test(stepText) || step === 0)) {
    throw invalidCron(`The ${bounds.title} ${quote(text)} has a bad step.`, 'Use a whole number from 1.');
  }
  const first = isAll ? bounds.min : valueIn(low, bounds);
  const openEnd = isAll || stepText !== undefined ? bounds.max : first;
  const last = isAll || high === undefined ? openEnd : valueIn(high, bounds);
  if (first > last) {
    throw invalidCron(`The ${bounds.title} ${quote(text)} runs backwards.`, 'Write two ranges, as in 22-23,0-2.');
  }
  const values: number[] = [];
  for (let value = first; value <= last; value += step) values.push(value);
  return { values, isOpen: isAll && step === 1 };
}

function parseField(text: string, bounds: Bounds): Field {
  const ranges = text.split(',').flatMap((range) => (range ? [parseRange(range, bounds)] : []));
  return {
    values: [...new Set(ranges.flatMap(({ values }) => values))].sort((a, b) => a - b),
    isOpen: ranges.some(({ isOpen }) => isOpen),
  };
}

/** Five fields, or six with the seconds first. */
export function parseFields(text: string): Fields {
  const words = text.split(/\s+/).filter(Boolean);
  if (words.length !== 5 && words.length !== 6) {
    throw invalidCron(
      `A schedule has 5 or 6 fields, and ${quote(text)} has ${words.length}.`,
      'Write [second] minute hour day month weekday, as in "0 1 * * *", or a form such as "@every 5m".',
    );
  }
  if (words.length === 5) words.unshift('0');
  const fields = Object.entries(BOUNDS).map(([name, bounds], at) => [name, parseField(words[at] ?? '', bounds)]);
  return Object.fromEntries(fields);
}
