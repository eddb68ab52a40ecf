import { InvalidArgumentError } from 'commander';

export interface FlagOptions {
  short?: string;
  /** Other long names, without dashes. */
  aliases?: readonly string[];
  /** Accepted but left out of `--help`. */
  hidden?: boolean;
  /** When the flag is left out, the first operand is its value: `fn logs hello`. A command has at most one such flag. */
  positional?: boolean;
}

/** One flag. Its name is its key in a `Flags` record, so a set of flags can be shared by spreading it. */
export interface Flag<T> extends FlagOptions {
  help: string;
  /** Stands for the value in `--help`. A flag without one is a switch. */
  placeholder?: string;
  required?: boolean;
  /** All its values, where they are few. */
  choices?: readonly string[];
  /** Throws `InvalidArgumentError` with what it expected. */
  parse(text: string, previous: T | undefined): T;
}

export type Flags = Record<string, Flag<unknown>>;

/** A flag that was not given is `undefined`, never a default, so that an update can tell what to leave alone. */
export type Values<F extends Flags> = {
  [Name in keyof F]: ReturnType<F[Name]['parse']> | (F[Name] extends { required: true } ? never : undefined);
};

/** The short one first, if it has one, and then its name. */
export function spellingsOf(name: string, { short, aliases = [] }: FlagOptions): string[] {
  return [...(short ? [`-${short}`] : []), ...[name, ...aliases].map((long) => `--${long}`)];
}

export function required<T>(flag: Flag<T>): Flag<T> & { required: true } {
  return { ...flag, required: true };
}

export function repeated<T>(flag: Flag<T>): Flag<T[]> {
  return {
    ...flag,
    help: `${flag.help} (repeatable)`,
    parse: (value, previous) => [...(previous ?? []), flag.parse(value, undefined)],
  };
}

export function text(placeholder: string, help: string, options: FlagOptions = {}): Flag<string> {
  return { ...options, placeholder, help, parse: (value) => value };
}

/** A switch. It also takes `=true` and `=false`, in the spellings that Go's flags accept. */
export function toggle(help: string, options: FlagOptions = {}): Flag<boolean> {
  const parse = (value: string) => {
    if (/^(1|t|true)$/i.test(value)) return true;
    if (/^(0|f|false)$/i.test(value)) return false;
    throw new InvalidArgumentError('Expected true or false.');
  };
  return { ...options, help, parse };
}

const MAX_INT32 = 2 ** 31 - 1;

export function integer(
  placeholder: string,
  help: string,
  { min = 0, max = MAX_INT32, ...options }: FlagOptions & { min?: number; max?: number } = {},
): Flag<number> {
  const parse = (value: string) => {
    if (/^\d+$/.test(value) && Number(value) >= min && Number(value) <= max) return Number(value);
    throw new InvalidArgumentError(`Expected a whole number from ${min} to ${max}, with no unit.`);
  };
  return { ...options, placeholder, help, parse };
}

/** One of a few words, in any letter case. */
export function choice<const T extends string>(words: readonly T[], help: string, options: FlagOptions = {}): Flag<T> {
  const parse = (value: string) => {
    const word = words.find((candidate) => candidate.toLowerCase() === value.toLowerCase());
    if (word === undefined) throw new InvalidArgumentError(`Expected one of: ${words.join(', ')}.`);
    return word;
  };
  return { ...options, placeholder: words.join('|'), choices: words, help, parse };
}

export function splitOnce(value: string, separator: string): [string, string | undefined] {
  const at = value.indexOf(separator);
  return at < 0 ? [value, undefined] : [value.slice(0, at), value.slice(at + separator.length)];
}

export function parsePair(value: string): [string, string] {
  const [key, rest] = splitOnce(value, '=');
  if (!key || rest === undefined) throw new InvalidArgumentError('Expected KEY=VALUE.');
  return [key, rest];
}

export function pairs(help: string, options: FlagOptions = {}): Flag<[string, string][]> {
  return repeated({ ...options, placeholder: 'key=value', help, parse: parsePair });
}

/** A flag of Fission's whose feature Isomer lacks. Using it gives the reason, rather than "unknown option". */
export function unavailable(reason: string): Flag<never> {
  return {
    help: reason,
    hidden: true,
    parse() {
      throw new InvalidArgumentError(reason);
    },
  };
}

export function anyGiven<F extends Flags>(flags: F, values: Values<F>): boolean {
  return Object.keys(flags).some((name) => values[name] !== undefined);
}

export function positionalOf(flags: Flags): [string, Flag<unknown>] | undefined {
  return Object.entries(flags).find(([, flag]) => flag.positional);
}
