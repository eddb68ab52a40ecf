// Finding the version or alias that a user means.
import {
  type FissionFunction,
  type FunctionAlias,
  type FunctionVersion,
  functionAliases,
  functions,
  functionVersions,
  isDnsLabel,
  isVersionOf,
  type Stored,
} from '@isomer/api';
import { versionsOf } from '@isomer/protocol/versions';
import { aliasTarget, listVersions } from '@isomer/releases';
import { PlatformError } from '@isomer/service/errors';
import { text, type Values } from '../framework/flags.ts';
import { atMostOneOf, usageError } from '../resources/shared-flags.ts';
import { find, listAll, mustFind, nameList } from '../resources/store.ts';
import type { Target } from '../target/target.ts';
import { versionName } from './pins.ts';

export async function mustFindVersion(target: Target, fn: Stored<FissionFunction>, given: string) {
  const { name: functionName } = fn.metadata;
  const name = versionName(functionName, given);
  const found = isDnsLabel(name) ? await find(target, functionVersions, name) : undefined;
  if (found && isVersionOf(found, fn)) return found;
  const newestFirst = (await listVersions(target.client, fn)).reverse();
  const hint =
    newestFirst.length > 0
      ? `It has: ${nameList(newestFirst)}.`
      : `Publish one with \`isomer fn publish ${functionName}\`.`;
  throw new PlatformError('NOT_FOUND', `Function "${functionName}" has no version "${name}".`, { hint });
}

export function refuseForeignAlias({ metadata, spec }: FunctionAlias, functionName: string): void {
  if (spec.functionName === functionName) return;
  const problem = `Alias "${metadata.name}" belongs to function "${spec.functionName}", not "${functionName}".`;
  const hint = `An alias's name is unique in its namespace. Use another, such as "${functionName}-${metadata.name}".`;
  throw usageError(problem, hint);
}

export async function aliasesOf(target: Target, functionName: string) {
  return (await listAll(target, functionAliases)).filter(({ spec }) => spec.functionName === functionName);
}

export const releaseFlags = {
  alias: text('name', 'the version that this alias stands for, in place of the newest code'),
  version: text('version', 'this version, such as hello-v3 or 3, in place of the newest code'),
};

export interface Selection {
  /** With the version's spec, if one was chosen. */
  fn: Stored<FissionFunction>;
  /** The chosen version, or an alias's primary one. */
  version?: Stored<FunctionVersion>;
  /** The names of all the versions that get its calls. */
  serving?: string[];
  /** What follows the colon in the function's URL. */
  release?: string;
}

export async function select(
  target: Target,
  flags: Values<typeof releaseFlags> & { name: string },
): Promise<Selection> {
  atMostOneOf(flags, 'alias', 'version');
  const fn = await mustFind(target, functions, flags.name);
  if (flags.alias === '' || flags.version === '') throw usageError('--alias or --version is empty.', 'Leave it out.');
  const alias = flags.alias ? await mustFind(target, functionAliases, flags.alias) : undefined;
  if (alias) refuseForeignAlias(alias, flags.name);
  const given = alias ? aliasTarget(alias) : flags.version;
  if (alias && !given) {
    const hint = `See \`isomer alias get ${flags.alias}\`.`;
    throw new PlatformError('NOT_READY', `Alias "${flags.alias}" stands for no version yet.`, { hint });
  }
  if (!given) return { fn };
  const version = await mustFindVersion(target, fn, given);
  const { name } = version.metadata;
  const serving = alias ? versionsOf(alias) : [name];
  return { fn: { ...fn, spec: version.spec.snapshot }, version, serving, release: flags.alias ?? name };
}
