/**
 * The API of billing-ingest for users. The caller's Kubernetes token goes in `USER_TOKEN_HEADER`. With `?namespace=`, a
 * `GET` needs the right to get Functions there, and shows only that namespace. Without it, and for all that is marked
 * "operator", it needs the right to get FissionTenants, or for other methods to update them; a client certificate's
 * proof is then made for the namespace `''`. Times are RFC 3339, days `2026-01-31` and periods `2026-01`. Money is a
 * decimal in a string, with its currency's digits.
 */
import type { CallLogLine } from './usage.ts';

/** `POST`, with the gateway's bearer token. */
export const INGEST_PATH = '/ingest';

/** `GET ?namespace&function&period`, or `&from&to` in days: a `UsageReport`. The default is this period. */
export const USAGE_PATH = '/v1/usage';

export interface UsageRow {
  namespace: string;
  /** Or `pool:ENVIRONMENT`. */
  function: string;
  calls: number;
  /** As billed: after the plan's rounding and minimum. */
  gbSeconds: number;
  warmSeconds: number;
  warmGbSeconds: number;
  /** Its share of the period's charges so far. A namespace's rows add up to those exactly. */
  amount: string;
  /** Empty without a plan. */
  currency: string;
}

export interface UsageReport {
  from: string;
  to: string;
  timeZone: string;
  rows: UsageRow[];
}

/**
 * `GET ?namespace&period&limit&before=NUMBER`: an `InvoiceList`, newest first. `GET /NUMBER?namespace`: an `Invoice`.
 * `GET /draft?namespace&period`: `{ invoices }`, as they would be issued now. Operator, `POST /close`: closes what is due,
 * and answers `{ invoices }`. Both also have `held`: sentences that say why a namespace cannot be invoiced.
 */
export const INVOICES_PATH = '/v1/invoices';

export interface InvoiceLine {
  kind: 'calls' | 'compute' | 'warm' | 'allowance' | 'adjustment' | 'credit';
  description: string;
  /** Of the usage; an adjustment has an earlier one than its invoice. */
  period: string;
  /** Decimals. A line without a unit has neither. */
  quantity?: string;
  unit?: 'calls' | 'GB-s';
  unitPrice?: string;
  amount: string;
}

export interface Invoice {
  /** Absent in a draft. */
  number?: string;
  issuedAt?: string;
  namespace: string;
  tenant: string;
  customerReference: string;
  plan: string;
  period: string;
  timeZone: string;
  currency: string;
  lines: InvoiceLine[];
  /** The sum of the lines. It excludes tax. */
  total: string;
}

export interface InvoiceList {
  invoices: Invoice[];
  /** For `before`, if there are more. */
  next?: string;
}

/**
 * Operator, `POST` a `CreditRequest`: it is taken off the next invoice, and the answer is the `Credit`.
 * `GET ?namespace&limit`: `{ credits, isTruncated }`, newest first.
 */
export const CREDITS_PATH = '/v1/credits';

export interface CreditRequest {
  /** Chosen by the caller, so that a repeat gives nothing twice. */
  id: string;
  namespace: string;
  /** Above 0, in the currency of the tenant's plan. */
  amount: string;
  reason: string;
}

export interface Credit extends CreditRequest {
  currency: string;
  createdAt: string;
  /** The invoice that it is on, once it is. */
  invoice?: string;
}

/** What `BILLING_ALERT_URL` is sent, at least once, when a tenant reaches a threshold of its budget. */
export interface BudgetAlert {
  /** The same in a repeat. */
  id: string;
  namespace: string;
  tenant: string;
  customerReference: string;
  period: string;
  percent: number;
  budget: string;
  spent: string;
  currency: string;
  isSuspended: boolean;
  at: string;
  /** All this as a sentence. */
  text: string;
}

/**
 * Operator, `POST ?dryRun` with YAML: adds or replaces the plans in it, and answers `{ plans: PlanChange[] }`.
 * `GET ?namespace`: `{ plans: PlanSummary[] }`, that namespace's or all. Operator, `DELETE /NAME`: one that nobody has.
 */
