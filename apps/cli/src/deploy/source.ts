import { existsSync } from 'node:fs';
import { copyFile, readdir } from 'node:fs/promises';
import { basename, extname, join, relative, resolve } from 'node:path';
import { PlatformError } from '@isomer/service/errors';
import { cannotRead, statOf } from '../input/files.ts';
import { describeFile, type LocalCode, packFolder } from '../resources/archives.ts';
import { toLabel } from '../resources/names.ts';
import { type Runtime, runtimes } from './runtimes.ts';

/** What the user asked to deploy. */
export interface Source {
  path: string;
  isFolder: boolean;
  runtime: Runtime;
  /** The platform installs its dependencies. */
  needsBuild: boolean;
}

const isScriptOf = (runtime: Runtime, file: string) => runtime.extensions.includes(extname(file).toLowerCase());

function unsupported(path: string, files: readonly string[]): PlatformError {
  const has = (pattern: RegExp) => files.some((file) => pattern.test(file));
  const extensions = runtimes.flatMap((runtime) => runtime.extensions).join(' ');
  const manifests = runtimes.map((runtime) => runtime.manifest).join(' or ');
  let hint = `Give a script (${extensions}), or a folder that holds one or a ${manifests}.`;
  if (has(/\.zip$/i)) hint = 'Deploy the unzipped folder, or use `isomer fn create --deploy`.';
  else if (has(/\.ya?ml$/i)) hint += ' Manifests go to `kubectl apply -f`.';
  return new PlatformError('UNSUPPORTED_SOURCE', `Cannot deploy ${path}: its language is not one that Isomer runs.`, {
    hint,
  });
}

/** `build` is the user's word on whether to build it. */
export async function inspectSource(path: string, build?: boolean): Promise<Source> {
  const isFolder = (await statOf(path)).isDirectory();
  const files = isFolder
    ? await readdir(path).catch((cause: unknown) => Promise.reject(cannotRead(path, cause)))
    : [basename(path)];
  if (files.length === 0)
    throw new PlatformError('EMPTY_FOLDER', `${path} is empty.`, { hint: 'Add your code to it.' });
  const declared = runtimes.filter(({ manifest }) => isFolder && existsSync(join(path, manifest)));
  const hasScript = (candidate: Runtime) => files.some((file) => isScriptOf(candidate, file));
  const runtime = declared.find(hasScript) ?? declared[0] ?? runtimes.find(hasScript);
  if (!runtime) throw unsupported(path, files);
  if (build && !isFolder) {
    const hint = `Deploy the folder that holds it and its ${runtime.manifest}.`;
    throw new PlatformError('USAGE', `${path} is a single file, which has nothing to build.`, { hint });
  }
  return { path, isFolder, runtime, needsBuild: build ?? (isFolder && (await runtime.needsBuild(path))) };
}

export function nameFor({ path, isFolder }: Pick<Source, 'path' | 'isFolder'>): string {
  const name = toLabel(basename(resolve(path), isFolder ? '' : extname(path)));
  if (name) return name;
  throw new PlatformError('USAGE', `No function name can be made from ${path}.`, { hint: 'Give one with --name.' });
}

/** Copies the code to `scratch`, so that a save during the deploy cannot part the bytes from their checksum. */
export async function snapshot(source: Source, scratch: string, envFile?: string): Promise<LocalCode> {
  const { path, isFolder, runtime, needsBuild } = source;
  // The env file holds secrets whatever it is called.
  const secret = envFile && relative(path, envFile);
  if (isFolder)
    return packFolder(path, scratch, (inner) => inner === secret || runtime.isLitter(path, inner, needsBuild));
  await copyFile(path, scratch).catch((cause: unknown) => Promise.reject(cannotRead(path, cause)));
  return describeFile(scratch, path);
}
