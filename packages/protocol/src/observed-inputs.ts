import { type Condition, findCondition } from '@isomer/k8s-conditions';

/**
 * A Function's generation does not change with its Package, Environment, Secrets or ConfigMaps, so `Ready` alone cannot
 * say which of their versions it speaks of. This condition does. The executor writes the two together, once a rollout
 * has finished or failed.
 */
export const INPUTS_OBSERVED = 'InputsObserved';

export interface Input {
  kind: 'Package' | 'Environment' | 'Secret' | 'ConfigMap';
  name: string;
  /** `metadata.generation` of a Package or Environment; `metadata.resourceVersion` of a Secret or ConfigMap. */
  version: string;
}

/** The condition's message: `Package/hello@2 Secret/db@417`. */
export function formatInputs(inputs: readonly Input[]): string {
  return inputs
    .map(({ kind, name, version }) => `${kind}/${name}@${version}`)
    .sort()
    .join(' ');
}

interface ObservedFunction {
  metadata: { generation?: number | undefined };
  status?: { conditions?: Condition[] | null | undefined } | null | undefined;
}

/** Whether the Function's `Ready` condition speaks of its current spec, and of these inputs or later ones. */
export function hasObserved(fn: ObservedFunction, inputs: readonly Input[] = []): boolean {
  const condition = findCondition(fn.status?.conditions, INPUTS_OBSERVED);
  if (!condition || condition.observedGeneration !== fn.metadata.generation) return false;
  const seen = new Map(condition.message.split(' ').map((entry) => entry.split('@') as [string, string]));
  return inputs.every(({ kind, name, version }) => Number(seen.get(`${kind}/${name}`)) >= Number(version));
}
