import { isDeepStrictEqual } from 'node:util';
import { type KubeObject, parseQuantity } from '@isomer/api';
import type { Wanted } from './desired-state.ts';

const KINDS_WITH_AMOUNTS = ['ResourceQuota', 'LimitRange'];

/** As the API server would write it: it drops empty lists and label sets, and respells an amount, 1000 as `1k`. */
function canonical(value: unknown, hasAmounts: boolean): unknown {
  if (typeof value === 'string') return (hasAmounts ? parseQuantity(value) : undefined) ?? value;
  if (Array.isArray(value)) return value.length > 0 ? value.map((item) => canonical(item, hasAmounts)) : undefined;
  if (typeof value !== 'object' || value === null) return value ?? undefined;
  const entries = Object.entries(value)
    .filter(([field, inner]) => field !== 'matchLabels' || Object.keys(inner ?? {}).length > 0)
    .map(([field, inner]) => [field, canonical(inner, hasAmounts)]);
  return Object.fromEntries(entries.filter(([, inner]) => inner !== undefined));
}

/** Each field that we set must be exactly ours. Others may add labels and other fields, such as `imagePullSecrets`. */
export function isAsWanted(stored: KubeObject, { kind, object }: Wanted): boolean {
  const { metadata, ...fields } = object;
  const hasAmounts = KINDS_WITH_AMOUNTS.includes(kind.kind);
  const owners = ({ ownerReferences = [] }: KubeObject['metadata']) => ownerReferences.map(({ uid }) => uid).join();
  return (
    !stored.metadata.deletionTimestamp &&
    owners(stored.metadata) === owners(metadata) &&
    Object.entries(metadata.labels ?? {}).every(([name, value]) => stored.metadata.labels?.[name] === value) &&
    Object.entries(fields).every(([field, value]) =>
      isDeepStrictEqual(canonical(Reflect.get(stored, field), hasAmounts), canonical(value, hasAmounts)),
    )
  );
}

export function repaired(stored: KubeObject, { object }: Wanted): KubeObject {
  const { labels, ownerReferences = [] } = object.metadata;
  const metadata = { ...stored.metadata, labels: { ...stored.metadata.labels, ...labels }, ownerReferences };
  return { ...stored, ...object, metadata };
}
