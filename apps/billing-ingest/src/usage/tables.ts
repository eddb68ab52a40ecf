import type { Migration } from '@isomer/statestore/sql';

/** Times are milliseconds since the epoch. A `day` is in the billing time zone, and a `rounding` is a `roundingKey`. */
export interface UsageTables {
  /** The runs of sequence numbers that have been stored. What lies between two of a spool is a gap. */
  billing_batches: { spool: string; first: number; last: number; seen_at: number };
  /** Records of one source whose calls began within one `SLOT_MS`. */
  billing_blocks: {
    id: string;
    namespace: string;
    function: string;
    version: string;
    trigger: string;
    trigger_name: string;
    day: string;
    first_at: number;
    last_at: number;
    failures: number;
    /** By which its calls are counted in `billing_usage`. Empty if they are not. */
    rounding: string;
    records: Uint8Array;
    details: string | null;
  };
  /** Sums of the blocks, and of kept-warm time, which has no rounding. */
  billing_usage: {
    namespace: string;
    day: string;
    function: string;
    rounding: string;
    calls: number;
    mb_ms: number;
    warm_ms: number;
    warm_mb_ms: number;
    /** How many it sums up. Parts of long calls can come to nothing by one rounding, and not by another. */
    blocks: number;
    /** Rises with each change. */
    revision: number;
    /** The number of its latest change. */
    changed: number;
  };
  /** The last number that `numberChanges` gave out. It has one row. */
  billing_changes: { id: number; last: number };
  billing_call_logs: {
    call_id: string;
    namespace: string;
    started_at: number;
    instance: string;
    line_count: number;
    omitted: number;
    lines: string;
  };
  /** What began before `at` belongs to a tenant that has been erased. */
  billing_purges: { namespace: string; at: number };
}

export const createUsageTables: Migration = ({ integer, bytes, name, tableOptions }) => [
  `create table billing_batches (
     spool ${name} not null, first ${integer} not null, last ${integer} not null, seen_at ${integer} not null,
     primary key (spool, first)
   ) ${tableOptions}`,
  `create table billing_blocks (
     id ${name} primary key, namespace ${name} not null, function ${name} not null, version text not null,
     trigger text not null, trigger_name text not null, day ${name} not null, first_at ${integer} not null,
     last_at ${integer} not null, failures ${integer} not null, rounding text not null, details text,
     records ${bytes} not null
   ) ${tableOptions}`,
  'create index billing_blocks_by_time on billing_blocks (last_at, first_at)',
  'create index billing_blocks_by_namespace on billing_blocks (namespace, last_at)',
  // SQLite has no statistics, and prefers the index above unless this one also spares it a sort.
  'create index billing_blocks_by_function on billing_blocks (namespace, function, last_at, id)',
  'create index billing_blocks_failed on billing_blocks (namespace, last_at) where failures > 0',
  `create table billing_usage (
     namespace ${name} not null, day ${name} not null, function ${name} not null, rounding ${name} not null,
     calls ${integer} not null, mb_ms ${integer} not null, warm_ms ${integer} not null, warm_mb_ms ${integer} not null,
     blocks ${integer} not null default 0, revision ${integer} not null, changed ${integer} not null default 0,
     primary key (namespace, day, function, rounding)
   ) ${tableOptions}`,
  'create index billing_usage_by_day on billing_usage (day)',
  'create index billing_usage_by_change on billing_usage (changed)',
  `create table billing_changes (id ${integer} primary key, last ${integer} not null) ${tableOptions}`,
  `create table billing_call_logs (
     call_id ${name} primary key, namespace ${name} not null, started_at ${integer} not null, instance text not null,
     line_count ${integer} not null, omitted ${integer} not null, lines text not null
   ) ${tableOptions}`,
  'create index billing_call_logs_by_namespace on billing_call_logs (namespace, started_at)',
  `create table billing_purges (namespace ${name} primary key, at ${integer} not null) ${tableOptions}`,
];
