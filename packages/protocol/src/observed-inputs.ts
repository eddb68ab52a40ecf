import { type Condition, findCondition } from '@isomer/k8s-conditions';

/**
 * A Function's generation does not change with its Package, Environment, Secrets or ConfigMaps, so `Ready` alone cannot
 * say which of their versions it speaks of. This condition does. The executor writes the two together, once a rollout
 * has finished or failed.
 */
export const INPUTS_OBSERVED = 'InputsObserved';

/** The version of an object that was looked for and not found. */
export const ABSENT = '0';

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

function versionsSeen(fn: ObservedFunction): Map<string, string> {
  const entries = findCondition(fn.status?.conditions, INPUTS_OBSERVED)?.message.split(' ') ?? [];
  return new Map(entries.map((entry) => entry.split('@') as [string, string]));
}

/** Whether the executor looked for this object when it last judged the function. */
export function wasRead(fn: ObservedFunction, { kind, name }: Pick<Input, 'kind' | 'name'>): boolean {
  return versionsSeen(fn).has(`${kind}/${name}`);
}

/** The Function's `Ready` condition, provided that it speaks of the current spec and of these inputs or later ones. */
export function readyFor(fn: ObservedFunction, inputs: readonly Input[] = []): Condition | undefined {
  const ready = findCondition(fn.status?.conditions, 'Ready');
  const observed = findCondition(fn.status?.conditions, INPUTS_OBSERVED);
  if (!ready || !observed || observed.observedGeneration !== fn.metadata.generation) return undefined;
  // The executor reads nothing beyond the first problem, so such a verdict stands until something that it read changes.
  const stoppedEarly = ready.status === 'False' && ready.reason !== 'LoadFailed';
  const seen = versionsSeen(fn);
  const isCovered = ({ kind, name, version }: Input) => {
    const read = seen.get(`${kind}/${name}`);
    return read === undefined ? stoppedEarly : Number(read) >= Number(version);
  };
  return inputs.every(isCovered) ? ready : undefined;
}
