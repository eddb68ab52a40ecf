import {
  type FissionFunction,
  functionAliases,
  functions,
  functionVersions,
  isVersionOf,
  type Stored,
} from '@isomer/api';
import type { Platform } from '@isomer/platform-client';
import { aliasTarget } from '@isomer/releases';
import { mustFind } from '../find.ts';
import { refuse } from '../http/failures.ts';

export async function mustFindVersion(platform: Platform, fn: Stored<FissionFunction>, name: string) {
  const version = await platform.client.get(functionVersions, { namespace: platform.namespace, name });
  if (version && isVersionOf(version, fn)) return version;
  throw refuse('NOT_FOUND', `Function "${fn.metadata.name}" has no version "${name}".`);
}

/** The function, with the spec of the version that `release` is, or that it stands for as an alias. */
export async function functionAt(
  platform: Platform,
  name: string,
  release: string | undefined,
): Promise<Stored<FissionFunction>> {
  const fn = await mustFind(platform, functions, name);
  if (!release) return fn;
  const alias = await platform.client.get(functionAliases, { namespace: platform.namespace, name: release });
  const target = alias?.spec.functionName === name ? aliasTarget(alias) : undefined;
  return { ...fn, spec: (await mustFindVersion(platform, fn, target ?? release)).spec.snapshot };
}
