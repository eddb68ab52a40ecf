/** The part of billing-ingest's API that is about a gateway's logs. All under `/v1` is for the operator: see billing-api.ts. */

/** The answer of `INGEST_PATH`, and of a replay. Each entry is counted once. */
export interface IngestResult {
  accepted: number;
  /** Stored before. */
  repeated: number;
  /** Sound, but no call of a function: refused by the gateway or the platform, or for another path. */
  ignored: number;
  /** In the quarantine, whether or not an earlier try of the batch put them there. */
  quarantined: number;
  /** Bad entries for which the quarantine had no room. Absent if there were none. */
  dropped?: number;
}

/**
 * `GET ?reason&limit&cursor`: a `QuarantineList`, newest first. `GET /ID`: a `QuarantinedEntry`.
 * `POST /ID/replay` with a `ReplayRequest` or no body: a `ReplayResult`. `POST /replay?reason`: tries all, or all with
 * that reason, and answers an `IngestResult`. `DELETE /ID`, `DELETE ?reason` or `DELETE ?all=true`: a `DiscardResult`.
 */
export const QUARANTINE_PATH = '/v1/gateway/quarantine';

export const QUARANTINE_REASONS = [
  'unreadable',
  'invalid',
  'too_old',
  'in_future',
  'unknown_function',
  'ambiguous_path',
] as const;

export type QuarantineReason = (typeof QUARANTINE_REASONS)[number];

export interface QuarantinedEntry {
  id: string;
  receivedAt: string;
  reason: QuarantineReason;
  /** What is wrong, and what to do. */
  message: string;
  /** The fields that may be kept, in a log format that a replay takes. */
  entry: Record<string, string | number>;
}

export interface QuarantineList {
  entries: QuarantinedEntry[];
  /** Of the whole quarantine. */
  counts: Partial<Record<QuarantineReason, number>>;
  /** For `cursor`, if there are more. */
  next?: string | undefined;
}

export interface ReplayRequest {
  /** Takes the place of the stored entry: that one corrected, or the gateway's own. */
  entry?: Record<string, unknown> | undefined;
  /** Who pays, where the path cannot say or the function is long gone. Without `memoryMb`, the function must be known. */
  billTo?: { namespace: string; function: string; memoryMb?: number | undefined } | undefined;
}

export interface ReplayResult {
  /** With all but `quarantined`, the entry has left the quarantine. */
  outcome: 'accepted' | 'repeated' | 'ignored' | 'quarantined';
  /** Why it is still there. */
  reason?: QuarantineReason;
  message?: string;
}

export interface DiscardResult {
  discarded: number;
}

/** By then a gateway has flushed, and a router has shipped. */
export const LOGS_SETTLE_MS = 300_000;

/** `GET ?since&until&namespace`: a `Reconciliation`. `since` alone is up to now, and neither is the last settled hour. */
export const RECONCILIATION_PATH = '/v1/gateway/reconciliation';

export interface SeenBy {
  both: number;
  routerOnly: number;
  gatewayOnly: number;
}

/** The names are empty for what the gateway alone saw at a path that names no function. */
export interface ReconciliationRow extends SeenBy {
  namespace: string;
  function: string;
}

export interface UnmatchedCall {
  /** Absent if the gateway logged none. */
  callId?: string | undefined;
  namespace: string;
  function: string;
  startedAt: string;
  /** 0 if the gateway logged none. */
  status: number;
}

export interface Reconciliation {
  since: string;
  /** Not included. */
  until: string;
  /** The window held too many calls, so `until` is earlier than asked. Ask again from there. */
  isCutShort: boolean;
  totals: SeenBy;
  rows: ReconciliationRow[];
  /** The first few of each. */
  examples: { routerOnly: UnmatchedCall[]; gatewayOnly: UnmatchedCall[] };
}
