import type { TypeNames } from './engine.ts';

/** The statements of one step. */
export type Migration = (types: TypeNames) => string[];

/**
 * Only ever append, and only add: the release before must work on the result. The checksum of each step is stored, so
 * a step that has been released can never change.
 */
export const MIGRATIONS: readonly Migration[] = [
  ({ integer, bytes, name, tableOptions }) => [
    `create table isomer_keys (
       owner ${name} not null, namespace ${name} not null, keyspace ${name} not null, key ${name} not null,
       version ${integer} not null, expires_at ${integer}, value ${bytes} not null,
       primary key (owner, namespace, keyspace, key)
     ) ${tableOptions}`,
    'create index isomer_keys_expiring on isomer_keys (expires_at) where expires_at is not null',
    `create table isomer_streams (
       stream ${name} primary key, head ${integer} not null, trimmed ${integer} not null, bytes ${integer} not null
     ) ${tableOptions}`,
    `create table isomer_events (
       stream ${name} not null, seq ${integer} not null, at ${integer} not null, type text not null,
       payload ${bytes} not null,
       primary key (stream, seq)
     ) ${tableOptions}`,
    `create table isomer_messages (
       id ${name} primary key, queue ${name} not null, namespace ${name} not null, lane ${name} not null,
       state text not null default 'queued', due_at ${integer}, epoch ${integer} not null default 0,
       attempts ${integer} not null default 0, failures ${integer} not null default 0,
       enqueued_at ${integer} not null, settled_at ${integer}, expires_at ${integer},
       dedup_key ${name}, reason text, result ${bytes}, body ${bytes} not null
     ) ${tableOptions}`,
    'create index isomer_messages_due on isomer_messages (queue, namespace, lane, due_at, id) where due_at is not null',
    // The second condition keeps a planner from walking this index to settle a message.
    `create index isomer_messages_leased on isomer_messages (queue, namespace, lane, due_at, id)
       where state = 'leased' and due_at is not null`,
    `create unique index isomer_messages_dedup on isomer_messages (queue, namespace, lane, dedup_key)
       where dedup_key is not null`,
    `create index isomer_messages_done on isomer_messages (queue, namespace, id) where state = 'done'`,
    `create index isomer_messages_dead on isomer_messages (queue, id) where state = 'dead'`,
    `create index isomer_messages_dead_by_namespace on isomer_messages (queue, namespace, id) where state = 'dead'`,
    'create index isomer_messages_expiring on isomer_messages (expires_at) where expires_at is not null',
  ],
  () => ['alter table isomer_events add column metadata text'],
];
