import { ANNOTATIONS, type FissionFunction, functions, type Stored } from '@isomer/api';
import { type ConditionUpdate, type KubeClient, writeConditions } from '@isomer/controller';
import { findCondition } from '@isomer/k8s-conditions';
import { formatInputs, INPUTS_OBSERVED, readyFor } from '@isomer/protocol/observed-inputs';
import type { FleetBase } from './fleet/fleet-base.ts';
import { FALLBACK_NOTE, type Verdict } from './fleet/verdict.ts';
import { isProblem } from './problem.ts';
import { provisionedStatus } from './provisioning/status.ts';
import { stateConditions } from './revisions/grants.ts';
import type { Resolution } from './revisions/resolver.ts';

/** What the status already tells of loading these very inputs, as it does after a restart. No fallback outlasts one. */
function earlierVerdict(fn: Stored<FissionFunction>, { inputs }: Resolution): Verdict | undefined {
  const { reason, message = '' } = readyFor(fn) ?? {};
  const sameInputs = findCondition(fn.status?.conditions, INPUTS_OBSERVED)?.message === formatInputs(inputs);
  if (!sameInputs || (reason !== 'Available' && reason !== 'LoadFailed')) return undefined;
  return { ready: reason === 'Available', reason, message: message.replace(FALLBACK_NOTE, '') };
}

export function wantsPrewarm(resolution: Resolution): boolean {
  const { fn } = resolution;
  return fn.metadata.annotations?.[ANNOTATIONS.prewarm]?.toLowerCase() === 'true' && !earlierVerdict(fn, resolution);
}

/** `fn` is the object as it is now; the fleet may still be working on an older one. */
export async function writeFunctionStatus(
  client: KubeClient,
  fn: Stored<FissionFunction>,
  fleet: FleetBase,
): Promise<void> {
  const { verdict, resolution } = fleet;
  if (!verdict || resolution.fn.metadata.generation !== fn.metadata.generation) return;
  const { ready, reason, message } = (verdict.reason === 'PackageReady' && earlierVerdict(fn, resolution)) || verdict;
  const provisioned = provisionedStatus(fn, fleet.provisioned);
  const conditions: ConditionUpdate[] = [
    { type: 'Ready', status: ready ? 'True' : 'False', reason, message },
    { type: INPUTS_OBSERVED, status: 'True', reason: 'Observed', message: formatInputs(resolution.inputs) },
    ...(isProblem(resolution.outcome) ? [] : stateConditions(fn, resolution.outcome)),
    ...provisioned.conditions,
  ];
  await writeConditions(client, functions, fn, conditions, provisioned.fields);
}
