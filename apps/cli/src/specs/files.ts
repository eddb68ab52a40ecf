import { existsSync } from 'node:fs';
import { readdir, realpath, stat } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { PlatformError } from '@isomer/service/errors';
import { cannotRead, readUserFile } from '../input/files.ts';
import { parseIgnoreRules } from '../input/ignore-rules.ts';
import { decodeText, readTextFile } from '../input/text.ts';

const DEFAULT_SPEC_DIRECTORY = 'specs';
const DEFAULT_IGNORE_FILE = '.specignore';
const MAX_ENTRIES = 20_000;
const MAX_SPEC_FILE_BYTES = 4 * 2 ** 20;

/** What editors and macOS leave beside a file: `.#a.yaml`, `._a.yaml`. */
const STRAY_FILE = /^\.[#_]/;

export interface SpecLocation {
  specdir?: string | undefined;
  specignore?: string | undefined;
}

export const directoryOf = ({ specdir }: SpecLocation) => specdir || DEFAULT_SPEC_DIRECTORY;

export async function readSpecFile(file: string): Promise<string> {
  return decodeText(await readUserFile(file, MAX_SPEC_FILE_BYTES), file);
}

async function ignoreRulesOf(directory: string, name = DEFAULT_IGNORE_FILE) {
  const file = resolve(directory, name);
  return parseIgnoreRules(name === DEFAULT_IGNORE_FILE && !existsSync(file) ? '' : await readTextFile(file));
}

/** Every YAML file below the spec directory that is not ignored, in a fixed order. */
export async function listSpecFiles(location: SpecLocation): Promise<string[]> {
  const directory = directoryOf(location);
  if (!existsSync(directory)) {
    throw new PlatformError('NO_SPECS', `There is no spec directory ${directory}.`, {
      hint: 'Make one with `isomer spec init`, or name yours with --specdir.',
    });
  }
  const allowed = await ignoreRulesOf(directory, location.specignore);
  const files: string[] = [];
  // Links may lead in a circle, or to one file twice, as in a mounted ConfigMap.
  const seen = new Set<string>();
  let entries = 0;
  async function visit(prefix: string): Promise<void> {
    const folder = join(directory, prefix);
    const names = await readdir(folder).catch((cause: unknown) => {
      throw cannotRead(folder, cause);
    });
    for (const name of names.filter((candidate) => !STRAY_FILE.test(candidate)).sort()) {
      if (++entries > MAX_ENTRIES) {
        throw new PlatformError('TOO_LARGE', `${directory} holds more than ${MAX_ENTRIES} files and folders.`, {
          hint: `Check --specdir, or name those that are no specs in ${DEFAULT_IGNORE_FILE}.`,
        });
      }
      const path = join(folder, name);
      const isFolder = (await stat(path).catch(() => undefined))?.isDirectory() ?? false;
      if (!(isFolder || /\.ya?ml$/i.test(name)) || !allowed(prefix + name, isFolder)) continue;
      const real = await realpath(path).catch(() => path);
      if (seen.has(real)) continue;
      seen.add(real);
      if (isFolder) await visit(`${prefix}${name}/`);
      else files.push(path);
    }
  }
  await visit('');
  return files;
}
