import { readFile } from 'node:fs/promises';
import { basename, extname } from 'node:path';
import {
  ANNOTATIONS,
  type Archive,
  INLINE_REFUSED_LABEL,
  MAX_LITERAL_BYTES,
  namespaces,
  type Package,
} from '@isomer/api';
import { isZip, packDirectory, sha256File } from '@isomer/archive';
import { storageOf } from '@isomer/platform-client/services';
import { PlatformError } from '@isomer/service/errors';
import { cannotRead, statOf } from '../input/files.ts';
import { IGNORE_FILE, readIgnoreRules } from '../input/ignore-rules.ts';
import type { Target } from '../target/target.ts';

/** Code on this machine, as one file: a script, or a zip. */
export interface LocalCode {
  file: string;
  size: number;
  sha256: string;
  /** For a script: its name, which tells the runtime its language. */
  filename: string | undefined;
}

/** Node knows `.js` but not `.JS`. */
export function scriptName(path: string): string {
  const extension = extname(path);
  return basename(path, extension) + extension.toLowerCase();
}

export async function describeFile(file: string, shownAs = file): Promise<LocalCode> {
  const { size } = await statOf(file);
  if (size === 0)
    throw new PlatformError('EMPTY_FILE', `${shownAs} is empty.`, { hint: 'Save your code in it first.' });
  try {
    return {
      file,
      size,
      sha256: await sha256File(file),
      filename: (await isZip(file)) ? undefined : scriptName(shownAs),
    };
  } catch (cause) {
    throw cannotRead(shownAs, cause);
  }
}

/** Zips a folder into `scratch`. `isLeftOut` is asked about paths inside it. */
export async function packFolder(
  directory: string,
  scratch: string,
  isLeftOut?: (path: string) => boolean,
): Promise<LocalCode> {
  const allowed = await readIgnoreRules(directory);
  let files = 0;
  const include = (path: string, isDirectory: boolean) => {
    const included = path !== IGNORE_FILE && allowed(path, isDirectory) && !isLeftOut?.(path);
    if (included && !isDirectory) files++;
    return included;
  };
  await packDirectory(directory, { include }, scratch);
  if (files > 0) return describeFile(scratch);
  throw new PlatformError('EMPTY_FOLDER', `${directory} has no files to deploy.`, {
    hint: `Add your code, or check ${IGNORE_FILE}.`,
  });
}

export function urlArchive(url: string, sha256: string | undefined): Archive {
  return { type: 'url', url, ...(sha256 && { checksum: { type: 'sha256', sum: sha256 } }) };
}

/** Standalone has no admission policy to refuse inline code past a tenant's limits. An upload is held to its quota. */
async function mayGoInline(
  { size }: LocalCode,
  target: Target | undefined,
  current?: Archive | null,
): Promise<boolean> {
  if (size >= MAX_LITERAL_BYTES) return false;
  if (target?.kind !== 'standalone' || size <= Buffer.byteLength(current?.literal ?? '', 'base64')) return true;
  const namespace = await target.client.get(namespaces, { name: target.namespace });
  return !namespace?.metadata.labels?.[INLINE_REFUSED_LABEL];
}

/** Small code goes inline. Large code is uploaded, unless `current` holds it already. Without a target nothing is. */
export async function archiveOf(
  code: LocalCode,
  target: Target | undefined,
  current?: Archive | null,
): Promise<Archive> {
  if (await mayGoInline(code, target, current))
    return { type: 'literal', literal: await readFile(code.file, 'base64') };
  if (current?.url && current.checksum?.sum === code.sha256) return current;
  if (!target) {
    throw new PlatformError('TOO_LARGE', 'Code of 256 KiB or more has to be uploaded, which --dry does not do.', {
      hint: 'Leave out --dry, or give a URL and its checksum.',
    });
  }
  target.terminal.progress(`Uploading ${(code.size / 2 ** 20).toFixed(1)} MiB.`);
  const { url, sha256 } = await (await storageOf(target)).upload(code.file, target.namespace);
  return urlArchive(url, sha256);
}

export function setFilename({ metadata }: Package, filename: string | undefined): void {
  if (filename) metadata.annotations = { ...metadata.annotations, [ANNOTATIONS.filename]: filename };
  else delete metadata.annotations?.[ANNOTATIONS.filename];
}
