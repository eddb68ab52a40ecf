import {
  configMaps,
  environments,
  type FissionFunction,
  type FunctionVersion,
  functions,
  functionVersions,
  objectKey,
  type Package,
  packages,
  RELEASE_LABELS,
  secrets,
} from '@isomer/api';
import { referencesOf } from '@isomer/platform-client/function-facts';
import { type Input, wasRead } from '@isomer/protocol/observed-inputs';
import { PlatformError } from '@isomer/service/errors';
import { unlessForbidden } from '../target/refusals.ts';
import type { Target } from '../target/target.ts';
import { find, listAll, nameList } from './store.ts';

type Reference = Pick<Input, 'kind' | 'name'>;
type Scope = { namespace?: string | undefined };

function uses(fn: FissionFunction, kind: Input['kind'], name: string): boolean {
  // A Secret may reach a function through its Environment, and then only the status shows it.
  if (kind === 'Secret' && wasRead(fn, { kind, name })) return true;
  return referencesOf(fn).some((reference) => reference.kind === kind && reference.name === name);
}

export async function usersOf(target: Target, kind: Input['kind'], name: string) {
  return (await listAll(target, functions)).filter((fn) => uses(fn, kind, name));
}

/** A role that cannot see versions can still deploy and clean up. */
async function visibleVersions(client: Target['client'], scope: Scope): Promise<FunctionVersion[]> {
  return (await client.list(functionVersions, scope).catch(unlessForbidden)) ?? [];
}

export async function versionsUsing(target: Target, kind: Input['kind'], name: string): Promise<FunctionVersion[]> {
  return (await visibleVersions(target.client, { namespace: target.namespace })).filter(({ spec }) =>
    referencesOf({ spec: spec.snapshot }).some((reference) => reference.kind === kind && reference.name === name),
  );
}

async function versionOf(target: Target, { kind, name }: Reference): Promise<string | number | undefined> {
  switch (kind) {
    case 'Package':
      return (await find(target, packages, name))?.metadata.generation;
    case 'Environment':
      return (await find(target, environments, name))?.metadata.generation;
    case 'Secret':
      return (await find(target, secrets, name))?.metadata.resourceVersion;
    case 'ConfigMap':
      return (await find(target, configMaps, name))?.metadata.resourceVersion;
  }
}

/** The present versions of those references that exist and that the user may read. */
export async function currentInputs(target: Target, fn: FissionFunction): Promise<Input[]> {
  const inputs = referencesOf(fn).map(async (reference) => {
    const version = await versionOf(target, reference).catch(unlessForbidden);
    return version === undefined ? [] : [{ ...reference, version: String(version) }];
  });
  return (await Promise.all(inputs)).flat();
}

/** No condition speaks of destinations, since the function runs without them. */
export async function warnOfMissingDestinations(target: Target, { spec }: FissionFunction): Promise<void> {
  const { onSuccess, onFailure } = spec.invocation ?? {};
  for (const name of new Set([onSuccess?.function?.name, onFailure?.function?.name])) {
    if (!name || (await find(target, functions, name))) continue;
    target.terminal.warn(`There is no function "${name}" to take the outcomes of asynchronous calls. Create it.`);
  }
}

export function refuseIfUsed(kind: Input['kind'], name: string, users: FissionFunction[], verb: string): void {
  if (users.length === 0) return;
  throw new PlatformError('IN_USE', `${kind} "${name}" is used by these functions: ${nameList(users)}.`, {
    hint: `Pass --force to ${verb} it anyway.`,
  });
}

/** Versions too: one that Fission published, or that was written by hand, may name any Package. */
export async function packageUsers(client: Target['client'], scope: Scope): Promise<FissionFunction[]> {
  const [all, versions] = await Promise.all([client.list(functions, scope), visibleVersions(client, scope)]);
  return [...all, ...versions.map(({ metadata, spec }) => ({ metadata, spec: spec.snapshot }))];
}

export function orphansAmong<T extends Package>(candidates: readonly T[], all: readonly FissionFunction[]): T[] {
  const used = new Set(all.map(({ metadata, spec }) => `${metadata.namespace}/${spec.package.packageref?.name}`));
  // A version's copy is written before that version, and goes with it.
  return candidates.filter((pkg) => !used.has(objectKey(pkg)) && !pkg.metadata.labels?.[RELEASE_LABELS.copyOf]);
}
