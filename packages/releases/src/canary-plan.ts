import { type CanaryConfig, parseDuration, RELEASE_ANNOTATIONS } from '@isomer/api';

export const CANARY_DEFAULTS = { increment: 20, duration: '2m', minCalls: 20, maxWait: '30m' } as const;

/** Routers need a moment to follow a new weight. */
const SHORTEST_STEP_MS = 100;

export interface CanaryPlan {
  increment: number;
  stepMs: number;
  /** A percentage. */
  threshold: number;
  minCalls: number;
  /** How long after its end a step waits for `minCalls`. */
  maxWaitMs: number;
  /** What is wrong with the spec. Each field in question has its default. */
  problems: string[];
}

export function isFinished({ status }: CanaryConfig): boolean {
  return ['succeeded', 'failed', 'aborted'].includes(status?.status ?? '');
}

export function canaryPlan({ metadata: { annotations = {} }, spec }: CanaryConfig): CanaryPlan {
  const problems: string[] = [];
  function atLeast(least: number, value: number | undefined, fallback: number, problem: string): number {
    if (value !== undefined && value >= least) return value;
    problems.push(problem);
    return fallback;
  }
  function duration(field: string, least: number, given: string | undefined, fallback: string): number {
    const problem = `${field} must be a duration of ${least}ms or more, such as "${fallback}".`;
    return atLeast(least, parseDuration(given || fallback), parseDuration(fallback) ?? 0, problem);
  }
  const { minCalls, maxWait } = RELEASE_ANNOTATIONS;
  const { weightincrement = CANARY_DEFAULTS.increment, failurethreshold = 0 } = spec;
  const calls = annotations[minCalls] ?? String(CANARY_DEFAULTS.minCalls);
  for (const field of ['trigger', 'oldfunction', 'newfunction'] as const) {
    if (!spec[field]) problems.push(`spec.${field} must not be empty.`);
  }
  if (spec.newfunction === spec.oldfunction) problems.push('spec.newfunction and spec.oldfunction must differ.');
  if (spec.failureType && spec.failureType !== 'status-code') problems.push('spec.failureType must be "status-code".');
  const percentage = failurethreshold <= 100 ? failurethreshold : undefined;
  const count = /^\d{1,9}$/.test(calls) ? Number(calls) : undefined;
  return {
    increment: atLeast(1, weightincrement, CANARY_DEFAULTS.increment, 'spec.weightincrement must be at least 1.'),
    stepMs: duration('spec.duration', SHORTEST_STEP_MS, spec.duration, CANARY_DEFAULTS.duration),
    threshold: atLeast(0, percentage, 0, 'spec.failurethreshold must be from 0 to 100.'),
    minCalls: atLeast(0, count, CANARY_DEFAULTS.minCalls, `The annotation ${minCalls} must be a whole number.`),
    maxWaitMs: duration(`The annotation ${maxWait}`, 0, annotations[maxWait], CANARY_DEFAULTS.maxWait),
    problems,
  };
}
