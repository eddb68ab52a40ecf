import type { Migration } from '@isomer/statestore/sql';

export type InvoiceTables = Record<never, never>;

export const createInvoiceTables: Migration = () => [];
