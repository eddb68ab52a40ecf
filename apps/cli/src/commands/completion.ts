import { choicesAt } from '../completion/choices.ts';
import { positionAfter } from '../completion/position.ts';
import { FILES, SCRIPTS } from '../completion/scripts.ts';
import { command, type Group } from '../framework/command.ts';
import { globalFlags } from '../global-flags.ts';
import { commands } from './index.ts';

const SET_UP = {
  bash: 'Put `source <(isomer completion bash)` in ~/.bashrc.',
  zsh: 'Put `source <(isomer completion zsh)` in ~/.zshrc, after `compinit`.',
  fish: 'Put `isomer completion fish | source` in ~/.config/fish/config.fish.',
};

const scriptCommand = (shell: keyof typeof SCRIPTS) =>
  command({
    name: shell,
    summary: `Print the completion script for ${shell}`,
    details: SET_UP[shell],
    examples: [`completion ${shell}`],
    flags: {},
    run: async ({ terminal }) => terminal.write(SCRIPTS[shell]),
  });

const words = command({
  name: 'words',
  hidden: true,
  summary: 'Print what the last word may become',
  examples: ['completion words -- fn li'],
  operands: { '[words...]': 'the command line up to the cursor' },
  flags: {},
  async run(session, _flags, typed) {
    const position = await positionAfter(typed.slice(0, -1), commands, globalFlags);
    const choices = await choicesAt(position, typed.at(-1) ?? '', async (flagName) =>
      (await import('../completion/names.ts')).namesFor(session, position, flagName),
    );
    const lines = choices === FILES ? [FILES] : choices.map(({ word, help }) => (help ? `${word}\t${help}` : word));
    for (const line of lines) session.terminal.result(line);
  },
});

export const completion: Group = { commands: [...(['bash', 'zsh', 'fish'] as const).map(scriptCommand), words] };
