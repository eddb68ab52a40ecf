/** Below `/api/namespaces/NAMESPACE`. A period is `2026-01`, and an amount is a decimal in a string. */
import type { Invoice, UsageRow } from '@isomer/protocol/billing-api';
import type { Money } from '@isomer/protocol/money';

export type { Invoice, InvoiceLine, UsageRow } from '@isomer/protocol/billing-api';
export type { Money };

/** `GET /usage?period`. The default is billing's present period. */
export interface Usage {
  period: string;
  timeZone: string;
  /** These are of all rows, also those left out. There is no total without a plan. */
  totals: Money[];
  calls: number;
  gbSeconds: number;
  warmGbSeconds: number;
  /** The largest first. */
  rows: UsageRow[];
  omittedRows: number;
}

export type InvoiceRow = Omit<Invoice, 'lines'>;

/** `GET /invoices?before`, newest first. `GET /invoices/NUMBER` is an `Invoice`. */
export interface InvoicePage {
  invoices: InvoiceRow[];
  /** For `before`, if there are more. */
  next?: string | undefined;
}

/** `GET /invoices/draft?period`: what would be issued now. */
export interface Drafts {
  invoices: Invoice[];
  /** Why the namespace cannot be invoiced. */
  held: string[];
}
