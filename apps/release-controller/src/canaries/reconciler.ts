// Each move is written to the status before it is made, and marked as made afterwards. A controller that starts in
// between finds it there and completes it, so no step is repeated or skipped.
import { type CanaryConfig, type CanaryProgress, canaryConfigs, objectKey, type Stored } from '@isomer/api';
import { findCondition } from '@isomer/k8s-conditions';
import { type CanaryPlan, canaryPlan, describeSubject, isFinished, readSplit, type Split } from '@isomer/releases';
import type { Context } from '../context.ts';
import { admitCanary } from './admission.ts';
import { judge, nextWeight, withCounts } from './judge.ts';
import { IN_PROGRESS, type Outcome, REASONS, type Report, writeStatus } from './status.ts';

type Canary = Stored<CanaryConfig>;

/** The longest time between two looks at the counts, and so about the time that a plain failure goes unnoticed. */
export const LOOK_MS = 2000;
const LOOKS_PER_STEP = 4;

interface Turn {
  context: Context;
  canary: Canary;
  plan: CanaryPlan;
  signal: AbortSignal;
}

const timeOf = ({ context }: Turn) => new Date(context.clock.now()).toISOString();
const tally = ({ newfunction, calls, failures }: CanaryProgress) =>
  `${failures} of ${calls} calls to ${newfunction} failed`;

function stepTo(weight: number, progress: CanaryProgress): Report {
  const step = progress.step + 1;
  return {
    reason: IN_PROGRESS,
    message: `Step ${step}: ${progress.newfunction} gets ${weight}% of the calls.`,
    progress: { ...progress, step, previousWeight: progress.weight, weight, phase: 'moving', calls: 0, failures: 0 },
  };
}

function endWith(outcome: Outcome, why: string, progress: CanaryProgress): Report {
  const [weight, winner] = outcome === 'succeeded' ? [100, progress.newfunction] : [0, progress.oldfunction];
  return {
    reason: IN_PROGRESS,
    message: `${why} All calls go to ${winner}.`,
    progress: { ...progress, previousWeight: progress.weight, weight, phase: 'moving', outcome },
  };
}

/** Whoever changed the traffic meant it, so it is left as they set it. */
function overruled(progress: CanaryProgress, split: Split | undefined): Report {
  return {
    reason: REASONS.aborted,
    message: `Something else changed or deleted ${describeSubject(progress)}, so the canary has let go of it.`,
    progress: { ...progress, weight: split?.weight ?? progress.weight, phase: 'ended', outcome: 'aborted' },
  };
}

async function begin(turn: Turn): Promise<Report> {
  const { context, canary, plan, signal } = turn;
  if (plan.problems.length > 0) return { reason: 'InvalidSpec', message: plan.problems.join(' ') };
  const admitted = await admitCanary(context, canary, signal);
  if ('reason' in admitted) return admitted;
  const { subject, weight } = admitted;
  // Without every router's counts so far, its earlier calls would be taken for the first step's.
  const { routers, problem } = await context.readCounts(canary.metadata.namespace, subject.trigger, signal);
  if (problem) return { reason: 'CountsUnavailable', message: problem };
  const blank = { step: 0, calls: 0, failures: 0, routers: [], since: timeOf(turn) };
  const start: CanaryProgress = { ...subject, ...blank, weight, previousWeight: weight, phase: 'moving', outcome: '' };
  // A share that the new side has already is judged before it grows.
  return stepTo(weight || (nextWeight(0, plan) ?? 100), withCounts(start, routers));
}

async function move(turn: Turn, progress: CanaryProgress): Promise<Report> {
  const { context, canary, signal } = turn;
  const { weight, previousWeight, outcome } = progress;
  const split = await readSplit(context.client, canary.metadata.namespace, progress, signal);
  if (!split || ![weight, previousWeight].includes(split.weight)) return overruled(progress, split);
  if (outcome === 'succeeded') await split.promote();
  else if (split.weight !== weight) await split.set(weight);
  const message = findCondition(canary.status?.conditions, 'Progressing')?.message ?? '';
  context.log.info({ canary: objectKey(canary), weight, outcome }, message);
  if (outcome) return { reason: REASONS[outcome], message, progress: { ...progress, phase: 'ended' } };
  return { reason: IN_PROGRESS, message, progress: { ...progress, phase: 'observing', since: timeOf(turn) } };
}

async function observe({ context, canary, plan, signal }: Turn, before: CanaryProgress): Promise<Report> {
  const { namespace } = canary.metadata;
  const split = await readSplit(context.client, namespace, before, signal);
  if (split?.weight !== before.weight) return overruled(before, split);
  const edited = (['trigger', 'oldfunction', 'newfunction'] as const).find(
    (field) => canary.spec[field] !== before[field],
  );
  if (edited) return endWith('aborted', `spec.${edited} changed during the rollout; create another canary.`, before);

  const { routers, problem } = await context.readCounts(namespace, before.trigger, signal);
  const progress = withCounts(before, routers);
  const { step, weight, newfunction } = progress;
  const finding = judge(progress, plan, context.clock.now());
  if (finding === 'failing') {
    return endWith('failed', `At ${weight}%, ${tally(progress)}, above the threshold of ${plan.threshold}%.`, progress);
  }
  if (finding === 'noTraffic') {
    const why = `At ${weight}%, ${newfunction} had only ${progress.calls} of the ${plan.minCalls} calls needed to judge it.`;
    return endWith('failed', problem ? `${why} ${problem}` : why, progress);
  }
  // A rollback needs neither a sound spec nor every router. A step forward needs both.
  if (plan.problems.length > 0) return { reason: 'InvalidSpec', message: plan.problems.join(' '), progress };
  if (problem) return { reason: 'CountsUnavailable', message: problem, progress };
  if (finding === 'passed') {
    const next = nextWeight(weight, plan);
    return next ? stepTo(next, progress) : endWith('succeeded', `In the last step ${tally(progress)}.`, progress);
  }
  const waiting = finding === 'awaitsCalls' ? ` It waits until that has had ${plan.minCalls}.` : '';
  return {
    reason: IN_PROGRESS,
    message: `Step ${step}: ${newfunction} gets ${weight}% of the calls.${waiting}`,
    progress,
  };
}

const OLD_CRD = {
  reason: 'CrdOutdated',
  message: "The CanaryConfig CRD has no status.progress. Install this release's CRDs, and create the canary again.",
};

export async function reconcileCanary(context: Context, key: string, signal: AbortSignal) {
  const known = context.catalog.canaries.get(key);
  // The cache may be behind our own last write.
  let canary = known && (await context.client.get(canaryConfigs, known.metadata, { signal }));
  if (!canary || canary.metadata.deletionTimestamp || isFinished(canary)) return undefined;
  const plan = canaryPlan(canary);
  const found = canary.status?.progress;
  if (found?.phase !== 'moving') {
    const turn = { context, canary, plan, signal };
    const report = await (found ? observe(turn, found) : begin(turn));
    canary = await writeStatus(context, canary, report, signal);
    if (report.progress && !canary.status?.progress) return void (await writeStatus(context, canary, OLD_CRD, signal));
  }
  const progress = canary.status?.progress;
  if (progress?.phase === 'moving') {
    canary = await writeStatus(context, canary, await move({ context, canary, plan, signal }, progress), signal);
  }
  return isFinished(canary) ? undefined : { againInMs: Math.min(LOOK_MS, plan.stepMs / LOOKS_PER_STEP) };
}
