import type { QuarantineReason } from '@isomer/protocol/gateway-logs';
import type { Catalog, Span } from './catalog.ts';
import type { Entry } from './entry.ts';
import { functionOf } from './resolve.ts';

export type Payer = Pick<Span, 'namespace' | 'name' | 'memoryMb'>;

export type IgnoredBecause = 'no_upstream' | 'refused' | 'not_found' | 'other_path';

export type Verdict =
  | { kind: 'call'; payer: Payer }
  | { kind: 'ignored'; because: IgnoredBecause }
  | { kind: 'bad'; reason: QuarantineReason; message: string };

export interface Terms {
  catalog: Catalog;
  isBilling: boolean;
  /** The router is Isomer's, so its headers can be believed. */
  isIsomer: boolean;
  retentionMs: number;
}

const MAX_AHEAD_MS = 3_600_000;
const NOBODY: Payer = { namespace: '', name: '', memoryMb: 0 };

export const bad = (reason: QuarantineReason, message: string) => ({ kind: 'bad', reason, message }) as const;
const ignored = (because: IgnoredBecause) => ({ kind: 'ignored', because }) as const;

export const TOO_OLD = bad(
  'too_old',
  'It is older than the keys that are kept, so it may be a repeat. If it is not, bill it in another way and discard it.',
);
const IN_FUTURE = bad(
  'in_future',
  "It is over an hour ahead. Set the gateway's clock, and replay it with its true time.",
);
const UNKNOWN = bad('unknown_function', 'No known Function has this path. Replay it once one has, or say who pays.');
const AMBIGUOUS = bad(
  'ambiguous_path',
  'The router may have read its path otherwise than the gateway did. Replay it and say who pays, or discard it.',
);

/** With `given`, the operator has said who pays. */
export function judge(entry: Entry, terms: Terms, now: number, given?: Payer): Verdict {
  const { problem, path, component, startMs } = entry;
  const { catalog, isBilling, isIsomer, retentionMs } = terms;
  if (problem) return bad('invalid', problem);
  if (entry.upMs === undefined) return ignored('no_upstream');
  if (isIsomer && (entry.isTurnedAway || component === 'router' || component === 'executor')) return ignored('refused');

  const found = given ?? functionOf(entry, catalog, isIsomer);
  // An HTTPTrigger's call has no function in its path, but its id is enough to match it.
  if (!found && (isBilling || !entry.callId)) {
    if (!path.place) return ignored('other_path');
    if (entry.status === 404) return ignored('not_found');
  }
  if (isBilling && found === 'ambiguous') return AMBIGUOUS;
  if (startMs < now - retentionMs) return TOO_OLD;
  if (Math.max(startMs, entry.endMs) > now + MAX_AHEAD_MS) return IN_FUTURE;
  if (typeof found === 'object') return { kind: 'call', payer: found };
  return isBilling ? UNKNOWN : { kind: 'call', payer: NOBODY };
}
