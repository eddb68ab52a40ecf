// What an object should become, given its spec and what is stored.
import { createHash } from 'node:crypto';
import { isDeepStrictEqual } from 'node:util';
import { isRecord, type KubeObject } from '@isomer/api';
import { APPLIED, DEPLOYMENT_NAME, DEPLOYMENT_UID } from '@isomer/platform-client/spec-marks';
import type { Lookup } from './kinds.ts';
import type { Deployment, Spec } from './model.ts';
import { type Applied, lastApplied } from './ownership.ts';
import { canonical, type Fields, valuesAt } from './paths.ts';

type Entries = Record<string, string>;

export const OWN_ANNOTATIONS = [APPLIED, DEPLOYMENT_NAME, DEPLOYMENT_UID];

export const isSame = (a: unknown, b: unknown) => isDeepStrictEqual(canonical(a), canonical(b));

const unlessEmpty = <T extends object>(value: T) => (Object.keys(value).length > 0 ? value : undefined);

function without(entries: Entries | undefined, keys: readonly string[] = []): Entries {
  return Object.fromEntries(Object.entries(entries ?? {}).filter(([key]) => !keys.includes(key)));
}

const valuesOf = (object: KubeObject, fields: readonly string[]) =>
  fields.map((field) => valuesAt(object, field)[0]?.value ?? undefined);

function digestOf(values: readonly unknown[]): string | undefined {
  if (values.every((value) => value === undefined)) return undefined;
  const hash = createHash('sha256').update(JSON.stringify(canonical(values)));
  return hash.digest('hex').slice(0, 16);
}

function setFields(object: KubeObject, fields: readonly string[], values: readonly unknown[]): void {
  for (const [index, field] of fields.entries()) {
    const dot = field.lastIndexOf('.');
    const parent = valuesAt(object, field.slice(0, dot))[0]?.value;
    if (isRecord(parent)) parent[field.slice(dot + 1)] = values[index];
  }
}

export interface Merged {
  next: KubeObject;
  /** Who moved fields that were left as they are. */
  steeredBy: string | undefined;
}

/** The spec's content, with the labels, annotations, finalizers and status that others gave the stored object. */
export async function merge(
  { kind, object, isFloating }: Spec,
  current: KubeObject | undefined,
  deployment: Deployment,
  lookup: Lookup,
): Promise<Merged> {
  const next: KubeObject & Fields = { ...structuredClone(object) };
  const before = lastApplied(current);
  const fields = kind.steering?.fields ?? [];
  const steered = digestOf(valuesOf(object, fields));
  let steeredBy: string | undefined;
  if (current) {
    kind.keep?.(next, current);
    const moved = valuesOf(current, fields);
    const isSpecAsBefore = steered !== undefined && steered === (before.steered ?? steered);
    if (isSpecAsBefore && digestOf(moved) && !isSame(moved, valuesOf(next, fields))) {
      steeredBy = await kind.steering?.by(next, lookup);
    }
    if (steeredBy) setFields(next, fields, moved);
    next.status = (current as KubeObject & Fields).status;
  }

  const { labels = {} } = object.metadata;
  const annotations = without(object.metadata.annotations, OWN_ANNOTATIONS);
  const applied: Applied = {
    labels: unlessEmpty(Object.keys(labels).sort()),
    annotations: unlessEmpty(Object.keys(annotations).sort()),
    steered,
    floating: isFloating,
  };
  next.metadata = {
    ...(current ?? object).metadata,
    labels: unlessEmpty({ ...without(current?.metadata.labels, before.labels), ...labels }),
    annotations: {
      ...without(current?.metadata.annotations, [APPLIED, ...(before.annotations ?? [])]),
      ...annotations,
      [DEPLOYMENT_NAME]: deployment.name,
      [DEPLOYMENT_UID]: deployment.uid,
      [APPLIED]: JSON.stringify(applied),
    },
  };
  return { next, steeredBy };
}
