import type { Migration } from '@isomer/statestore/sql';

/** Times are milliseconds since the epoch, and money is a decimal. */
export interface InvoiceTables {
  /** `definition` is a `Plan` in JSON. Its prices are fixed up to the day `invoiced_through`, which is empty at first. */
  billing_plans: { name: string; definition: string; invoiced_through: string };
  /** A copy of a FissionTenant's `spec.billing`, which outlives it. */
  billing_accounts: {
    namespace: string;
    tenant: string;
    tenant_uid: string;
    tenant_created_at: number;
    generation: number;
    customer_reference: string;
    /** `PlanChoice[]` in JSON. */
    choices: string;
  };
  /** Numbers that only rise. See `marks.ts`. */
  billing_marks: { name: string; value: number };
  /** A namespace closes its periods in order. This is the last that it has closed. */
  billing_ledgers: { namespace: string; closed_through: string };
  /** What has been billed for a closed period that had usage, on its own invoice and in adjustments. */
  billing_periods: {
    namespace: string;
    period: string;
    /** A `Plan` in JSON, or null if it had none. */
    plan: string | null;
    amount: string;
    /** `Quantities` in JSON. */
    quantities: string;
    /** The sum of the revisions of its daily totals. */
    revision: number;
  };
  billing_invoices: {
    /** The digits of its number. It rises by one with each commit, unless BILLING_FIRST_INVOICE_NUMBER is higher. */
    sequence: number;
    number: string;
    namespace: string;
    period: string;
    /** 1 once the namespace has been purged: its next tenant must not see this. Nothing else in a row ever changes. */
    is_former: number;
    /** An `Invoice` in JSON. */
    document: string;
  };
  billing_credits: {
    namespace: string;
    id: string;
    amount: string;
    currency: string;
    reason: string;
    created_at: number;
    /** In which it was given. */
    period: string;
    invoice: string | null;
  };
  /** A budget's threshold that was reached. */
  billing_alerts: {
    id: string;
    namespace: string;
    period: string;
    /** A `BudgetAlert` in JSON. */
    document: string;
  };
  /** An alert that has yet to reach a channel. `due_at` is null once it has been given up. */
  billing_alert_deliveries: { alert_id: string; channel: string; attempts: number; due_at: number | null };
}

export const createInvoiceTables: Migration = ({ integer, name, tableOptions }) => [
  `create table billing_plans (
     name ${name} primary key, definition text not null, invoiced_through ${name} not null
   ) ${tableOptions}`,
  `create table billing_accounts (
     namespace ${name} primary key, tenant text not null, tenant_uid text not null,
     tenant_created_at ${integer} not null, generation ${integer} not null, customer_reference text not null,
     choices text not null
   ) ${tableOptions}`,
  `create table billing_marks (name ${name} primary key, value ${integer} not null) ${tableOptions}`,
  `create table billing_ledgers (namespace ${name} primary key, closed_through ${name} not null) ${tableOptions}`,
  `create table billing_periods (
     namespace ${name} not null, period ${name} not null, plan text, amount text not null, quantities text not null,
     revision ${integer} not null,
     primary key (namespace, period)
   ) ${tableOptions}`,
  `create table billing_invoices (
     sequence ${integer} primary key, number ${name} not null unique, namespace ${name} not null,
     period ${name} not null, is_former ${integer} not null, document text not null
   ) ${tableOptions}`,
  'create index billing_invoices_by_namespace on billing_invoices (namespace, sequence)',
  'create index billing_invoices_by_period on billing_invoices (period, sequence)',
  `create table billing_credits (
     namespace ${name} not null, id ${name} not null, amount text not null, currency text not null,
     reason text not null, created_at ${integer} not null, period ${name} not null, invoice text,
     primary key (namespace, id)
   ) ${tableOptions}`,
  `create table billing_alerts (
     id ${name} primary key, namespace ${name} not null, period ${name} not null, document text not null
   ) ${tableOptions}`,
  `create table billing_alert_deliveries (
     alert_id ${name} not null, channel ${name} not null, attempts ${integer} not null, due_at ${integer},
     primary key (alert_id, channel)
   ) ${tableOptions}`,
];
