import { type FunctionSpec, parseDuration } from '@isomer/api';
import { parseSchedule } from '@isomer/cron';
import { describeError } from '@isomer/service/errors';
import { InvalidArgumentError } from 'commander';
import { integer, repeated, splitOnce, type Values } from '../framework/flags.ts';
import { usageError } from './shared-flags.ts';

type Window = NonNullable<NonNullable<FunctionSpec['provisionedConcurrency']>['windows']>[number];

const KEYS = ['name', 'start', 'duration', 'target'];
const EXAMPLE = 'name=day;start=0 9 * * 1-5;duration=10h;target=5';
const UNITS = { h: 3_600_000, m: 60_000, s: 1000, ms: 1 };

const refuse = (fault: string) => new InvalidArgumentError(`${fault} Write it like "${EXAMPLE}".`);

/** The resource takes one unit only, so 1h30m becomes 90m. */
function inOneUnit(duration: string): string {
  const ms = parseDuration(duration) ?? 0;
  const [unit, size = 1] = Object.entries(UNITS).find(([, size]) => ms % size === 0) ?? [];
  if (ms <= 0 || !unit) throw refuse(`"${duration}" is no duration.`);
  return /^\d+[a-z]+$/.test(duration) ? duration : `${ms / size}${unit}`;
}

export function parseWindow(text: string): Window {
  const parts = text.split(';').filter((part) => part.trim());
  const fields = new Map<string, string>();
  for (const [given, value = ''] of parts.map((part) => splitOnce(part, '='))) {
    const key = given.trim().toLowerCase();
    if (!KEYS.includes(key) || fields.has(key)) throw refuse(`A window has each of ${KEYS.join(', ')} once.`);
    fields.set(key, value.trim());
  }
  const lacking = KEYS.filter((key) => !fields.get(key));
  if (lacking.length > 0) throw refuse(`The window lacks ${lacking.join(', ')}.`);
  const [name = '', start = '', duration = '', target = ''] = KEYS.map((key) => fields.get(key));
  if (!/^\d{1,9}$/.test(target)) throw refuse('The target is a whole number, 0 or more.');
  try {
    parseSchedule(start, { anchor: 0 });
  } catch (error) {
    throw new InvalidArgumentError(describeError(error));
  }
  return { name, start, duration: inOneUnit(duration), target: Number(target) };
}

export const provisionedFlags = {
  'provisioned-concurrency': integer(
    'count',
    'poolmgr instances to load ahead of calls; 0 removes them and their windows',
  ),
  'provisioned-schedule': repeated({
    placeholder: 'window',
    help: `a time with another count, as in "${EXAMPLE}"; these replace the function's windows, and "" removes them`,
    parse: (value: string) => (value.trim() ? parseWindow(value) : undefined),
  }),
};

/** What is not given stays: a new count keeps the windows, and new windows keep the count. */
export function applyProvisioned(spec: FunctionSpec, flags: Values<typeof provisionedFlags>): void {
  const { 'provisioned-concurrency': count, 'provisioned-schedule': schedule } = flags;
  if (count === undefined && !schedule) return;
  const target = count ?? spec.provisionedConcurrency?.target;
  const given = schedule?.filter((window) => window !== undefined);
  if (!target && given?.length) {
    const hint = 'Give --provisioned-concurrency 1 or more. For none at some times, add a window with target=0.';
    throw usageError('--provisioned-schedule needs a count for the time outside its windows.', hint);
  }
  const windows = given ?? spec.provisionedConcurrency?.windows;
  if (target) spec.provisionedConcurrency = { target, ...(windows?.length && { windows }) };
  else delete spec.provisionedConcurrency;
}
