import { isDeepStrictEqual } from 'node:util';
import { type CanaryConfig, type CanaryProgress, canaryConfigs, type Stored } from '@isomer/api';
import { setCondition } from '@isomer/k8s-conditions';
import type { Context } from '../context.ts';

export type Outcome = Exclude<CanaryProgress['outcome'], ''>;

export const IN_PROGRESS = 'InProgress';
export const REASONS: Record<Outcome, string> = { succeeded: 'Succeeded', failed: 'Failed', aborted: 'Aborted' };

export interface Report {
  reason: string;
  message: string;
  progress?: CanaryProgress | undefined;
}

/** Fails with CONFLICT if the canary is stale, so of two controllers only one takes a step. */
export async function writeStatus(
  { client, clock }: Context,
  canary: Stored<CanaryConfig>,
  { reason, message, progress }: Report,
  signal: AbortSignal,
): Promise<Stored<CanaryConfig>> {
  const { generation: observedGeneration, resourceVersion } = canary.metadata;
  const outcome = Object.entries(REASONS).find(([, final]) => final === reason)?.[0];
  const truths = { Progressing: reason === IN_PROGRESS, Ready: outcome === 'succeeded' };
  const conditions = Object.entries(truths).reduce((list, [type, holds]) => {
    const status = holds ? 'True' : 'False';
    return setCondition(list, { type, status, reason, message, observedGeneration }, new Date(clock.now()));
  }, canary.status?.conditions ?? []);
  const status = { ...canary.status, status: outcome ?? 'pending', conditions, ...(progress && { progress }) };
  if (isDeepStrictEqual(status, canary.status)) return canary;
  return client.patchStatus(canaryConfigs, canary.metadata, { metadata: { resourceVersion }, status }, { signal });
}
