import type { QuarantineReason } from '@isomer/protocol/gateway-logs';
import type { Migration } from '@isomer/statestore/sql';

export interface GatewayTables {
  /** Each entry that has been accepted. The names are empty if its path names no function. */
  billing_gateway_entries: {
    /** See keys.ts. */
    key: string;
    /** The router's if `is_routers` is 1, and otherwise derived. Either begins with the call's start. */
    call_id: string;
    is_routers: number;
    namespace: string;
    function: string;
    status: number;
  };
  billing_quarantine: {
    /** The entry's key, if it has one. */
    id: string;
    received_at: number;
    reason: QuarantineReason;
    message: string;
    namespace: string;
    /** JSON. Null once it has been replayed or discarded: the row stays so that a retried batch cannot bring it back. */
    entry: string | null;
  };
  /** Times: `pruned` of the newest key that has been deleted, and `full:REASON` of the last entry that found no room. */
  billing_gateway_marks: { name: string; at: number };
}

/** On SQLite that spares each insert one tree of four. */
const inKeyOrder = (options: string) => (options === 'strict' ? 'strict, without rowid' : options);

export const createGatewayTables: Migration = ({ integer, name, tableOptions }) => [
  `create table billing_gateway_entries (
     key ${name} primary key, call_id ${name} not null, is_routers ${integer} not null, namespace ${name} not null,
     function ${name} not null, status ${integer} not null
   ) ${inKeyOrder(tableOptions)}`,
  'create index billing_gateway_entries_by_call on billing_gateway_entries (call_id)',
  'create index billing_gateway_entries_by_namespace on billing_gateway_entries (namespace, key)',
  `create table billing_quarantine (
     id ${name} primary key, received_at ${integer} not null, reason ${name} not null, message text not null,
     namespace ${name} not null, entry text
   ) ${tableOptions}`,
  'create index billing_quarantine_by_time on billing_quarantine (received_at, id)',
  'create index billing_quarantine_by_reason on billing_quarantine (reason, received_at, id) where entry is not null',
  `create table billing_gateway_marks (name ${name} primary key, at ${integer} not null) ${tableOptions}`,
];
