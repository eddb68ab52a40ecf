import { type Destination, type FissionFunction, parseDuration } from '@isomer/api';

export interface Policy {
  maxAttempts: number;
  backoffBaseMs: number;
  backoffCapMs: number;
  maxAgeMs: number;
  jitter: boolean;
}

/** What a Function says of its asynchronous calls. Each call keeps those of the moment when it was accepted. */
export interface InvocationTerms {
  policy: Policy;
  onSuccess?: Destination | undefined;
  onFailure?: Destination | undefined;
}

const durationOr = (text: string | undefined, fallbackMs: number) => parseDuration(text ?? '') || fallbackMs;

export function termsOf(fn: FissionFunction | undefined): InvocationTerms {
  const { retry = {}, maxAge, onSuccess, onFailure } = fn?.spec.invocation ?? {};
  const policy = {
    maxAttempts: retry.maxAttempts || 3,
    backoffBaseMs: durationOr(retry.backoffBase, 1000),
    backoffCapMs: durationOr(retry.backoffCap, 5 * 60_000),
    maxAgeMs: durationOr(maxAge, 6 * 3_600_000),
    jitter: retry.jitter ?? true,
  };
  return { policy, onSuccess, onFailure };
}

/** The wait after failure number `failures`, counted from 1. */
export function backoffMs({ backoffBaseMs, backoffCapMs, jitter }: Policy, failures: number, random: () => number) {
  return Math.min(backoffCapMs, backoffBaseMs * 2 ** (failures - 1)) * (jitter ? random() : 1);
}
