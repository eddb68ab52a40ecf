// What a user would otherwise learn only from a call that goes wrong.
import { type FunctionReference, type FunctionVersion, functionAliases, functionVersions } from '@isomer/api';
import { describeCallee } from '@isomer/platform-client/function-facts';
import { releaseOf } from '@isomer/protocol/versions';
import { readUses } from '@isomer/releases';
import { PlatformError } from '@isomer/service/errors';
import { versionsUsing } from '../resources/references.ts';
import { routesTo } from '../resources/routes.ts';
import { find, nameList } from '../resources/store.ts';
import type { Target } from '../target/target.ts';

/** Objects may be created in any order, so this is no failure. */
export async function warnOfMissingRelease(target: Target, reference: FunctionReference | undefined): Promise<void> {
  const release = reference && releaseOf(reference);
  if (!release) return;
  const found = await (reference.alias
    ? find(target, functionAliases, release)
    : find(target, functionVersions, release));
  if (found?.spec.functionName === reference.name) return;
  const what = reference.alias ? 'alias' : 'version';
  target.terminal.warn(`Function "${reference.name}" has no ${what} "${release}". Create it, or correct the name.`);
}

export async function mentionPinnedRoutes(target: Target, functionName: string): Promise<void> {
  for (const { metadata, spec } of await routesTo(target, functionName)) {
    if (!releaseOf(spec.functionref)) continue;
    const callee = describeCallee(spec.functionref);
    target.terminal.progress(
      `Route "${metadata.name}" calls ${callee}, so it does not follow each change of the code.`,
    );
  }
}

/** A function may have ceased to use something while an alias still stands for a version that does. */
export async function liveVersionsUsing(target: Target, kind: 'Environment' | 'Secret', name: string) {
  const versions = await versionsUsing(target, kind, name);
  if (versions.length === 0) return [];
  const uses = await readUses(target.client, target.namespace);
  return versions.filter(({ metadata }) => uses.get(metadata.name).size > 0);
}

function refuseDeletion(what: string, versions: FunctionVersion[]): void {
  if (versions.length === 0) return;
  throw new PlatformError('IN_USE', `${what} is used by these versions: ${nameList(versions)}.`, {
    hint: 'Pass --force to delete it anyway.',
  });
}

export async function refuseIfVersionsRunIn(target: Target, environment: string): Promise<void> {
  refuseDeletion(`Environment "${environment}"`, await liveVersionsUsing(target, 'Environment', environment));
}

/** Whether or not anything calls them: a version's code cannot be made again. */
export async function refuseIfVersionsNeed(target: Target, pkg: string): Promise<void> {
  refuseDeletion(`Package "${pkg}"`, await versionsUsing(target, 'Package', pkg));
}
