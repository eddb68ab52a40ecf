import { printable } from './printable.ts';
import type { Cell } from './table.ts';

const NUMBER = /^-?\d+(\.\d+)?(e[+-]\d+)?$/;

/**
 * Where a spreadsheet would begin a formula. One that is set to semicolons or tabs ignores our quotes, so for it a
 * cell also begins after those and after a line break.
 */
const FORMULA_START = /(?<=^|[;\t\n])(?=(?:[^\S\t\n]|")*[=+\-@＝＋－＠])/g;

function field(cell: Cell): string {
  const plain = printable(String(cell ?? ''));
  const text = NUMBER.test(plain) ? plain : plain.replace(FORMULA_START, "'");
  return /[",;\s]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}

/** RFC 4180, with the fields' names as its header. Control codes are spelled out, and an apostrophe disarms a formula. */
export function toCsv<Field extends string>(
  fields: readonly Field[],
  rows: readonly Partial<Record<NoInfer<Field>, Cell>>[],
): string {
  const lines = [fields, ...rows.map((row) => fields.map((name) => row[name]))];
  return lines.map((cells) => `${cells.map(field).join(',')}\r\n`).join('');
}
