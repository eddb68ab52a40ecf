import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { USAGE_PATH, type UsageReport } from '@isomer/protocol/billing-api';
import { readInvoices } from '../billing/invoices.ts';
import { type Reader, readerOf } from '../billing/scope.ts';
import { serialize } from '../output/formats.ts';
import { billingUrlOf } from '../target/billing.ts';
import type { Target } from '../target/target.ts';

/** Billing does not say when a namespace began. It keeps this many months by default, so a longer silence is the start. */
const QUIET_MONTHS = 24;
const MAX_MONTHS = 600;
const MONTHS_AT_ONCE = 6;

function monthsBefore(day: string, months: number): string {
  const date = new Date(day);
  date.setUTCMonth(date.getUTCMonth() - months, 1);
  return date.toISOString().slice(0, 7);
}

/** The months that have any, the newest first. */
async function readUsage(reader: Reader): Promise<UsageReport[]> {
  const read = (period?: string) => reader.ask<UsageReport>({ path: USAGE_PATH, query: { period } });
  const present = await read();
  const hasUsage = ({ rows }: UsageReport) => rows.length > 0;
  const reports = [present];
  while (reports.length < MAX_MONTHS && reports.length - 1 - reports.findLastIndex(hasUsage) <= QUIET_MONTHS) {
    const periods = Array.from({ length: MONTHS_AT_ONCE }, (_, at) => monthsBefore(present.from, reports.length + at));
    reports.push(...(await Promise.all(periods.map((period) => read(period)))));
  }
  return reports.filter(hasUsage);
}

/** Saves the namespace's usage and invoices, and counts them. A platform without billing has neither. */
export async function exportBilling(target: Target, folder: string) {
  if (!(await billingUrlOf(target))) return undefined;
  const reader = readerOf(target);
  const [usage, { items: invoices }] = [await readUsage(reader), await readInvoices(reader)];
  await writeFile(join(folder, 'usage.json'), await serialize(usage, 'json'), { mode: 0o600 });
  await writeFile(join(folder, 'invoices.json'), await serialize(invoices, 'json'), { mode: 0o600 });
  return { usageMonths: usage.length, invoices: invoices.length };
}
