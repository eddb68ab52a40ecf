import { PlatformError } from '@isomer/service/errors';
import { Command, CommanderError, Option, type ParseOptionsResult } from 'commander';
import type { Terminal } from '../output/terminal.ts';
import type { Action, Group, Heading, LazyCommand } from './command.ts';
import { type Flag, type Flags, positionalOf, spellingsOf, splitOnce } from './flags.ts';

export interface Program {
  summary: string;
  version: string;
  examples: readonly string[];
  globalFlags: Flags;
  commands: readonly LazyCommand[];
  /** Commands that users expect and will not find, each with what to do instead. */
  absent?: Readonly<Record<string, string>>;
}

export interface Invocation {
  action: Action;
  /** The global flags and the command's own. */
  values: Record<string, unknown>;
  operands: string[];
}

/** Commander, taught what users of Go programs type: several long names for a flag, `--switch=false` and `-n=value`. */
class GoStyleCommand extends Command {
  readonly #spellings = new Map<string, { name: string; flag: Flag<unknown> }>();
  readonly #values: Record<string, unknown>;

  constructor(name: string, values: Record<string, unknown>) {
    super(name);
    this.#values = values;
  }

  addFlags(flags: Flags, { heading = 'Options:', hidden = false } = {}): void {
    for (const [name, flag] of Object.entries(flags)) {
      const aliases = (flag.aliases ?? []).map((alias) => `--${alias}`);
      const names = [...(flag.short ? [`-${flag.short}`] : []), `--${name}`];
      for (const spelling of spellingsOf(name, flag)) this.#spellings.set(spelling, { name, flag });
      const needed = flag.positional ? ' (required, here or as the first argument)' : ' (required)';
      const notes = [flag.required ? needed : '', aliases.length > 0 ? ` (also ${aliases.join(', ')})` : ''];
      const term = names.join(', ') + (flag.placeholder ? ` <${flag.placeholder}>` : '');
      const option = new Option(term, flag.help + notes.join(''));
      this.addOption(
        option
          .makeOptionMandatory(Boolean(flag.required && !flag.positional))
          .hideHelp(hidden || (flag.hidden ?? false))
          .helpGroup(heading),
      );
      this.on(`option:${name}`, (value: string | undefined) => this.#set(name, flag, value ?? 'true'));
    }
  }

  #set(name: string, flag: Flag<unknown>, value: string): void {
    try {
      this.#values[name] = flag.parse(value, this.#values[name]);
    } catch (error) {
      if (!(error instanceof CommanderError)) throw error;
      // The value is not repeated, because a mistyped KEY=VALUE may be a secret.
      throw new PlatformError('USAGE', `--${name}: ${error.message}`);
    }
  }

  /** The operands that are left once a positional flag that was not given has taken the first. */
  takeOperands({ flags, operands }: Action): string[] {
    const rest = [...this.args];
    const [name, flag] = positionalOf(flags) ?? [];
    if (!name || !flag) return rest;
    const value = this.#values[name] === undefined ? rest.shift() : undefined;
    if (value !== undefined) this.#set(name, flag, value);
    if (flag.required && this.#values[name] === undefined) {
      this.error(`error: required option '--${name} <${flag.placeholder}>' not specified`);
    }
    if (!operands && rest.length > 0) this.error(`error: unexpected argument '${rest[0]}', as --${name} is given.`);
    return rest;
  }

  override parseOptions(args: string[]): ParseOptionsResult {
    const rest = [...args];
    const plain: string[] = [];
    for (let word = rest.shift(); word !== undefined; word = rest.shift()) {
      const [spelling, inline] = splitOnce(word, '=');
      const known = this.#spellings.get(spelling);
      if (!known) {
        plain.push(word);
        const startsSubcommand = this.commands.length > 0 && !word.startsWith('-');
        if (word === '--' || startsSubcommand) break;
      } else if (known.flag.placeholder) {
        plain.push(`--${known.name}`, ...(inline === undefined ? rest.splice(0, 1) : [inline]));
      } else {
        this.#set(known.name, known.flag, inline ?? 'true');
      }
    }
    return super.parseOptions([...plain, ...rest]);
  }
}

