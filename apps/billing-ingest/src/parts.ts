import type { KubeClient } from '@isomer/controller';
import type { ServiceContext } from '@isomer/service';
import type { Hono } from 'hono';
import type { Gate } from './api/gate.ts';
import type { Calendar } from './calendar.ts';
import type { BillingDatabase, Queries } from './store/database.ts';

/** What each part of the service is made with. */
export interface PartContext extends ServiceContext {
  /** May be down, also at the start. */
  database: BillingDatabase;
  calendar: Calendar;
  client: KubeClient;
  gate: Gate;
}

/** One job of the service. */
export interface Part {
  /** With whole paths. A route bounds its own body, and throws a `Refusal` to refuse. */
  routes?: Hono;
  /** Starts watches, and resolves once they are filled. They end with the signal. It must not need the database. */
  start?(signal: AbortSignal): Promise<void>;
  /** Run again and again by every replica, never twice at once by one. A failure is logged, and shown in the status. */
  chores?: { name: string; everyMs: number; run(signal: AbortSignal): Promise<void> }[];
  /** What the operator must look into, as sentences. */
  problems?(): Promise<string[]>;
  /** In the transaction that marks the namespace as purged, before its usage goes. It may be repeated. */
  onPurge?(transaction: Queries, namespace: string): Promise<void>;
}
