import { normalize, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { fs, nodeModule } from './builtins.ts';
import type { Mounts } from './settings.ts';

/** The functions of `node:fs` that read the path in their first argument. Streams go through `open`. */
const READERS = [
  ...['access', 'exists', 'lstat', 'stat', 'statfs', 'readlink', 'realpath'],
  ...['open', 'openAsBlob', 'readFile', 'copyFile', 'cp'],
  ...['opendir', 'readdir', 'watch', 'watchFile', 'unwatchFile'],
];

/** Makes `node:fs` find `/secrets` and `/configs`, which functions hard-code, in the folders that stand in for them. */
export function redirectMounts(mounts: Mounts): void {
  if (mounts.length === 0) return;
  const absolute = mounts.map(({ path, directory }) => ({ path, directory: resolve(directory) }));
  for (const name of READERS) {
    redirect(fs, name, absolute);
    redirect(fs, `${name}Sync`, absolute);
    redirect(fs.promises, name, absolute);
  }
  redirect(fs.realpath, 'native', absolute);
  redirect(fs.realpathSync, 'native', absolute);
  nodeModule.syncBuiltinESMExports();
}

/** Where a path under a mount really is; nothing for any other path. */
export function mountedPath(path: string, mounts: Mounts): string | undefined {
  if (!path.startsWith('/') || !mounts.some((mount) => path.includes(mount.path))) return undefined;
  const clean = normalize(path);
  // Some functions of `node:fs` call others, with a path that has been redirected already.
  if (mounts.some(({ directory }) => isWithin(clean, directory))) return undefined;
  const mount = mounts.find((candidate) => isWithin(clean, candidate.path));
  return mount && mount.directory + clean.slice(mount.path.length);
}

function isWithin(path: string, directory: string): boolean {
  return path === directory || path.startsWith(`${directory}/`);
}

function redirect(owner: object, name: string, mounts: Mounts): void {
  const original: unknown = Reflect.get(owner, name);
  if (typeof original !== 'function') return;
  // A proxy keeps the function's own properties, such as its promisified form.
  const redirected = new Proxy(original, {
    apply(target, self, args: unknown[]) {
      const real = mountedPath(pathText(args[0]), mounts);
      return Reflect.apply(target, self, real === undefined ? args : args.with(0, real));
    },
  });
  Reflect.set(owner, name, redirected);
}

function pathText(path: unknown): string {
  if (typeof path === 'string') return path;
  if (Buffer.isBuffer(path)) return path.toString();
  return path instanceof URL && path.href.startsWith('file:///') ? fileURLToPath(path) : '';
}
