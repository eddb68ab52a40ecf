import type { Migration } from '@isomer/statestore/sql';

export type ExportTables = Record<never, never>;

export const createExportTables: Migration = () => [];
