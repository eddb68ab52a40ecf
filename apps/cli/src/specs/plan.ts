// What an apply would do. Nothing here writes, so that every refusal comes before the first change.

import { admit, type KubeObject, type Stored } from '@isomer/api';
import { findLasting } from '../resources/store.ts';
import { inBatches } from '../target/batches.ts';
import { noneIfUnserved, unlessForbidden } from '../target/refusals.ts';
import type { Target } from '../target/target.ts';
import { describeMissing, outsideReferences } from './check.ts';
import { fillArchives } from './code.ts';
import type { Findings } from './findings.ts';
import type { Lookup } from './kinds.ts';
import { isSame, type Merged, merge } from './merge.ts';
import { type Deployment, identify, identityOf, type Spec, type Specs } from './model.ts';
import { obstacleTo } from './ownership.ts';
import type { Packed } from './pack.ts';
import { reportProblems } from './read-object.ts';

/** One run's specs, and where they go. */
export interface Run {
  target: Target;
  specs: Specs;
  deployment: Deployment;
  packed: Packed;
  allowConflicts: boolean | undefined;
}

export interface Step extends Merged {
  spec: Spec;
  current: Stored<KubeObject> | undefined;
  change: 'created' | 'updated' | 'unchanged';
}

export const targetOf = (target: Target, { metadata }: KubeObject): Target => ({
  ...target,
  namespace: metadata.namespace ?? target.namespace,
});

export function desired({ target, deployment }: Run, spec: Spec, current: KubeObject | undefined): Promise<Merged> {
  const { namespace } = spec.object.metadata;
  const lookup: Lookup = (resource) => target.client.list(resource, { namespace }).catch(noneIfUnserved);
  return merge(spec, current, deployment, lookup);
}

async function planStep(run: Run, spec: Spec, findings: Findings): Promise<Step[]> {
  const { kind, object, document } = spec;
  const current = await findLasting(targetOf(run.target, object), kind.resource, object.metadata.name);
  const obstacle = current && obstacleTo(kind, current, { ...run.deployment, allowConflicts: run.allowConflicts });
  if (obstacle) {
    const place = document.placeOf(['metadata', 'name']);
    findings[obstacle.isFatal ? 'error' : 'warning'](place, `${identityOf(spec)} ${obstacle.reason}`);
    return [];
  }
  const { next, steeredBy } = await desired(run, spec, current);
  await fillArchives(next, current, run.packed);
  if (!current) return [{ spec, current, next, steeredBy, change: 'created' }];
  if (isSame(next, current)) return [{ spec, current, next, steeredBy, change: 'unchanged' }];
  const admission = admit(kind.resource, next, current);
  if (!admission.ok) reportProblems(spec, admission.problems, findings);
  return [{ spec, current, next, steeredBy, change: 'updated' }];
}

async function warnOfMissing({ target, specs }: Run, findings: Findings): Promise<void> {
  const reported = new Set(findings.errors.map(({ file, line }) => `${file}:${line}`));
  const open = outsideReferences(specs).filter(({ place }) => !reported.has(`${place.file}:${place.line}`));
  await inBatches([...Map.groupBy(open, (to) => identify(to.resource, to)).values()], async ([first]) => {
    if (!first) return;
    const { resource, namespace, name, place } = first;
    const options = { namespace, fieldSelector: `metadata.name=${name}`, metadataOnly: true };
    const found = await target.client.list(resource, options).catch(noneIfUnserved).catch(unlessForbidden);
    if (found?.length === 0) findings.warning(place, describeMissing(specs, first, 'in the specs or on the platform'));
  });
}

export async function planSteps(run: Run, findings: Findings): Promise<Step[]> {
  const steps = await inBatches(run.specs.objects, (spec) => planStep(run, spec, findings));
  await warnOfMissing(run, findings);
  return steps.flat();
}
