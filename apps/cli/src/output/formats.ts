import { choice } from '../framework/flags.ts';
import { type Column, formatTable } from './table.ts';
import type { Terminal } from './terminal.ts';

export type Format = 'json' | 'yaml' | 'wide';

export const outputFlag = { output: choice(['json', 'yaml', 'wide'], 'output format', { short: 'o' }) };

/** JSON and YAML leave these as they are inside a string; escaped, they parse to the same value. */
function escapeForTerminal(text: string): string {
  const escaped = (found: string) => `\\u${found.charCodeAt(0).toString(16).padStart(4, '0')}`;
  return text.replace(/[\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]/g, escaped);
}

export async function serialize(value: unknown, format: 'json' | 'yaml'): Promise<string> {
  if (format === 'json') return `${escapeForTerminal(JSON.stringify(value, null, 2))}\n`;
  const { Document, visit } = await import('yaml');
  // Kubernetes reads YAML 1.1, in which a bare `no` or `on` is a boolean.
  const document = new Document(value, { aliasDuplicateObjects: false, compat: 'yaml-1.1' });
  visit(document, {
    Scalar(_, node) {
      if (typeof node.value === 'string' && escapeForTerminal(node.value) !== node.value) node.type = 'QUOTE_DOUBLE';
    },
  });
  return escapeForTerminal(document.toString({ lineWidth: 0 }));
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
