import type { Generated } from 'kysely';
import type { MessageSummary } from '../queues.ts';

/** Times are milliseconds since the Unix epoch, by the clock of the process that wrote them. */
export interface Tables {
  isomer_migrations: { version: number; checksum: string };
  isomer_keys: {
    owner: string;
    namespace: string;
    keyspace: string;
    key: string;
    version: number;
    expires_at: number | null;
    value: Uint8Array;
  };
  isomer_streams: { stream: string; head: number; trimmed: number; bytes: number };
  isomer_events: {
    stream: string;
    seq: number;
    at: number;
    type: string;
    payload: Uint8Array;
    metadata?: string | undefined;
  };
  isomer_messages: {
    id: string;
    queue: string;
    namespace: string;
    lane: string;
    state: Generated<MessageSummary['state']>;
    /** When it can next be leased, which for a leased message is the lease's end. Null once it is settled. */
    due_at: number | null;
    epoch: Generated<number>;
    attempts: Generated<number>;
    failures: Generated<number>;
    enqueued_at: number;
    settled_at: number | null;
    expires_at: number | null;
    dedup_key: string | null;
    reason: string | null;
    result: Uint8Array | null;
    body: Uint8Array;
  };
}
