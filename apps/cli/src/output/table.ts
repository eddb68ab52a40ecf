import { printableLine } from './printable.ts';

export type Cell = string | number | boolean | null | undefined;

export interface Column<T> {
  title: string;
  value(item: T): Cell;
  /** Shown only with `-o wide`. */
  wide?: boolean;
}

const MAX_CELL_LENGTH = 200;

function cellText(cell: Cell): string {
  const text = printableLine(String(cell ?? '')) || '-';
  return text.length > MAX_CELL_LENGTH ? `${text.slice(0, MAX_CELL_LENGTH - 1)}…` : text;
}

function align(rows: readonly (readonly string[])[], gap: string): string {
  const widths: number[] = [];
  for (const row of rows) for (const [at, cell] of row.entries()) widths[at] = Math.max(widths[at] ?? 0, cell.length);
  const line = (row: readonly string[]) => row.map((cell, at) => cell.padEnd(widths[at] ?? 0)).join(gap);
  return rows.map((row) => line(row).trimEnd()).join('\n');
}

export function formatTable<T>(columns: readonly Column<T>[], items: readonly T[]): string {
  const rows = items.map((item) => columns.map((column) => cellText(column.value(item))));
  return align([columns.map((column) => column.title), ...rows], '   ');
}

/** `Label:  value` lines. A field without a value is left out. */
export function formatFields(fields: Record<string, Cell>): string {
  const given = Object.entries(fields).filter(([, value]) => (value ?? '') !== '');
  return align(
    given.map(([label, value]) => [`${label}:`, printableLine(String(value))]),
    '  ',
  );
}

const AGE_UNITS = [
  ['d', 86_400],
  ['h', 3600],
  ['m', 60],
] as const;

export function formatAge(since: string | null | undefined, now = Date.now()): string | undefined {
  if (!since) return undefined;
  const seconds = Math.max(0, Math.floor((now - Date.parse(since)) / 1000));
  const [unit, size] = AGE_UNITS.find(([, length]) => seconds >= 2 * length) ?? ['s', 1];
  return `${Math.floor(seconds / size)}${unit}`;
}
