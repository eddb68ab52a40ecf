import type { Migration } from '@isomer/statestore/sql';

/** Why a document is not in CouchDB as it should be. */
export type Cause = 'forbidden' | 'too_large' | 'rejected' | 'conflict' | 'unconfirmed' | 'differs';

/** Times are milliseconds since the epoch. */
export interface ExportTables {
  /** It has one row, about the CouchDB database that was last written to. */
  billing_export: {
    id: number;
    /** The random id that the export left in that database. */
    target: string;
    /** `Marks` in JSON. */
    marks: string;
    /** All that was stored before this time has been sent. At first, when the export began. */
    caught_up_at: number;
  };
  /** Documents that are tried again, so that the rest need not wait for them. `reason` is in CouchDB's words. */
  billing_export_retries: { id: string; cause: Cause; reason: string; due_at: number };
  /** Each namespace's latest purge, numbered as a change. */
  billing_export_purges: { namespace: string; changed: number };
}

export const createExportTables: Migration = ({ integer, name, tableOptions }) => [
  `create table billing_export (
     id ${integer} primary key, target text not null, marks text not null, caught_up_at ${integer} not null
   ) ${tableOptions}`,
  `create table billing_export_retries (
     id ${name} primary key, cause ${name} not null, reason text not null, due_at ${integer} not null
   ) ${tableOptions}`,
  'create index billing_export_retries_by_time on billing_export_retries (due_at)',
  `create table billing_export_purges (namespace ${name} primary key, changed ${integer} not null) ${tableOptions}`,
  'create index billing_export_purges_by_change on billing_export_purges (changed)',
];
