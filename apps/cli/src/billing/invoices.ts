// Reading invoices, and their forms for people and for spreadsheets.
import { INVOICES_PATH, type Invoice, type InvoiceLine, type InvoiceList } from '@isomer/protocol/billing-api';
import { toCsv } from '../output/csv.ts';
import { namespaceColumn, type Views } from '../output/reports.ts';
import { type Column, formatFields, formatTable } from '../output/table.ts';
import { MAX_ITEMS, type Page, readPages } from './pages.ts';
import type { Reader } from './scope.ts';

export function readInvoices(reader: Reader, period?: string, most = MAX_ITEMS): Promise<Page<Invoice>> {
  return readPages(async (limit, before) => {
    const { invoices, next } = await reader.ask<InvoiceList>({ path: INVOICES_PATH, query: { period, limit, before } });
    return { items: invoices, next };
  }, most);
}

const HEAD = ['number', 'issuedAt', 'namespace', 'tenant', 'customerReference', 'plan', 'period', 'currency'] as const;
const LINE = ['kind', 'description', 'usagePeriod', 'quantity', 'unit', 'unitPrice', 'amount'] as const;

const columns: Column<Invoice>[] = [
  { title: 'PERIOD', value: ({ period }) => period },
  { title: 'PLAN', value: ({ plan }) => plan },
  { title: 'CUSTOMER', value: ({ customerReference }) => customerReference },
  { title: 'TOTAL', value: ({ total, currency }) => `${total} ${currency}` },
  { title: 'ISSUED', value: ({ issuedAt }) => issuedAt },
  { title: 'TENANT', value: ({ tenant }) => tenant, wide: true },
];

/** A row for each invoice. */
export function inBrief(invoices: readonly Invoice[], withNamespace: boolean): Views {
  const number: Column<Invoice> = { title: 'NUMBER', value: (invoice) => invoice.number ?? 'draft' };
  return {
    forPeople: (table) => table([number, namespaceColumn(withNamespace), ...columns], invoices),
    csv: () => toCsv([...HEAD, 'total'], invoices),
  };
}

const lineColumns: Column<InvoiceLine>[] = [
  { title: 'DESCRIPTION', value: ({ description }) => description },
  { title: 'PERIOD', value: ({ period }) => period },
  { title: 'QUANTITY', value: ({ quantity, unit = '' }) => quantity && `${quantity} ${unit}` },
  { title: 'UNIT-PRICE', value: ({ unitPrice }) => unitPrice },
  { title: 'AMOUNT', value: ({ amount }) => amount },
];

function describe(invoice: Invoice): string {
  const head = formatFields({
    Invoice: invoice.number ?? 'draft',
    Issued: invoice.issuedAt,
    Namespace: invoice.namespace,
    Tenant: invoice.tenant,
    Customer: invoice.customerReference,
    Plan: invoice.plan,
    Period: `${invoice.period} (${invoice.timeZone})`,
  });
  const total = formatFields({ 'Total without tax': `${invoice.total} ${invoice.currency}` });
  return [head, formatTable(lineColumns, invoice.lines), total].join('\n\n');
}

function rowsOf({ lines, ...head }: Invoice) {
  return lines.map(({ period: usagePeriod, ...line }) => ({ ...head, ...line, usagePeriod }));
}

/** A row for each line. The CSV has no row for a total, so that the sum of its amounts is the total. */
export function inFull(invoices: readonly Invoice[]): Views {
  return {
    forPeople: (table) => (invoices.length > 0 ? invoices.map(describe).join('\n\n\n') : table(lineColumns, [])),
    csv: () => toCsv([...HEAD, ...LINE], invoices.flatMap(rowsOf)),
  };
}
