import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { billingUrlOf } from '@isomer/platform-client/billing';
import { USAGE_PATH, type UsageReport } from '@isomer/protocol/billing-api';
import { readInvoices } from '../billing/invoices.ts';
import { type Reader, readerOf } from '../billing/scope.ts';
import { serialize } from '../output/formats.ts';
import type { Target } from '../target/target.ts';

/** Billing does not say when a namespace began, so this many years without usage are taken for the time before. */
const QUIET_YEARS = 3;
/** Billing knows no earlier day. */
const FIRST_YEAR = 2000;
const MONTHS = Array.from({ length: 12 }, (_, at) => String(at + 1).padStart(2, '0'));

const hasUsage = ({ rows }: UsageReport) => rows.length > 0;

/** The months that have any, the oldest first. One report spans a year at most. */
async function readUsage(reader: Reader): Promise<UsageReport[]> {
  const read = (query: Record<string, string>) => reader.ask<UsageReport>({ path: USAGE_PATH, query });
  const thisYear = Number.parseInt((await read({})).from, 10);
  const reports: UsageReport[] = [];
  for (let year = thisYear, lastUsed = year; year >= Math.max(FIRST_YEAR, lastUsed - QUIET_YEARS); year--) {
    if (!hasUsage(await read({ from: `${year}-01-01`, to: `${year}-12-31` }))) continue;
    lastUsed = year;
    reports.unshift(...(await Promise.all(MONTHS.map((month) => read({ period: `${year}-${month}` })))));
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
