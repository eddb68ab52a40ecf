import { isDeepStrictEqual } from 'node:util';
import {
  environments,
  type FissionFunction,
  type FunctionSpec,
  type FunctionVersion,
  functionSettings,
  functions,
  functionVersions,
  isDnsLabel,
  ownedBy,
  type Package,
  packages,
  RELEASE_ANNOTATIONS,
  RELEASE_LABELS,
  type Stored,
} from '@isomer/api';
import type { KubeClient } from '@isomer/controller';
import { type Clock, systemClock } from '@isomer/service/clock';
import { errorCode, PlatformError } from '@isomer/service/errors';
import { imageDigest, packageDigest } from './code.ts';
import { copyOf, loadsAlike, storeCopy, tidyCopies } from './copies.ts';
import { listVersions, versionsAmong } from './versions.ts';

export interface PublishOptions {
  description?: string | undefined;
  /** Only a change to how the function runs is worth a version. */
  automatic?: boolean;
  clock?: Clock | undefined;
  signal?: AbortSignal | undefined;
}

export interface Publication {
  version: Stored<FunctionVersion>;
  /** False if the newest version was the same already. */
  isNew: boolean;
}

interface Draft {
  fn: Stored<FissionFunction>;
  /** Absent for a container function. */
  pkg: Package | undefined;
  digest: string;
}

/** Each lost race means that another publisher has made a version. */
const MAX_ATTEMPTS = 10;
const NOT_BEHAVIOUR = ['idletimeout', 'retainPods', 'tool', 'provisionedConcurrency'] as const;

async function readDraft(client: KubeClient, namespace: string, name: string, signal?: AbortSignal): Promise<Draft> {
  const fn = await client.get(functions, { namespace, name }, { signal });
  if (!fn || fn.metadata.deletionTimestamp) {
    throw new PlatformError('FUNCTION_NOT_FOUND', `Namespace "${namespace}" has no function "${name}".`);
  }
  const packageName = fn.spec.package.packageref?.name;
  if (!packageName || functionSettings(fn).executorType === 'container') {
    return { fn, pkg: undefined, digest: imageDigest(fn) };
  }
  const pkg = await client.get(packages, { namespace, name: packageName }, { signal });
  if (pkg) return { fn, pkg, digest: packageDigest(pkg) };
  throw new PlatformError('PACKAGE_NOT_FOUND', `Function "${name}" names package "${packageName}", which is missing.`, {
    hint: 'Create it, or give the function another with --pkgname.',
  });
}

/** The digest stands for the package, so its name and resource version say nothing. */
function essenceOf({ versioning: _, ...spec }: FunctionSpec, automatic: boolean | undefined): object {
  const essence = { ...spec, package: spec.package.functionName ?? '' };
  if (automatic) for (const field of NOT_BEHAVIOUR) delete essence[field];
  return essence;
}

async function isSame(client: KubeClient, draft: Draft, version: Stored<FunctionVersion>, options: PublishOptions) {
  const { metadata, spec } = version;
  const { automatic, signal } = options;
  if (metadata.deletionTimestamp || spec.packageDigest !== draft.digest) return false;
  if (!isDeepStrictEqual(essenceOf(spec.snapshot, automatic), essenceOf(draft.fn.spec, automatic))) return false;
  if (!draft.pkg) return true;
  const name = spec.snapshot.package.packageref?.name;
  const copy = name ? await client.get(packages, { namespace: metadata.namespace, name }, { signal }) : undefined;
  return copy !== undefined && loadsAlike(copy, draft.pkg);
}

async function createVersion(client: KubeClient, draft: Draft, sequence: number, options: PublishOptions) {
  const { fn, pkg, digest } = draft;
  const { description, clock = systemClock, signal } = options;
  const { name: functionName, namespace, uid, generation = 1 } = fn.metadata;
  const name = `${functionName}-v${sequence}`;
  if (!isDnsLabel(name)) {
    const hint = 'Deploy the function under a shorter name.';
    throw new PlatformError('NAME_TOO_LONG', `"${name}" is over the 63 characters of a version's name.`, { hint });
  }
  const { versioning: _, ...snapshot } = structuredClone(fn.spec);
  const envName = snapshot.environment.name;
  const env = envName ? await client.get(environments, { namespace, name: envName }, { signal }) : undefined;
  if (pkg) {
    const copy = await storeCopy(client, copyOf(pkg, fn, sequence), fn, signal);
    snapshot.package.packageref = { namespace, name: copy };
  }
  const version: FunctionVersion = {
    metadata: {
      name,
      namespace,
      labels: { [RELEASE_LABELS.functionName]: functionName, [RELEASE_LABELS.functionUid]: uid },
      annotations: {
        ...(description && { [RELEASE_ANNOTATIONS.description]: description }),
        ...(pkg && { [RELEASE_ANNOTATIONS.sourcePackage]: pkg.metadata.name }),
      },
      ownerReferences: ownedBy(functions, fn.metadata),
    },
    spec: {
      functionName,
      functionUID: uid,
      functionGeneration: generation,
      sequence,
      snapshot,
      packageDigest: digest,
      envObservedGeneration: env?.metadata.generation,
      envRuntimeImage: env?.spec.runtime.image,
      publishedAt: new Date(clock.now()).toISOString(),
    },
  };
  return client.create(functionVersions, version, { signal });
}

async function publishOnce(client: KubeClient, namespace: string, name: string, options: PublishOptions) {
  const { signal } = options;
  // The versions first: then whoever wins a number has read the function later than all who hold a lower one.
  const all = await client.list(functionVersions, { namespace, signal });
  const draft = await readDraft(client, namespace, name, signal);
  const newest = versionsAmong(all, draft.fn).at(-1);
  if (newest && (await isSame(client, draft, newest, options))) return { ...draft, version: newest, isNew: false };
  // Those of a deleted function of this name hold their numbers until they are collected.
  const highest = all.reduce(
    (most, { spec }) => (spec.functionName === name ? Math.max(most, spec.sequence) : most),
    0,
  );
  return { ...draft, version: await createVersion(client, draft, highest + 1, options), isNew: true };
}

/** Makes the function's present code and settings its newest version. It may be repeated, raced or cut short. */
export async function publish(
  client: KubeClient,
  { namespace, name }: { namespace: string; name: string },
  options: PublishOptions = {},
): Promise<Publication> {
  const { signal } = options;
  for (let attempt = 1; ; attempt++) {
    try {
      const { fn, version, isNew } = await publishOnce(client, namespace, name, options);
      await tidyCopies(client, fn, await listVersions(client, fn, signal), signal);
      return { version, isNew };
    } catch (error) {
      if (errorCode(error) !== 'ALREADY_EXISTS' || attempt === MAX_ATTEMPTS) throw error;
    }
  }
}
