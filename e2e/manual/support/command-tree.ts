// Says whether a command exists, without running it.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { commands } from '../../../apps/cli/src/commands/index.ts';
import type { Action, CommandSpec, Group } from '../../../apps/cli/src/framework/command.ts';
import { type Flags, spellingsOf } from '../../../apps/cli/src/framework/flags.ts';
import { globalFlags } from '../../../apps/cli/src/global-flags.ts';
import { ROOT } from './pages.ts';
import { cliArguments } from './steps.ts';

const CLI: Group = {
  commands: await Promise.all(commands.map(async (entry) => ({ ...entry, ...(await entry.load()) }) as CommandSpec)),
};

/** The labels of the script's last `case`. */
const DEV_COMMANDS = [
  ...(readFileSync(join(ROOT, 'dev'), 'utf8')
    .split('case $command in\n')
    .at(-1)
    ?.matchAll(/^ {2}([a-z][-a-z:| ]*)\)/gm) ?? []),
].flatMap(([, labels = '']) => labels.split(' | '));

const childOf = (group: Group, word: string) =>
  group.commands.find(({ name, aliases = [] }) => [name, ...aliases].includes(word));

function faultInCli(args: string[]): string | undefined {
  let reached: Action | Group = CLI;
  const rest = [...args];
  for (let word = rest.shift(); word !== undefined && word !== '…'; word = rest.shift()) {
    if (['--help', '--version'].includes(word)) continue;
    if (/^-./.test(word)) {
      const [spelling = '', value] = word.split('=');
      const flags: Flags = { ...globalFlags, ...('commands' in reached ? reached.alone : reached)?.flags };
      const [, flag] = Object.entries(flags).find(([name, flag]) => spellingsOf(name, flag).includes(spelling)) ?? [];
      if (!flag) return `there is no flag ${spelling}`;
      if (flag.placeholder && value === undefined) rest.shift();
    } else if ('commands' in reached) {
      const child = childOf(reached, word);
      if (!child) return `there is no command ${word}`;
      reached = child;
    }
  }
  return undefined;
}

/** What is wrong with a command of `isomer` or `./dev`. Other programs are not judged. */
export function faultIn(words: string[]): string | undefined {
  const args = cliArguments(words);
  if (args) return faultInCli(args);
  const [program, command = 'help'] = words;
  return program === './dev' && !DEV_COMMANDS.includes(command) ? `./dev has no command ${command}` : undefined;
}

/** Prose leaves the program out, as in `fn logs -f`. */
export function withProgram(words: string[]): string[] {
  const [first = '', second = ''] = words;
  const command = childOf(CLI, first);
  const isOurs = command && ('commands' in command ? childOf(command, second) : second.startsWith('--'));
  return isOurs ? ['isomer', ...words] : words;
}
