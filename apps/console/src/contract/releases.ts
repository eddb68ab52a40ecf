import type { Condition } from './common.ts';

export interface VersionRow {
  name: string;
  function: string;
  number: number;
  publishedAt: string;
  digest: string;
  description?: string | undefined;
  /** What keeps it from being pruned, such as `alias/prod`. */
  usedBy: string[];
}

export interface AliasRow {
  name: string;
  function: string;
  /** One or two versions, whose percentages add up to 100. Empty until a digest is resolved. */
  shares: { version: string; percent: number }[];
  /** Earlier targets, newest first. */
  history: { version: string; switchedAt: string }[];
  /** Where a rollback goes unless it is told. */
  rollbackTarget?: string | undefined;
  /** A spec directory owns it, so a rollback needs `detach`. */
  isOwnedBySpec: boolean;
  conditions: Condition[];
}

export interface CanaryRow {
  name: string;
  /** The route whose calls move. */
  trigger: string;
  /** Two versions if `alias` is set, and otherwise two functions. */
  old: string;
  new: string;
  alias?: string | undefined;
  /** `waiting` is held up, and `message` says by what. */
  status: 'running' | 'waiting' | 'succeeded' | 'failed' | 'aborted';
  message?: string | undefined;
  /** `weight` is the new side's percentage, and the counts are its own in this step. */
  progress?: { step: number; weight: number; calls: number; failures: number; since: string } | undefined;
  increment: number;
  stepMs: number;
  /** The percentage of failures above which it rolls back. */
  threshold: number;
  minCalls: number;
  createdAt: string;
}

/** `GET NS/releases?function`. Versions and canaries are newest first. */
export interface Releases {
  versions: VersionRow[];
  /** Versions past the newest 500. */
  omittedVersions: number;
  aliases: AliasRow[];
  canaries: CanaryRow[];
}

/**
 * `POST NS/aliases/NAME/rollback`: a `RolledBack`. A second rollback undoes the first, so send the `rollbackTarget` that
 * the user saw as `to`. 409 `OWNED_BY_SPEC` asks for `detach`.
 * `POST NS/canaries/NAME/rollback` with `{}`: the same. The old side gets every call, and the canary ends as aborted.
 */
export interface Rollback {
  to?: string | undefined;
  detach?: boolean | undefined;
}

export interface RolledBack {
  /** The version or function that now has every call. */
  to: string;
}
