import { isDeepStrictEqual } from 'node:util';
import {
  type FissionFunction,
  type FunctionAlias,
  type FunctionVersion,
  functionAliases,
  functions,
  ownedBy,
  RELEASE_LABELS,
  type Stored,
} from '@isomer/api';
import { type ConditionUpdate, writeConditions } from '@isomer/controller';
import { removeCondition, setCondition } from '@isomer/k8s-conditions';
import { keyBeside } from '../catalog.ts';
import type { Context } from '../context.ts';

const MAX_HISTORY = 10;
const ENV_DRIFT = 'EnvDrift';

interface Resolution {
  version: FunctionVersion | undefined;
  condition: ConditionUpdate;
}

/** `versions` are the function's own, oldest first. */
function resolve({ spec }: FunctionAlias, versions: readonly FunctionVersion[]): Resolution {
  const named = (name: string | undefined) => versions.find(({ metadata }) => metadata.name === name);
  const version = spec.version
    ? named(spec.version)
    : versions.findLast((each) => each.spec.packageDigest === spec.packageDigest);
  const missing = [spec.version, spec.secondaryVersion].find((name) => name && !named(name));
  const failed = (reason: string, what: string): Resolution => {
    const message = `Function "${spec.functionName}" has no version ${what}. See \`isomer fn versions ${spec.functionName}\`.`;
    return { version, condition: { type: 'Resolved', status: 'False', reason, message } };
  };
  if (missing) return failed('VersionNotFound', `"${missing}"`);
  if (!version) return failed('DigestUnmatched', `with the digest ${spec.packageDigest}`);
  const message = `The alias stands for ${version.metadata.name}.`;
  return { version, condition: { type: 'Resolved', status: 'True', reason: 'Resolved', message } };
}

function driftOf({ catalog }: Context, version: FunctionVersion | undefined): ConditionUpdate | undefined {
  if (!version?.spec.envObservedGeneration) return undefined;
  const { name } = version.spec.snapshot.environment;
  const generation = catalog.environments.get(keyBeside(version, name))?.metadata.generation;
  if (!generation) return undefined;
  const since = `since ${version.metadata.name} was published.`;
  return generation === version.spec.envObservedGeneration
    ? { type: ENV_DRIFT, status: 'False', reason: 'EnvCurrent', message: `Environment "${name}" is unchanged ${since}` }
    : {
        type: ENV_DRIFT,
        status: 'True',
        reason: 'EnvGenerationDrift',
        message: `Environment "${name}" changed ${since}`,
      };
}

/** The status fields that change when the alias comes to stand for `next`. */
function moveTo(next: string, { status }: FunctionAlias, versions: readonly FunctionVersion[], now: number) {
  const left = status?.resolvedVersion;
  if (!left || left === next) return { resolvedVersion: next };
  const packageDigest = versions.find(({ metadata }) => metadata.name === left)?.spec.packageDigest;
  const entry = { version: left, packageDigest, switchedAt: new Date(now).toISOString() };
  return { resolvedVersion: next, history: [...(status.history ?? []), entry].slice(-MAX_HISTORY) };
}

/** As in Fission, an alias is labelled with its function and goes with it. */
async function claim({ client }: Context, alias: Stored<FunctionAlias>, fn: Stored<FissionFunction>) {
  const { labels, ownerReferences: owners = [], resourceVersion } = alias.metadata;
  const ownerReferences = owners.some(({ uid }) => uid === fn.metadata.uid)
    ? owners
    : [...owners.filter(({ kind }) => kind !== functions.kind), ...ownedBy(functions, fn.metadata)];
  const label = { [RELEASE_LABELS.functionName]: fn.metadata.name };
  if (ownerReferences === owners && isDeepStrictEqual(labels, { ...labels, ...label })) return alias;
  return client.patch(functionAliases, alias.metadata, {
    metadata: { resourceVersion, labels: label, ownerReferences },
  });
}

export async function reconcileAlias(context: Context, key: string, signal: AbortSignal): Promise<void> {
  const { client, catalog, clock } = context;
  const found = catalog.aliases.get(key);
  if (!found || found.metadata.deletionTimestamp) return;
  const fn = catalog.functions.get(keyBeside(found, found.spec.functionName));
  const alias = fn && !fn.metadata.deletionTimestamp ? await claim(context, found, fn) : found;
  const versions = fn ? catalog.versionsOf(fn) : [];
  const { version, condition } = resolve(alias, versions);
  const drift = driftOf(context, version);
  const kept = drift ? alias.status?.conditions : removeCondition(alias.status?.conditions, ENV_DRIFT);
  const conditions = [condition, ...(drift ? [drift] : [])].reduce(
    (list, update) => setCondition(list, { ...update, observedGeneration: alias.metadata.generation }),
    kept ?? [],
  );
  const moved = version && moveTo(version.metadata.name, alias, versions, clock.now());
  signal.throwIfAborted();
  await writeConditions(client, functionAliases, alias, [], { ...moved, conditions });
}
