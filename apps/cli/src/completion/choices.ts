import { positionalOf, splitOnce } from '../framework/flags.ts';
import { flagSpelled, type NamedFlag, type Position } from './position.ts';
import { FILES } from './scripts.ts';

export interface Choice {
  word: string;
  help?: string;
}

/** The names of the platform's objects that a flag can take. */
export type Names = (flagName: string) => Promise<string[]>;

const PATH_WORDS = /\b(file|folder|path|glob)s?\b/;

/** A URL's path is not one of this machine. */
const takesFile = ({ name, flag }: NamedFlag) =>
  PATH_WORDS.test(flag.placeholder ?? '') && !/url|prefix|.path$/.test(name);

async function valuesOf(named: NamedFlag, names: Names): Promise<Choice[] | typeof FILES> {
  if (named.flag.choices) return named.flag.choices.map((word) => ({ word }));
  return takesFile(named) ? FILES : (await names(named.name)).map((word) => ({ word }));
}

function openPositional({ action, given, operands }: Position): NamedFlag | undefined {
  const [name, flag] = positionalOf(action?.flags ?? {}) ?? [];
  return name && flag && operands === 0 && !(name in given) ? { name, flag } : undefined;
}

async function candidates(position: Position, partial: string, names: Names): Promise<Choice[] | typeof FILES> {
  const { awaiting, flags, subcommands, action } = position;
  if (awaiting) return valuesOf(awaiting, names);
  if (partial.startsWith('-')) {
    const [spelling, inline] = splitOnce(partial, '=');
    if (inline === undefined) {
      const shown = Object.entries(flags).filter(([, { hidden }]) => !hidden);
      return shown.map(([name, { help }]) => ({ word: `--${name}`, help }));
    }
    const named = flagSpelled(flags, spelling);
    const values = named ? await valuesOf(named, names) : [];
    return values === FILES ? FILES : values.map(({ word }) => ({ word: `${spelling}=${word}` }));
  }
  if (subcommands.length > 0) {
    const shown = subcommands.filter(({ hidden }) => !hidden);
    const byName = shown.map(({ name, summary }) => ({ word: name, help: summary }));
    if (byName.some(({ word }) => word.startsWith(partial))) return byName;
    return shown.flatMap(({ aliases = [], summary }) => aliases.map((word) => ({ word, help: summary })));
  }
  const positional = openPositional(position);
  if (positional) return valuesOf(positional, names);
  return Object.keys(action?.operands ?? {}).some((operand) => PATH_WORDS.test(operand)) ? FILES : [];
}

/** What the word under the cursor may become. */
export async function choicesAt(position: Position, partial: string, names: Names): Promise<Choice[] | typeof FILES> {
  const all = await candidates(position, partial, names);
  return all === FILES ? FILES : all.filter(({ word }) => word.startsWith(partial));
}
