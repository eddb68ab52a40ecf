// Output that can also be CSV, for what people take to a spreadsheet.
import { choice } from '../framework/flags.ts';
import { type Format, show, tableIn } from './formats.ts';
import type { Column } from './table.ts';
import type { Terminal } from './terminal.ts';

export type ReportFormat = Format | 'table' | 'csv';

export const reportFlag = { output: choice(['table', 'wide', 'json', 'yaml', 'csv'], 'output format', { short: 'o' }) };

export interface Views {
  forPeople(table: <T>(columns: readonly Column<T>[], items: readonly T[]) => string): string;
  csv(): string;
}

export async function report(terminal: Terminal, format: ReportFormat | undefined, value: unknown, views: Views) {
  if (format === 'csv') return terminal.write(views.csv());
  const plain = format === 'table' ? undefined : format;
  await show(terminal, plain, value, () => views.forPeople((columns, items) => tableIn(plain, columns, items)));
}

export function namespaceColumn(isShown: boolean): Column<{ namespace: string }> {
  return { title: 'NAMESPACE', value: ({ namespace }) => namespace, wide: !isShown };
}
