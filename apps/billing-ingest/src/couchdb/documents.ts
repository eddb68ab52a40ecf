import { isDeepStrictEqual } from 'node:util';
import type { Invoice } from '@isomer/protocol/billing-api';
import { periodOf } from '../calendar.ts';
import { gbSeconds } from '../prices/quantities.ts';
import type { DailyUsage } from '../usage/totals.ts';
import type { Document } from './couch.ts';
import { invoiceId, usageId } from './ids.ts';

/** A document to write, nothing to do, or a document that is not ours to change. */
export type Step = Document | 'none' | 'differs';

export interface Total extends DailyUsage {
  /** Rises with each change, unless the billing database is restored. */
  revision: number;
}

export interface UsageFacts {
  total: Total | undefined;
  /** When its namespace was last purged, or 0. */
  purgedAt: number;
  /** Retention has reached its day, so `total` may be only a part. */
  isExpired: boolean;
}

const MAX_SUPERSEDED = 10;

const figuresOf = ({ calls, mbMs, warmMs, warmMbMs }: Total) => ({
  calls: Number(calls),
  mbMs: String(mbMs),
  gbSeconds: gbSeconds(mbMs).toFixed(),
  warmMs: Number(warmMs),
  warmMbMs: String(warmMbMs),
  warmGbSeconds: gbSeconds(warmMbMs).toFixed(),
});

const includes = (stored: Document, fields: object) =>
  Object.entries(fields).every(([name, value]) => isDeepStrictEqual(stored[name], value));

const isFromBefore = (stored: Document, purgedAt: number) => (Date.parse(String(stored.since)) || 0) < purgedAt;

/** `facts` must have been read after `stored`. They are then the newer of the two, whatever other replicas do. */
export function usageStep(stored: Document | undefined, { total, purgedAt, isExpired }: UsageFacts): Step {
  const isFormer = stored !== undefined && isFromBefore(stored, purgedAt);
  if (!total) return isFormer ? { _id: stored._id, _rev: stored._rev, _deleted: true } : 'none';

  const { namespace, function: name, day, revision } = total;
  const figures = figuresOf(total);
  const since = purgedAt > 0 ? new Date(purgedAt).toISOString() : null;
  const ours = { type: 'usage', namespace, function: name, day, period: periodOf(day), since, ...figures };
  if (!stored || isFormer) return { _id: usageId(total), _rev: stored?._rev, ...ours, revision };
  if (isExpired || includes(stored, ours)) return 'none';

  const next: Document = { ...stored, ...ours, revision };
  // The billing database has been restored, so this may be the only record of what it lost.
  if (Number(stored.revision) > revision && !includes(stored, figures)) {
    const earlier = Array.isArray(stored.superseded) ? stored.superseded : [];
    const lost = Object.fromEntries(Object.keys(figures).map((field) => [field, stored[field]]));
    next.superseded = [...earlier, lost].slice(-MAX_SUPERSEDED);
  }
  return next;
}

export function invoiceStep(stored: Document | undefined, number: string, invoice: Invoice | undefined): Step {
  if (!invoice) return 'none';
  const ours = { type: 'invoice', ...invoice };
  if (!stored) return { _id: invoiceId(number), ...ours };
  return includes(stored, ours) ? 'none' : 'differs';
}
