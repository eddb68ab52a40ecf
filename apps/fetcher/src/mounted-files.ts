import { dirname, join } from 'node:path';
import type { ClaimSecrets } from '@isomer/protocol/fetcher';
import { fs } from './builtins.ts';
import type { Folders } from './settings.ts';

/** The runtime may run as any user, and only this pod has the volume. */
const READABLE = 0o444;

/** Each file appears whole: in a shared pod, another function may be reading the one that it replaces. */
export function writeMountedFiles(files: ClaimSecrets['files'], folders: Folders): void {
  for (const { root, path, base64 } of files) {
    const file = join(folders[root], path);
    // No key of a Secret or ConfigMap may start with two dots.
    const partial = join(dirname(file), '..partial');
    fs.mkdirSync(dirname(file), { recursive: true });
    fs.rmSync(partial, { force: true });
    fs.writeFileSync(partial, base64, { encoding: 'base64', mode: READABLE, flag: 'wx' });
    fs.renameSync(partial, file);
  }
}
