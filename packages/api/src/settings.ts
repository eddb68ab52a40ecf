// The defaults that apply when a value is read, and are never stored. Go clients write 0 for what was not set.
import type { Environment } from './shapes/environment.ts';
import type { FissionFunction } from './shapes/function.ts';
import type { HttpTrigger } from './shapes/http-trigger.ts';

export type ExecutorType = 'poolmgr' | 'newdeploy' | 'container';

export interface FunctionSettings {
  executorType: ExecutorType;
  timeoutSeconds: number;
  idleSeconds: number;
  specializationSeconds: number;
  /** The most instances of a poolmgr function. */
  concurrency: number;
  requestsPerPod: number;
  onceOnly: boolean;
  retainPods: number;
  minScale: number;
  maxScale: number;
  /** A `maxDurationSeconds` of 0 is no limit. */
  streaming: { idleSeconds: number; maxDurationSeconds: number } | undefined;
}

const DEFAULT_POOL_SIZE = 3;

function positiveOr(value: number | undefined, fallback: number): number {
  return value && value > 0 ? value : fallback;
}

export function functionSettings({ spec }: Pick<FissionFunction, 'spec'>): FunctionSettings {
  const { ExecutorType: type, MinScale, MaxScale, SpecializationTimeout } = spec.InvokeStrategy.ExecutionStrategy ?? {};
  const executorType = type === 'newdeploy' || type === 'container' ? type : 'poolmgr';
  const minScale = positiveOr(MinScale, 0);
  return {
    executorType,
    timeoutSeconds: positiveOr(spec.functionTimeout, 60),
    idleSeconds: spec.idletimeout === 0 ? 0 : positiveOr(spec.idletimeout, executorType === 'container' ? 60 : 120),
    specializationSeconds: Math.max(SpecializationTimeout ?? 0, 120),
    concurrency: positiveOr(spec.concurrency, 500),
    requestsPerPod: positiveOr(spec.requestsPerPod, 1),
    onceOnly: spec.onceOnly ?? false,
    retainPods: positiveOr(spec.retainPods, 0),
    minScale,
    maxScale: Math.max(positiveOr(MaxScale, 1), minScale),
    streaming: spec.streaming
      ? {
          idleSeconds: positiveOr(spec.streaming.idleTimeoutSeconds, 60),
          maxDurationSeconds: positiveOr(spec.streaming.maxDurationSeconds, 0),
        }
      : undefined,
  };
}

/** How many warm instances an Environment keeps. */
export function poolSize({ spec }: Pick<Environment, 'spec'>): number {
  return spec.version < 3 ? DEFAULT_POOL_SIZE : (spec.poolsize ?? DEFAULT_POOL_SIZE);
}

/** The methods that a trigger matches. With none, it matches no call. */
export function triggerMethods({ spec }: Pick<HttpTrigger, 'spec'>): string[] {
  return [...new Set([...(spec.methods ?? []), ...(spec.method ? [spec.method] : [])])];
}
