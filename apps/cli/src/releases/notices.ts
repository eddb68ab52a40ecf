// What a user would otherwise learn only from a call that goes wrong.
import { type FunctionReference, functionAliases, functionVersions } from '@isomer/api';
import { releaseOf } from '@isomer/protocol/versions';
import { readUses } from '@isomer/releases';
import { PlatformError } from '@isomer/service/errors';
import { routesTo } from '../resources/routes.ts';
import { find, listAll, nameList } from '../resources/store.ts';
import type { Target } from '../target/target.ts';
import { describeCallee } from './pins.ts';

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

/** A function may have moved to another environment while an alias still stands for a version in this one. */
export async function refuseIfVersionsRunIn(target: Target, environment: string): Promise<void> {
  const all = await listAll(target, functionVersions);
  const inIt = all.filter(({ spec }) => spec.snapshot.environment.name === environment);
  if (inIt.length === 0) return;
  const uses = await readUses(target.client, target.namespace);
  const used = inIt.filter(({ metadata }) => uses.get(metadata.name).size > 0);
  if (used.length === 0) return;
  throw new PlatformError('IN_USE', `Environment "${environment}" is used by these versions: ${nameList(used)}.`, {
    hint: 'Pass --force to delete it anyway.',
  });
}
