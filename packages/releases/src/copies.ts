// The Package that a version runs. It is written before the version and belongs to the Function until then, so that
// a publisher that dies at any point leaves no version without its code.
import { randomBytes } from 'node:crypto';
import { isDeepStrictEqual } from 'node:util';
import {
  ANNOTATIONS,
  type FissionFunction,
  type FunctionVersion,
  functions,
  functionVersions,
  isDnsLabel,
  type KubeObject,
  ownedBy,
  type Package,
  packages,
  RELEASE_ANNOTATIONS,
  RELEASE_LABELS,
  type Stored,
} from '@isomer/api';
import type { KubeClient } from '@isomer/controller';
import { errorCode } from '@isomer/service/errors';

/** Leaves room for "-pkg-" and eight digits in a name of 63 characters. */
const MAX_STEM = 50;

const filenameOf = ({ metadata }: Package) => metadata.annotations?.[ANNOTATIONS.filename];
const isOwnedBy = ({ metadata }: KubeObject, owner: KubeObject) =>
  metadata.ownerReferences?.some(({ uid }) => uid === owner.metadata.uid) === true;

/** What decides how code with one digest is loaded. */
export function loadsAlike(a: Package, b: Package): boolean {
  const folderOf = ({ spec }: Package) => spec.deployment?.oci?.subPath ?? '';
  return filenameOf(a) === filenameOf(b) && folderOf(a) === folderOf(b);
}

/** It has no source, so nothing can ever build it again. */
export function copyOf(original: Package, fn: Stored<FissionFunction>, sequence: number): Package {
  const { name, namespace } = fn.metadata;
  const filename = filenameOf(original);
  return {
    metadata: {
      name: `${name}-v${sequence}-pkg`,
      namespace,
      labels: { [RELEASE_LABELS.copyOf]: name },
      annotations: {
        [RELEASE_ANNOTATIONS.sequence]: String(sequence),
        ...(filename && { [ANNOTATIONS.filename]: filename }),
      },
      ownerReferences: ownedBy(functions, fn.metadata),
    },
    spec: { environment: original.spec.environment, deployment: original.spec.deployment },
  };
}

/** Resolves to the copy's name. The usual one may be too long, or hold a rival publisher's code, or be a user's. */
export async function storeCopy(client: KubeClient, copy: Package, fn: KubeObject, signal?: AbortSignal) {
  const { metadata } = copy;
  if (isDnsLabel(metadata.name)) {
    try {
      return (await client.create(packages, copy, { signal })).metadata.name;
    } catch (error) {
      if (errorCode(error) !== 'ALREADY_EXISTS') throw error;
    }
    const held = await client.get(packages, metadata, { signal });
    const isSpare = held && isOwnedBy(held, fn) && !held.metadata.deletionTimestamp;
    if (isSpare && isDeepStrictEqual(held.spec, copy.spec) && loadsAlike(held, copy)) return metadata.name;
  }
  const name = `${metadata.name.replace(/-pkg$/, '').slice(0, MAX_STEM)}-pkg-${randomBytes(4).toString('hex')}`;
  await client.create(packages, { ...copy, metadata: { ...metadata, name } }, { signal });
  return name;
}

/**
 * Hands each copy to the version that runs it, and deletes those whose number went to another. `versions` are all of
 * the function's. A copy for a number that is still free stays, because its publisher may be at work.
 */
export async function tidyCopies(
  client: KubeClient,
  fn: Stored<FissionFunction>,
  versions: readonly Stored<FunctionVersion>[],
  signal?: AbortSignal,
): Promise<void> {
  const { name, namespace } = fn.metadata;
  const labelSelector = `${RELEASE_LABELS.copyOf}=${name}`;
  for (const copy of await client.list(packages, { namespace, labelSelector, metadataOnly: true, signal })) {
    if (!isOwnedBy(copy, fn)) continue;
    const { metadata } = copy;
    const sequence = Number(metadata.annotations?.[RELEASE_ANNOTATIONS.sequence]);
    const user = versions.find(({ spec }) => spec.snapshot.package.packageref?.name === metadata.name);
    if (user) {
      const ownerReferences = ownedBy(functionVersions, user.metadata);
      await client.patch(packages, metadata, { metadata: { ownerReferences } }, { signal });
    } else if (versions.some(({ spec }) => spec.sequence >= sequence)) {
      await client.delete(packages, metadata, { preconditions: { uid: metadata.uid }, signal });
    }
  }
}
