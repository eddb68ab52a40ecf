import { ANNOTATIONS, type FissionFunction, functions, type Stored } from '@isomer/api';
import { type KubeClient, writeConditions } from '@isomer/controller';
import { findCondition } from '@isomer/k8s-conditions';
import { formatInputs, INPUTS_OBSERVED, readyFor } from '@isomer/protocol/observed-inputs';
import type { Fleet } from './fleet/fleet.ts';
import type { Resolution } from './revisions/resolver.ts';

/** Whether the status already tells how loading these very inputs went, as it does after a restart. */
function wasLoadedBefore(fn: Stored<FissionFunction>, { inputs }: Resolution): boolean {
  const reason = readyFor(fn)?.reason;
  const sameInputs = findCondition(fn.status?.conditions, INPUTS_OBSERVED)?.message === formatInputs(inputs);
  return sameInputs && (reason === 'Available' || reason === 'LoadFailed');
}

export function wantsPrewarm(resolution: Resolution): boolean {
  const { fn } = resolution;
  return fn.metadata.annotations?.[ANNOTATIONS.prewarm]?.toLowerCase() === 'true' && !wasLoadedBefore(fn, resolution);
}

/** `fn` is the object as it is now; the fleet may still be working on an older one. */
export async function writeFunctionStatus(
  client: KubeClient,
  fn: Stored<FissionFunction>,
  fleet: Fleet,
): Promise<void> {
  const { verdict, resolution } = fleet;
  if (!verdict || resolution.fn.metadata.generation !== fn.metadata.generation) return;
  if (verdict.reason === 'PackageReady' && wasLoadedBefore(fn, resolution)) return;
  await writeConditions(client, functions, fn, [
    { type: 'Ready', status: verdict.ready ? 'True' : 'False', reason: verdict.reason, message: verdict.message },
    { type: INPUTS_OBSERVED, status: 'True', reason: 'Observed', message: formatInputs(resolution.inputs) },
  ]);
}
