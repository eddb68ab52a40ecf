/** What routers and the executor tell billing. */

/** Its `hmac-auth` service name, and its Service on a cluster. */
export const BILLING_SERVICE = 'billing-ingest';
export const BILLING_PORT = 8895;

/**
 * `POST`, signed: one batch, from `encodeBatch`. 204 comes after the commit, also for a repeat. 400 means that it can
 * never be taken. Anything else is worth another try.
 */
export const BATCHES_PATH = '/v1/batches';
/** The same on a router's internal listener, which puts the batch in its own spool. For a spool that is closing. */
export const HAND_OVER_PATH = '/v1/spool';
export const BATCH_CONTENT_TYPE = 'application/vnd.isomer.usage';
export const MAX_BATCH_BYTES = 8 * 2 ** 20;

/** What an instance without a memory limit counts as. */
export const DEFAULT_MEMORY_MB = 256;

/** A service that calls on the internal listener says so in this header: `KIND` or `KIND/NAME`. */
export const TRIGGER_HEADER = 'x-isomer-trigger';

/** What a number of calls have in common. */
export interface CallSource {
  namespace: string;
  function: string;
  /** Names the code and settings that ran. Empty if no instance had the call. */
  version: string;
  /** Such as `http`, `internal`, `async`, `function`, `queue`, `timer` or `gateway`. */
  trigger: string;
  /** The trigger's resource, or the function that called. May be empty. */
  triggerName: string;
}

/** What most calls do not have. */
export interface CallDetail {
  /** The caller's label, or an asynchronous call's invocation id. */
  requestId?: string | undefined;
  /** Why the platform failed the call. */
  error?: { reason: string; message: string } | undefined;
  /** Of a failed call. */
  instance?: string | undefined;
}

/**
 * A call or, for one that runs long, its state so far. Each record of a call has totals, and names the run time of the
 * one before it, so that they add up in any order. Numbers are whole.
 */
export interface CallRecord {
  /** From `mintCallId`, so it holds the start. */
  id: string;
  /** Until an instance had it. */
  waitMs: number;
  /** What is billed, rounded up: without waiting and a slow client's time, and with `waitUntil` work. */
  runMs: number;
  /** `runMs` of its previous record. */
  earlierMs?: number | undefined;
  memoryMb: number;
  status: number;
  isCold: boolean;
  /** False if the platform refused it or cut it short. That takes back what its earlier records billed. */
  isBilled: boolean;
  /** Another record will follow. Such a record is always billed. */
  isRunning: boolean;
  bytesIn: number;
  bytesOut: number;
  detail?: CallDetail | undefined;
}

/** Instances that a tenant's own settings kept ready, during at most a minute that lies within one minute of the clock. */
export interface WarmRecord {
  namespace: string;
  /** Or `pool:ENVIRONMENT`, for spares. */
  function: string;
  /** The start, in milliseconds since the epoch. */
  at: number;
  instanceMs: number;
  memoryMb: number;
}

export interface CallLogLine {
  /** RFC 3339. */
  time: string;
  stream: 'stdout' | 'stderr' | 'platform';
  text: string;
}

/** What a failed call printed. Of several for one call, that with the most lines is kept. */
export interface CallLogs {
  namespace: string;
  callId: string;
  instance: string;
  lines: CallLogLine[];
  /** Earlier lines that did not fit. */
  omitted: number;
}

/** Where usage goes. No method waits or throws. */
export interface UsageRecorder {
  /** Keep `source` and pass the same object again: calls are grouped by its identity. `record` may be reused. */
  call(source: CallSource, record: CallRecord): void;
  warm(record: WarmRecord): void;
  logs(logs: CallLogs): void;
}
