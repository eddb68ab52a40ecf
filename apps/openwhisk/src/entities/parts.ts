// The Packages and Secrets of entities: which are still needed.
import {
  type FunctionSpec,
  functions,
  functionVersions,
  type KubeObject,
  packages,
  type Stored,
  secrets,
} from '@isomer/api';
import type { Services } from '../services.ts';
import { ENTITY_ANNOTATIONS, ENTITY_LABELS, isPartOf, sharedSecretName, sharedSecretOf } from './mapping.ts';
import { resourceName } from './names.ts';
import { remove, unlessOvertaken, written } from './objects.ts';
import { outline } from './scanner.ts';

export const partKey = ({ kind, metadata }: KubeObject) => `${kind}/${metadata.name}`;
export const madeFor = ({ metadata }: KubeObject) => Number(metadata.annotations?.[ENTITY_ANNOTATIONS.updated]);

export function partsUsedBy(spec: FunctionSpec): string[] {
  const secretNames = [
    ...(spec.secrets ?? []),
    ...(spec.env ?? []).map(({ valueFrom }) => valueFrom?.secretKeyRef),
    ...(spec.envFrom ?? []).map(({ secretRef }) => secretRef),
  ].flatMap((reference) => (reference?.name ? `Secret/${reference.name}` : []));
  return [`Package/${spec.package.packageref?.name}`, ...secretNames];
}

/** Of one head, or of all. Outlines only. */
export async function listParts(
  { catalog }: Services,
  namespace: string,
  headName?: string,
): Promise<Stored<KubeObject>[]> {
  const labelSelector = headName ? `${ENTITY_LABELS.partOf}=${headName}` : ENTITY_LABELS.partOf;
  return catalog.scanner.metadata([packages, secrets], { namespace, labelSelector }, outline);
}

/** A native function or a published version may have come to use one of them. */
export async function removeUnused(
  { client, catalog }: Services,
  namespace: string,
  parts: readonly KubeObject[],
): Promise<void> {
  if (parts.length === 0) return;
  const keys = new Set(parts.map(partKey));
  const usedBy = (spec: FunctionSpec) => partsUsedBy(spec).filter((key) => keys.has(key));
  const live = await catalog.scanner.collect([functions], { namespace }, ({ metadata, spec }) =>
    metadata.deletionTimestamp ? undefined : usedBy(spec),
  );
  const versions = await catalog.scanner.collect([functionVersions], { namespace }, ({ spec }) =>
    usedBy(spec.snapshot),
  );
  const used = new Set([...live, ...versions].flat());
  for (const part of parts) if (!used.has(partKey(part))) await unlessOvertaken(remove(client, part));
}

/** Makes the copy of a package's parameters what the package now has, or removes it. */
export async function shareParameters({ client, catalog }: Services, namespace: string, name: string): Promise<void> {
  // Read first, so that a rival's later copy makes this write fail.
  const current = await client.get(secrets, { namespace, name: sharedSecretName(name) });
  const { entity, lostSecret } = await catalog.read(namespace, name);
  if (lostSecret || (current && !isPartOf(current, resourceName(name)))) return;
  const wanted = entity?.type === 'package' ? sharedSecretOf(entity, namespace) : undefined;
  if (!wanted) return unlessOvertaken(Promise.resolve(current && remove(client, current)));
  if (!current) return unlessOvertaken(client.create(secrets, written(wanted)));
  const metadata = {
    ...current.metadata,
    annotations: { ...current.metadata.annotations, ...wanted.metadata.annotations },
  };
  await unlessOvertaken(client.replace(secrets, { ...wanted, metadata }));
}
