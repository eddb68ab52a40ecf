// The two forms of a canary, behind one interface: a trigger's weights, or an alias's.
import { type CanaryProgress, functionAliases, httpTriggers } from '@isomer/api';
import type { KubeClient } from '@isomer/controller';

export type Subject = Pick<CanaryProgress, 'trigger' | 'alias' | 'oldfunction' | 'newfunction'>;

export interface Split {
  /** The new side's percentage of calls. */
  weight: number;
  /** These two fail with CONFLICT if anything has changed since the split was read. */
  set(weight: number): Promise<unknown>;
  /** Gives the new side everything, for good. */
  promote(): Promise<unknown>;
}

async function triggerSplit(client: KubeClient, namespace: string, subject: Subject, signal: AbortSignal) {
  const trigger = await client.get(httpTriggers, { namespace, name: subject.trigger }, { signal });
  if (trigger?.spec.functionref.type !== 'function-weights') return undefined;
  const { oldfunction, newfunction } = subject;
  const weights = new Map(Object.entries(trigger.spec.functionref.functionweights ?? {}));
  const [older, newer] = [weights.get(oldfunction) ?? 0, weights.get(newfunction) ?? 0];
  const total = [...weights.values()].reduce((sum, weight) => sum + weight, 0);
  if (total <= 0 || older + newer !== total) return undefined;
  const set = (weight: number) => {
    const functionref = { functionweights: { [oldfunction]: 100 - weight, [newfunction]: weight } };
    const metadata = { resourceVersion: trigger.metadata.resourceVersion };
    return client.patch(httpTriggers, trigger.metadata, { metadata, spec: { functionref } }, { signal });
  };
  return { weight: Math.round((100 * newer) / total), set, promote: () => set(100) };
}

async function aliasSplit(client: KubeClient, namespace: string, subject: Subject, signal: AbortSignal) {
  const alias = await client.get(functionAliases, { namespace, name: subject.alias }, { signal });
  if (!alias) return undefined;
  const { oldfunction, newfunction } = subject;
  const { version, weight, secondaryVersion } = alias.spec;
  const write = (spec: object) => {
    const metadata = { resourceVersion: alias.metadata.resourceVersion };
    return client.patch(functionAliases, alias.metadata, { metadata, spec }, { signal });
  };
  const whole = (name: string) => write({ version: name, weight: null, secondaryVersion: null });
  const moves = {
    set: (share: number) =>
      share === 0
        ? whole(oldfunction)
        : write({ version: oldfunction, secondaryVersion: newfunction, weight: 100 - share }),
    promote: () => whole(newfunction),
  };
  if (weight !== undefined) {
    return version === oldfunction && secondaryVersion === newfunction ? { ...moves, weight: 100 - weight } : undefined;
  }
  if (version === oldfunction) return { ...moves, weight: 0 };
  return version === newfunction ? { ...moves, weight: 100 } : undefined;
}

/** Nothing if the calls are not, or no longer, shared between just these two. */
export function readSplit(
  client: KubeClient,
  namespace: string,
  subject: Subject,
  signal: AbortSignal,
): Promise<Split | undefined> {
  return (subject.alias ? aliasSplit : triggerSplit)(client, namespace, subject, signal);
}

export function describeSubject({ alias, trigger }: Subject): string {
  return alias ? `alias "${alias}"` : `trigger "${trigger}"`;
}
