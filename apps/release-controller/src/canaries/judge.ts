// What a canary's counts say. Nothing here reads or writes.
import type { CanaryProgress } from '@isomer/api';
import type { RouteCounts } from '@isomer/protocol/route-counts';
import type { CanaryPlan } from '@isomer/releases';

/** Routers that have gone are remembered too, since one that was only unready comes back with its old counts. */
const MAX_READINGS = 256;
/** Fewer failures than this prove nothing, whatever their share. */
const PLAIN_FAILURES = 5;
/** Standard deviations: a side that is just at the threshold passes a look 999 times in 1,000. */
const CONFIDENCE = 3.1;

/** Adds the new side's calls since the last reading. A router that is new, or has restarted, counts from zero. */
export function withCounts(progress: CanaryProgress, routers: readonly RouteCounts[]): CanaryProgress {
  let { calls, failures } = progress;
  const readings = new Map(progress.routers.map((reading) => [reading.epoch, reading]));
  for (const { epoch, targets } of routers.toSorted((a, b) => (a.epoch < b.epoch ? -1 : 1))) {
    const now = Object.hasOwn(targets, progress.newfunction) ? targets[progress.newfunction] : undefined;
    const last = readings.get(epoch);
    readings.delete(epoch);
    if (!now) continue;
    const before = last && last.calls <= now.calls && last.errors <= now.errors ? last : { calls: 0, errors: 0 };
    calls += now.calls - before.calls;
    failures += now.errors - before.errors;
    readings.set(epoch, { epoch, calls: now.calls, errors: now.errors });
  }
  return { ...progress, calls, failures, routers: [...readings.values()].slice(-MAX_READINGS) };
}

/** The least share of failures that these counts make likely: the lower end of Wilson's interval. */
function leastShare(failures: number, calls: number): number {
  const squared = CONFIDENCE ** 2;
  const spread = CONFIDENCE * Math.sqrt((failures * (calls - failures)) / calls + squared / 4);
  return (failures + squared / 2 - spread) / (calls + squared);
}

export type Finding = 'running' | 'passed' | 'failing' | 'awaitsCalls' | 'noTraffic';

export function judge({ calls, failures, since }: CanaryProgress, plan: CanaryPlan, now: number): Finding {
  // As in Fission, the percentage is cut to a whole number first.
  const isAbove = (percentage: number) => Math.floor(percentage) > plan.threshold;
  if (failures >= PLAIN_FAILURES && isAbove(100 * leastShare(failures, calls))) return 'failing';
  const overdueMs = now - Date.parse(since) - plan.stepMs;
  if (overdueMs < 0) return 'running';
  if (calls < plan.minCalls) return overdueMs < plan.maxWaitMs ? 'awaitsCalls' : 'noTraffic';
  return calls > 0 && isAbove((100 * failures) / calls) ? 'failing' : 'passed';
}

/** The weight after one that passed. Nothing if the rollout is complete. */
export function nextWeight(weight: number, { increment }: CanaryPlan): number | undefined {
  // With no step before it, all traffic is watched for one.
  if (weight === 0) return Math.min(increment, 100);
  return weight + increment < 100 ? weight + increment : undefined;
}
