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
}

const isScriptOf = (runtime: Runtime, file: string) => runtime.extensions.includes(extname(file).toLowerCase());

function unsupported(path: string, files: readonly string[]): PlatformError {
  const has = (pattern: RegExp) => files.some((file) => pattern.test(file));
  const extensions = runtimes.flatMap((runtime) => runtime.extensions).join(' ');
  const manifests = runtimes.map((runtime) => runtime.manifest).join(' or ');
  const reason = has(/\.py$|^requirements\.txt$/i)
    ? 'Isomer does not run Python yet'
    : 'its language is not one that Isomer runs';
  let hint = `Give a script (${extensions}), or a folder that holds one or a ${manifests}.`;
  if (has(/\.zip$/i)) hint = 'Deploy the unzipped folder, or use `isomer fn create --deploy`.';
  else if (has(/\.ya?ml$/i)) hint += ' Manifests go to `kubectl apply -f`.';
  return new PlatformError('UNSUPPORTED_SOURCE', `Cannot deploy ${path}: ${reason}.`, { hint });
}

export async function inspectSource(path: string): Promise<Source> {
  const isFolder = (await statOf(path)).isDirectory();
  const files = isFolder
    ? await readdir(path).catch((cause: unknown) => Promise.reject(cannotRead(path, cause)))
    : [basename(path)];
  if (files.length === 0)
    throw new PlatformError('EMPTY_FOLDER', `${path} is empty.`, { hint: 'Add your code to it.' });
  const runtime =
    runtimes.find(({ manifest }) => isFolder && existsSync(join(path, manifest))) ??
    runtimes.find((candidate) => files.some((file) => isScriptOf(candidate, file)));
  if (!runtime) throw unsupported(path, files);
  return { path, isFolder, runtime };
}

export function nameFor({ path, isFolder }: Pick<Source, 'path' | 'isFolder'>): string {
  const name = toLabel(basename(resolve(path), isFolder ? '' : extname(path)));
  if (name) return name;
  throw new PlatformError('USAGE', `No function name can be made from ${path}.`, { hint: 'Give one with --name.' });
}

/** Copies the code to `scratch`, so that a save during the deploy cannot part the bytes from their checksum. */
export async function snapshot({ path, isFolder }: Source, scratch: string, envFile?: string): Promise<LocalCode> {
  // The env file holds secrets whatever it is called.
  if (isFolder) return packFolder(path, scratch, envFile && relative(path, envFile));
  await copyFile(path, scratch).catch((cause: unknown) => Promise.reject(cannotRead(path, cause)));
  return describeFile(scratch, path);
}
