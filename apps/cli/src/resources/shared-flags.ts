import { HTTP_METHODS, type HttpMethod, type KubeObject, parseDuration } from '@isomer/api';
import { PlatformError } from '@isomer/service/errors';
import { InvalidArgumentError } from 'commander';
import {
  choice,
  type Flag,
  type FlagOptions,
  type Flags,
  pairs,
  parsePair,
  required,
  text,
  unavailable,
  type Values,
} from '../framework/flags.ts';

export function nameFlag(noun: string) {
  return { name: required(text('name', `the ${noun}'s name`, { positional: true })) };
}

/** Docker and others set variables with `--env`, and a value given that way may be a secret. */
export function environmentFlag(help: string): Flag<string> {
  const parse = (value: string) => {
    if (value.includes('='))
      throw new InvalidArgumentError('This names an environment. Set a variable with -e KEY=VALUE.');
    return value;
  };
  return { placeholder: 'name', help, parse };
}

/** Written as in Go (`90s`, `1m30s`), or as a number of seconds. */
function readDuration(value: string): { spelled: string; ms: number } {
  const spelled = /^\d+$/.test(value) ? `${value}s` : value;
  const ms = parseDuration(spelled);
  if (ms === undefined || ms < 0) throw new InvalidArgumentError('Expected a duration such as 30s, 2m or 48h.');
  return { spelled, ms };
}

/** In milliseconds. */
export function duration(help: string, options: FlagOptions = {}): Flag<number> {
  return { ...options, placeholder: 'duration', help, parse: (value) => readDuration(value).ms };
}

/** As a manifest or a header spells it. */
export function durationText(help: string): Flag<string> {
  return { placeholder: 'duration', help, parse: (value) => readDuration(value).spelled };
}

/** A repeatable flag that also takes several values with commas between them. An empty value gives an empty list. */
export function commaList<T>(flag: Flag<T>): Flag<T[]> {
  const parse = (value: string, previous: T[] = []) => {
    const words = value.split(',').map((word) => word.trim());
    return [...new Set([...previous, ...words.filter(Boolean).map((word) => flag.parse(word, undefined))])];
  };
  return { ...flag, help: `${flag.help} (repeatable)`, parse };
}

export function methodFlag(help: string): Flag<HttpMethod> {
  return { ...choice(HTTP_METHODS, help), placeholder: 'method' };
}

export function unavailableFlags(names: readonly string[], reason: string): Record<never, never> {
  return Object.fromEntries(names.map((name) => [name, unavailable(reason)]));
}

export const metadataFlags = {
  labels: commaList({ placeholder: 'a=b,c=d', help: 'labels to set', parse: parsePair }),
  annotation: pairs('an annotation to set'),
};

export function applyMetadata({ metadata }: KubeObject, flags: Values<typeof metadataFlags>): void {
  if (flags.labels) metadata.labels = { ...metadata.labels, ...Object.fromEntries(flags.labels) };
  if (flags.annotation) metadata.annotations = { ...metadata.annotations, ...Object.fromEntries(flags.annotation) };
}

export function usageError(message: string, hint?: string): PlatformError {
  return new PlatformError('USAGE', message, { hint });
}

export function atMostOneOf<V extends Values<Flags>>(values: V, ...names: (keyof V & string)[]): void {
  const given = names.filter((name) => values[name] !== undefined && values[name] !== false);
  if (given.length > 1) throw usageError(`--${given.join(' and --')} do not go together.`, 'Give only one of them.');
}

/** Sets the fields whose flags were given, and leaves the others as they are. */
export function assignGiven<T extends object>(object: T, fields: Partial<T>): T {
  return Object.assign(object, Object.fromEntries(Object.entries(fields).filter(([, value]) => value !== undefined)));
}