function examplesOf(body: Action | Group): readonly string[] {
  if (!('commands' in body)) return body.examples;
  return body.commands.flatMap((child) => (child.hidden ? [] : examplesOf(child).slice(0, 1)));
}

/** Builds commander's tree for one command line, and keeps what it finds there. */
class Parser {
  invocation: Invocation | undefined;
  readonly root: Command;
  readonly #values: Record<string, unknown> = {};
  readonly #program: Program;
  readonly #terminal: Terminal;

  constructor(program: Program, terminal: Terminal) {
    this.#program = program;
    this.#terminal = terminal;
    const root = this.#create({ name: 'isomer', summary: program.summary }, program.examples);
    root.addFlags(program.globalFlags, { heading: 'Global options:' });
    this.root = root.version(program.version, '--version', 'print the version');
  }

  #create({ name, aliases = [], summary }: Heading, examples: readonly string[]): GoStyleCommand {
    const lines = examples.map((example) => `  ${this.#terminal.program} ${example}`);
    return new GoStyleCommand(name, this.#values)
      .aliases(aliases)
      .summary(summary)
      .description(`${summary}.`)
      .enablePositionalOptions()
      .exitOverride()
      .configureOutput({
        writeOut: (output) => this.#terminal.write(output),
        writeErr: (output) => this.#terminal.note(output.trimEnd()),
      })
      .showHelpAfterError('Add --help to see what this command takes.')
      .addHelpText('after', `\nExamples:\n${lines.join('\n')}`);
  }

  add(parent: Command, heading: Heading, body: Action | Group): void {
    const created = this.#create(heading, examplesOf(body));
    parent.addCommand(created, { hidden: heading.hidden ?? false });
    if ('commands' in body) this.#addGroup(created, body);
    else this.#addAction(created, body);
    created.addFlags(this.#program.globalFlags, { heading: 'Global options:', hidden: 'commands' in body });
  }

  addAbsent(parent: Command, name: string, hint: string): void {
    const absent = new Command(name).description(hint).helpOption(false).allowUnknownOption().allowExcessArguments();
    absent.action(() => {
      throw new PlatformError('USAGE', `There is no command "${name}".`, { hint });
    });
    parent.addCommand(absent, { hidden: true });
  }

  #addGroup(created: GoStyleCommand, { commands, alone, absent = {} }: Group): void {
    for (const child of commands) this.add(created, child, child);
    for (const [name, hint] of Object.entries(absent)) this.addAbsent(created, name, hint);
    if (!alone) return;
    created.addFlags(alone.flags);
    created.helpCommand(true).allowExcessArguments();
    created.action(() => {
      const names = commands.map(({ name }) => name).join(', ');
      if (created.args.length > 0) created.error(`error: unknown command '${created.args[0]}'. It takes ${names}.`);
      this.invocation = { action: alone, values: this.#values, operands: [] };
    });
  }

  #addAction(created: GoStyleCommand, action: Action): void {
    if (action.details) created.description(`${created.description()} ${action.details}`);
    const [positional] = positionalOf(action.flags) ?? [];
    if (positional) created.argument(`[${positional}]`, `the same as --${positional}`);
    for (const [operand, help] of Object.entries(action.operands ?? {})) created.argument(operand, help);
    created.addFlags(action.flags);
    created.action(() => {
      this.invocation = { action, values: this.#values, operands: created.takeOperands(action) };
    });
  }
}

/** What the command line asks for, or the exit code if commander has already answered with help or a usage error. */
export async function parseCommandLine(
  program: Program,
  args: readonly string[],
  terminal: Terminal,
): Promise<Invocation | number> {
  const parser = new Parser(program, terminal);
  for (const entry of program.commands) {
    const named = [entry.name, ...(entry.aliases ?? [])].some((name) => args.includes(name));
    parser.add(parser.root, entry, named ? await entry.load() : { commands: [] });
  }
  for (const [name, hint] of Object.entries(program.absent ?? {}))
    if (args.includes(name)) parser.addAbsent(parser.root, name, hint);
  try {
    parser.root.parse(args, { from: 'user' });
    return parser.invocation ?? 1;
  } catch (error) {
    if (error instanceof CommanderError) return error.exitCode;
    throw error;
  }
}
