import type { Action, Group, Heading, LazyCommand } from '../framework/command.ts';
import { type Flag, type Flags, spellingsOf, splitOnce } from '../framework/flags.ts';

export interface NamedFlag {
  name: string;
  flag: Flag<unknown>;
}

/** What the words before the cursor come to. Unlike the parser, this passes over whatever it cannot read. */
export interface Position {
  /** The commands so far, by their full names. */
  path: string[];
  subcommands: readonly Heading[];
  action: Action | undefined;
  flags: Flags;
  /** The last value of each flag so far, as it was typed. */
  given: Record<string, string>;
  operands: number;
  /** The flag whose value comes next. */
  awaiting: NamedFlag | undefined;
}

export function flagSpelled(flags: Flags, spelling: string): NamedFlag | undefined {
  const [name, flag] = Object.entries(flags).find((entry) => spellingsOf(...entry).includes(spelling)) ?? [];
  return name && flag ? { name, flag } : undefined;
}

export async function positionAfter(
  words: readonly string[],
  commands: readonly LazyCommand[],
  globalFlags: Flags,
): Promise<Position> {
  let children: readonly (LazyCommand | (Heading & (Action | Group)))[] = commands;
  const position: Position = {
    path: [],
    subcommands: commands,
    action: undefined,
    flags: globalFlags,
    given: {},
    operands: 0,
    awaiting: undefined,
  };
  for (const word of words) {
    if (position.awaiting) {
      // Bash makes a word of the = in --flag=value.
      if (word === '=') continue;
      position.given[position.awaiting.name] = word;
      position.awaiting = undefined;
    } else if (word.startsWith('-')) {
      const [spelling, inline] = splitOnce(word, '=');
      const known = flagSpelled(position.flags, spelling);
      if (known && inline !== undefined) position.given[known.name] = inline;
      else if (known?.flag.placeholder) position.awaiting = known;
    } else {
      const child = children.find(({ name, aliases }) => name === word || aliases?.includes(word));
      const body: Action | Group | undefined = child && ('load' in child ? await child.load() : child);
      if (child) position.path.push(child.name);
      else position.operands++;
      children = body && 'commands' in body ? body.commands : [];
      position.subcommands = children;
      if (body) position.action = 'commands' in body ? body.alone : body;
      position.flags = { ...position.action?.flags, ...globalFlags };
    }
  }
  return position;
}