export const PLANS_PATH = '/v1/plans';

export interface PlanChange {
  name: string;
  change: 'created' | 'changed' | 'unchanged';
}

export interface PlanSummary {
  name: string;
  currency: string;
  /** The days on which its prices change. */
  effectiveDates: string[];
  /** As `POST` takes it. */
  yaml: string;
}

/**
 * `GET ?namespace&function&status&trigger&requestId&since&until&limit&cursor`: an `ActivationList`, newest first.
 * `status` is `failed`, `succeeded`, a code such as `504` or a class such as `5xx`. `GET /ID?namespace`: an `Activation`.
 * `GET /ID/logs?namespace`: `ActivationLogs`, which are kept for failed calls. For others it is `not_found`, and the
 * executor has their lines while their instance lives.
 */
export const ACTIVATIONS_PATH = '/v1/activations';

export interface Activation {
  id: string;
  namespace: string;
  function: string;
  version: string;
  trigger: string;
  triggerName: string;
  startedAt: string;
  waitMs: number;
  runMs: number;
  memoryMb: number;
  cold: boolean;
  status: number;
  /** `failed` is a 5xx from the function, or a failure of the platform. */
  outcome: 'succeeded' | 'failed' | 'running';
  billed: boolean;
  bytesIn: number;
  bytesOut: number;
  requestId?: string | undefined;
  instance?: string | undefined;
  error?: { reason: string; message: string } | undefined;
}

export interface ActivationList {
  activations: Activation[];
  /** For `cursor`, if there may be more. A search that has read its share of the history gives one with few or no results. */
  next?: string | undefined;
}

export interface ActivationLogs {
  instance: string;
  lines: CallLogLine[];
  omitted: number;
}

/**
 * `GET ?namespace&function&stepSeconds&steps&byFunction`: a `CallSeries` of the calls that have ended, by when they began.
 * A step is a multiple of 10 s, there are at most 120, and the last holds the present.
 */
export const SERIES_PATH = '/v1/series';

export interface CallMeasures {
  calls: number;
  /** Those whose outcome is `failed`. */
  errors: number;
  coldStarts: number;
  /** Of waiting and running together, to within 5% and a millisecond. Null without calls. */
  p50Ms: number | null;
  p95Ms: number | null;
  p99Ms: number | null;
}

export interface CallSeries {
  stepMs: number;
  points: (CallMeasures & { atMs: number })[];
  total: CallMeasures;
  /** If asked for: the totals of each function that has any. */
  byFunction?: { function: string; calls: number; errors: number }[] | undefined;
  /** Set if the request has read its share of the history: earlier calls are left out. The next request reads on. */
  completeSinceMs?: number | undefined;
}

/** Operator, `GET`: a `BillingStatus`. */
export const BILLING_STATUS_PATH = '/v1/status';

export interface BillingStatus {
  source: 'router' | 'gateway';
  timeZone: string;
  period: string;
  /** Batches that have not come, though later ones of their spool have. */
  gaps: { spool: string; from: number; to: number; lastSeenAt: string }[];
  quarantined: number;
  /** What the operator must look into, as sentences. */
  problems: string[];
}

/**
 * Signed, by the tenant controller. `POST ?namespace`: invoices what the namespace still owes, and erases all else that
 * is known of it. With `&dryRun` it only refuses, if it could not.
 */
export const BILLING_PURGE_PATH = '/v1/purge';

/** Each error's status, by its code. */
export const BILLING_ERRORS = {
  bad_request: 400,
  unauthorized: 401,
  forbidden: 403,
  not_found: 404,
  conflict: 409,
  too_large: 413,
  busy: 429,
  internal: 500,
  unavailable: 503,
} as const;

export type BillingErrorCode = keyof typeof BILLING_ERRORS;

/** The body of every error. */
export interface BillingFailure {
  error: string;
  code: BillingErrorCode;
}
