import { PlatformError } from '@isomer/service/errors';
import { counted } from '../output/wording.ts';
import { retryBuild } from '../resources/builds.ts';
import { save } from '../resources/store.ts';
import type { Target } from '../target/target.ts';
import { fillArchives } from './code.ts';
import { describeChange } from './diff.ts';
import { describePlace } from './findings.ts';
import { deleteAll, type Owned } from './inventory.ts';
import { identityOf, isPackage } from './model.ts';
import { obstacleTo } from './ownership.ts';
import { desired, type Run, type Step, targetOf } from './plan.ts';

const UP_TO_DATE = 'Everything up to date.';

/** As in Fission, applying again is how a build that failed by bad luck is tried again. */
function failedBuildOf({ change, current }: Step) {
  const isIdle = change === 'unchanged' && current && isPackage(current);
  return isIdle && current.spec.source && current.status?.buildstatus === 'failed' ? current : undefined;
}

function noteSteering({ terminal }: Target, steps: readonly Step[]): void {
  for (const { spec, steeredBy } of steps) {
    if (steeredBy) terminal.progress(`${identityOf(spec)} keeps what ${steeredBy} set, until you change that spec.`);
  }
}

function summary(changes: readonly string[]): string {
  const counts = [...Map.groupBy(changes, (change) => change)].map(([change, all]) => `${all.length} ${change}`);
  return `${counted(changes.length, 'object')}: ${counts.join(', ')}.`;
}

export function printPlan(target: Target, steps: readonly Step[], doomed: readonly Owned[]): void {
  const { terminal } = target;
  noteSteering(target, steps);
  const changes = steps.map((step) => (failedBuildOf(step) ? 'rebuilt' : step.change));
  for (const [index, { spec, current, next, change }] of steps.entries()) {
    if (changes[index] === 'unchanged') continue;
    const lines = change === 'unchanged' ? [] : describeChange(current, next);
    terminal.result([`${identityOf(spec)} would be ${changes[index]}`, ...lines, ''].join('\n'));
  }
  for (const owned of doomed.toReversed()) terminal.result(`${identityOf(owned)} would be deleted`);
  const all = [...changes, ...doomed.map(() => 'deleted')];
  terminal.result(all.every((change) => change === 'unchanged') ? UP_TO_DATE : `Dry run. ${summary(all)}`);
}

/** Decides afresh from what is stored at each try, as a controller may have written since the plan. */
async function write(run: Run, { spec }: Step): Promise<string> {
  const { kind, object } = spec;
  const target = targetOf(run.target, object);
  const { change } = await save(target, kind.resource, object.metadata.name, async (current) => {
    const obstacle = current && obstacleTo(kind, current, { ...run.deployment, allowConflicts: run.allowConflicts });
    if (obstacle) throw new PlatformError('NOT_OWNED', `It ${obstacle.reason}`);
    const { next } = await desired(run, spec, current);
    await fillArchives(next, current, run.packed, target);
    return next;
  });
  return change;
}

async function carryOut(run: Run, step: Step): Promise<string> {
  const failed = failedBuildOf(step);
  try {
    if (!failed) return step.change === 'unchanged' ? step.change : await write(run, step);
    await retryBuild(targetOf(run.target, failed), failed);
    return 'queued for another build';
  } catch (cause) {
    if (!(cause instanceof PlatformError)) throw cause;
    const subject = `${describePlace(step.spec.document.placeOf())}: ${identityOf(step.spec)}`;
    const hint = `${cause.hint ?? ''} The next apply goes on from here.`.trim();
    throw new PlatformError(cause.code, `${subject} was not applied: ${cause.message}`, { hint });
  }
}

/**
 * Each write refers only to what is there already, deleting comes last, and all that an apply knows is in the objects.
 * So one that is cut short leaves things working, and the next finishes it.
 */
export async function applyPlan(run: Run, steps: readonly Step[], doomed: readonly Owned[]): Promise<void> {
  const { terminal } = run.target;
  noteSteering(run.target, steps);
  const changes: string[] = [];
  for (const step of steps) {
    const change = await carryOut(run, step);
    if (change !== 'unchanged') terminal.result(`${identityOf(step.spec)} ${change}`);
    changes.push(change);
  }
  await deleteAll(run.target, doomed);
  changes.push(...doomed.map(() => 'deleted'));
  terminal.result(changes.every((change) => change === 'unchanged') ? UP_TO_DATE : summary(changes));
}
