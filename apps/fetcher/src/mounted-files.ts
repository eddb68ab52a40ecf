import { dirname, join } from 'node:path';
import type { ClaimSecrets } from '@isomer/protocol/fetcher';
import { fs } from './builtins.ts';
import type { Folders } from './settings.ts';

/** The runtime may run as any user, and only this pod has the volume. */
const READABLE = 0o444;

export function writeMountedFiles(files: ClaimSecrets['files'], folders: Folders): void {
  for (const { root, path, base64 } of files) writeWhole(join(folders[root], path), base64, 'base64');
}

/** The file appears whole: in a shared pod, another function may be reading the one that it replaces. */
export function writeWhole(file: string, content: string, encoding: BufferEncoding): void {
  // No key of a Secret or ConfigMap may start with two dots.
  const partial = join(dirname(file), '..partial');
  fs.mkdirSync(dirname(file), { recursive: true });
  fs.rmSync(partial, { force: true });
  fs.writeFileSync(partial, content, { encoding, mode: READABLE, flag: 'wx' });
  fs.renameSync(partial, file);
}
