import type { Session } from '../session.ts';
import type { Flags, Values } from './flags.ts';

export interface Heading {
  name: string;
  aliases?: readonly string[];
  summary: string;
  /** Accepted, but left out of `--help`, completion and the reference. */
  hidden?: boolean;
}

export interface Action<F extends Flags = Flags> {
  /** Said in `--help` after the summary. */
  details?: string;
  /** Command lines, without the program's name. */
  examples: readonly string[];
  /** Positional arguments and their help, in commander's notation: `{ '<name>': '…', '[keys...]': '…' }`. */
  operands?: Record<string, string>;
  flags: F;
  run(session: Session, flags: Values<F>, operands: string[]): Promise<void>;
}

export interface Group {
  commands: readonly CommandSpec[];
  /** What the group's name does by itself, in place of printing help. */
  alone?: Action;
  /** Subcommands that users expect and will not find, each with what to do instead. */
  absent?: Readonly<Record<string, string>>;
}

export type CommandSpec = Heading & (Action | Group);

/** A top-level command. Its module loads only when the command line names it, which keeps start-up quick. */
export interface LazyCommand extends Heading {
  load(): Promise<Action | Group>;
}

/** These two only infer the types of `run`'s flags. */
export function action<F extends Flags>(spec: Action<F>): Action {
  return spec;
}

export function command<F extends Flags>(spec: Heading & Action<F>): CommandSpec {
  return spec;
}
