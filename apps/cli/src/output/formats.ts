import { choice } from '../framework/flags.ts';
import { escapeForTerminal } from './printable.ts';
import { type Column, formatTable } from './table.ts';
import type { Terminal } from './terminal.ts';

export type Format = 'json' | 'yaml' | 'wide';

export const outputFlag = { output: choice(['json', 'yaml', 'wide'], 'output format', { short: 'o' }) };

export async function serialize(value: unknown, format: 'json' | 'yaml'): Promise<string> {
  if (format === 'json') return `${escapeForTerminal(JSON.stringify(value, null, 2))}\n`;
  return (await import('./yaml.ts')).toYaml(value);
}

/** Prints `value` as JSON or YAML if that was asked for, and otherwise the text for people. */
export async function show(
  terminal: Terminal,
  format: Format | undefined,
  value: unknown,
  forPeople: () => string,
): Promise<void> {
  if (format === 'json' || format === 'yaml') terminal.write(await serialize(value, format));
  else terminal.result(forPeople());
}

export function tableIn<T>(format: Format | undefined, columns: readonly Column<T>[], items: readonly T[]): string {
  return formatTable(
    columns.filter((column) => !column.wide || format === 'wide'),
    items,
  );
}

export function showTable<T>(
  terminal: Terminal,
  format: Format | undefined,
  columns: readonly Column<T>[],
  items: readonly T[],
): Promise<void> {
  return show(terminal, format, items, () => tableIn(format, columns, items));
}
