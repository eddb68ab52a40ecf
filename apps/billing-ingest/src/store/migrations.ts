import type { Migration } from '@isomer/statestore/sql';
import { createExportTables } from '../couchdb/tables.ts';
import { createGatewayTables } from '../gateway/tables.ts';
import { createInvoiceTables } from '../invoices/tables.ts';
import { createUsageTables } from '../usage/tables.ts';

/**
 * Only ever append, and only add: the release before must work on the result. The checksum of each step is stored, so
 * a step that has been released can never change.
 */
export const MIGRATIONS: readonly Migration[] = [
  createUsageTables,
  createGatewayTables,
  createInvoiceTables,
  createExportTables,
];
