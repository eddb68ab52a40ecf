import { absent } from '../src/commands/absent.ts';
import { commands } from '../src/commands/index.ts';
import type { Action, Group, Heading } from '../src/framework/command.ts';
import type { Flags } from '../src/framework/flags.ts';
import { globalFlags } from '../src/global-flags.ts';

export const REFERENCE_FILE = new URL('../../../docs/cli-reference.md', import.meta.url);

const code = (text: string) => `\`${text}\``;
const anchor = (path: string) => `#${path.replaceAll(' ', '-')}`;

/** Help is plain text, in which only backquotes are meant as Markdown. */
const prose = (text: string) => text.replace(/`[^`]*`|[<*_[\\]/g, (match) => (match.length > 1 ? match : `\\${match}`));

function table(titles: readonly string[], rows: readonly (readonly string[])[]): string[] {
  const line = (cells: readonly string[]) => `| ${cells.map((cell) => cell.replaceAll('|', '\\|')).join(' | ')} |`;
  return rows.length === 0 ? [] : [[titles, titles.map(() => '---'), ...rows].map(line).join('\n')];
}

function flagRows(flags: Flags): string[][] {
  const shown = Object.entries(flags).filter(([, { hidden }]) => !hidden);
  return shown.map(([name, { short, aliases = [], placeholder, help, required }]) => {
    const spellings = [
      `--${name}${placeholder ? ` <${placeholder}>` : ''}`,
      ...(short ? [`-${short}`] : []),
      ...aliases.map((alias) => `--${alias}`),
    ];
    return [spellings.map(code).join(', '), prose(help) + (required ? ' (**required**)' : '')];
  });
}

function actionBlocks(path: string, { details, operands = {}, flags, examples }: Action): string[] {
  const positional = Object.entries(flags).filter(([, flag]) => flag.positional);
  const operandRows = [
    ...positional.map(([name]) => [code(`[${name}]`), `the same as ${code(`--${name}`)}`]),
    ...Object.entries(operands).map(([operand, help]) => [code(operand), prose(help)]),
  ];
  return [
    ...(details ? [prose(details)] : []),
    ['```sh', ...(examples.length > 0 ? examples : [path]).map((example) => `isomer ${example}`), '```'].join('\n'),
    ...table(['Argument or flag', 'Meaning'], [...operandRows, ...flagRows(flags)]),
  ];
}

function blocksOf(path: string, { summary, aliases = [], hidden }: Heading, body: Action | Group): string[] {
  if (hidden) return [];
  const also = aliases.length > 0 ? ` Also ${aliases.map(code).join(', ')}.` : '';
  const head = [`${path.includes(' ') ? '###' : '##'} ${path}`, `${prose(summary)}.${also}`];
  if (!('commands' in body)) return [...head, ...actionBlocks(path, body)];
  const children = body.commands.flatMap((child) => blocksOf(`${path} ${child.name}`, child, child));
  return [...head, ...(body.alone ? actionBlocks(path, body.alone) : []), ...children];
}

/** The text of docs/cli-reference.md. */
export async function renderReference(): Promise<string> {
  const sections = await Promise.all(commands.map(async (entry) => blocksOf(entry.name, entry, await entry.load())));
  const hints = Map.groupBy(Object.keys(absent), (name) => absent[name] ?? '');
  const blocks = [
    '# Command reference',
    '<!-- Written by `node apps/cli/scripts/generate.ts` from the commands. Edit those, not this. -->',
    '<!-- none run: each example stands alone -->',
    'Every command and flag, as `--help` gives them. [The guide](cli.md) explains how they work together.',
    ...table(
      ['Command', 'Does'],
      commands.map(({ name, summary }) => [`[${code(name)}](${anchor(name)})`, prose(summary)]),
    ),
    '## Flags of every command',
    ...table(['Flag', 'Meaning'], flagRows(globalFlags)),
    ...sections.flat(),
    '## Not commands',
    ...table(
      ['If you type', 'Instead'],
      [...hints].map(([hint, names]) => [names.map(code).join(', '), prose(hint)]),
    ),
  ];
  return `${blocks.join('\n\n')}\n`;
}
