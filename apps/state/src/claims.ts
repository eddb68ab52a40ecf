/** What Functions make of the keyspace that they name. */
import { type FissionFunction, parseDuration, type Stored } from '@isomer/api';
import { STATE_FINALIZER } from '@isomer/protocol/state-token';
import type { Scope } from '@isomer/statestore';

export type Member = Stored<FissionFunction>;

export interface Quota {
  maxValueBytes: number;
  maxKeys: number;
}

export interface Terms extends Quota {
  /** 0 is for ever. */
  defaultTtlMs: number;
}

const DEFAULT_QUOTA: Quota = { maxValueBytes: 256 * 1024, maxKeys: 10_000 };
const RETAIN_ANNOTATION = 'fission.io/state-retain';

export function scopeOf(namespace: string, keyspace: string): Scope {
  return { namespace, owner: 'function-state', keyspace };
}

export const isLive = ({ metadata }: Member) => !metadata.deletionTimestamp;
export const hasFinalizer = ({ metadata }: Member) => metadata.finalizers?.includes(STATE_FINALIZER) ?? false;
export const isRetained = ({ metadata }: Member) => metadata.annotations?.[RETAIN_ANNOTATION] === 'true';

/** Whether its deletion is waiting for the keyspace to be emptied. */
export const awaitsCleanup = (fn: Member) => !isLive(fn) && hasFinalizer(fn) && !isRetained(fn);

/** Each limit is the smallest that any of them has. Without a Function, the defaults hold. */
export function termsOf(members: readonly Member[], ceiling: Quota): Terms {
  const asked = members.length > 0 ? members.map(({ spec }) => spec.state) : [undefined];
  const least = (field: keyof Quota) =>
    asked.reduce((limit, state) => Math.min(limit, state?.[field] || DEFAULT_QUOTA[field]), ceiling[field]);
  const ttls = asked.map((state) => Math.ceil(parseDuration(state?.defaultTTL ?? '') ?? 0)).filter((ms) => ms > 0);
  return {
    maxValueBytes: least('maxValueBytes'),
    maxKeys: least('maxKeys'),
    defaultTtlMs: ttls.length > 0 ? Math.min(...ttls) : 0,
  };
}
