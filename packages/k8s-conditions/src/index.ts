export type ConditionStatus = 'True' | 'False' | 'Unknown';

/** Kubernetes' `metav1.Condition`. */
export interface Condition {
  type: string;
  status: ConditionStatus;
  reason: string;
  message: string;
  /** When `status` last changed: RFC 3339 in UTC, to the second. */
  lastTransitionTime: string;
  /** The `metadata.generation` that this condition describes. */
  observedGeneration?: number | undefined;
}

export interface ConditionUpdate {
  type: string;
  status: ConditionStatus;
  reason: string;
  message?: string | undefined;
  observedGeneration?: number | undefined;
}

/** An object without conditions has `null`, or no list at all. */
type List<T> = readonly T[] | null | undefined;

/** The API server refuses a whole status if one message is longer. */
export const MAX_MESSAGE_BYTES = 32_768;

const ELLIPSIS = '...';

export function findCondition<T extends { type: string }>(list: List<T>, type: string): T | undefined {
  return list?.find((condition) => condition.type === type);
}

/** With `generation`, a condition that describes an earlier generation, or names none, does not count. */
export function isConditionTrue(
  list: List<{ type: string; status: string; observedGeneration?: number | undefined }>,
  type: string,
  generation?: number,
): boolean {
  const condition = findCondition(list, type);
  if (condition?.status !== 'True') return false;
  return generation === undefined || (condition.observedGeneration ?? 0) >= generation;
}

/** Returns `list` itself when it already says this, so `===` tells whether there is anything to write. */
export function setCondition(list: List<Condition>, update: ConditionUpdate, now = new Date()): Condition[] {
  const existing = findCondition(list, update.type);
  const unchangedSince = existing?.status === update.status ? existing.lastTransitionTime : undefined;
  const next: Condition = {
    type: update.type,
    status: update.status,
    reason: update.reason,
    message: fitMessage(update.message ?? ''),
    lastTransitionTime: unchangedSince || now.toISOString().replace(/\.\d+Z$/, 'Z'),
    ...(update.observedGeneration !== undefined && { observedGeneration: update.observedGeneration }),
  };
  if (!list || !existing) return [...(list ?? []), next];
  if (saysTheSame(existing, next)) return list as Condition[];
  return list.map((condition) => (condition === existing ? next : condition));
}

/** Returns `list` itself when it has no such condition. */
export function removeCondition<T extends { type: string }>(list: List<T>, type: string): T[] {
  if (!list) return [];
  return findCondition(list, type) ? list.filter((condition) => condition.type !== type) : (list as T[]);
}

// Go clients leave out an empty message and a generation of 0.
function saysTheSame(stored: Condition, next: Condition): boolean {
  return (
    stored.status === next.status &&
    stored.reason === next.reason &&
    (stored.message ?? '') === next.message &&
    stored.lastTransitionTime === next.lastTransitionTime &&
    (stored.observedGeneration ?? 0) === (next.observedGeneration ?? 0)
  );
}

/** The message as the server will store it; anything else would look like a change on every reconcile. */
function fitMessage(message: string): string {
  const text = message.toWellFormed();
  // A UTF-16 unit takes at most three bytes.
  if (text.length * 3 <= MAX_MESSAGE_BYTES) return text;
  const charactersWithin = (bytes: number) => new TextEncoder().encodeInto(text, new Uint8Array(bytes)).read;
  if (charactersWithin(MAX_MESSAGE_BYTES) === text.length) return text;
  return text.slice(0, charactersWithin(MAX_MESSAGE_BYTES - ELLIPSIS.length)) + ELLIPSIS;
}
