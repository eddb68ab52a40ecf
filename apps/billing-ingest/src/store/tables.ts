import type { ExportTables } from '../couchdb/tables.ts';
import type { GatewayTables } from '../gateway/tables.ts';
import type { InvoiceTables } from '../invoices/tables.ts';
import type { UsageTables } from '../usage/tables.ts';

export type Tables = UsageTables & GatewayTables & InvoiceTables & ExportTables;
