import { dirname, join, resolve } from 'node:path';
import { fs } from '../builtins.ts';
import { tarReader } from './preinstalled.ts';

/** As for a zip. */
const MAX_ENTRIES = 200_000;
const MAX_BYTES = 2 * 1024 ** 3;

export function isGzip(file: string): boolean {
  const start = Buffer.alloc(2);
  const descriptor = fs.openSync(file, 'r');
  fs.readSync(descriptor, start);
  fs.closeSync(descriptor);
  return start.toString('hex') === '1f8b';
}

/** Unpacks a tar.gz into a new temporary folder, and returns that. */
export async function untar(file: string): Promise<string> {
  const root = fs.realpathSync(fs.mkdtempSync(join(process.getBuiltinModule('node:os').tmpdir(), 'action-')));
  try {
    await extract(file, root);
    return root;
  } catch (error) {
    fs.rmSync(root, { recursive: true, force: true });
    throw new Error(`The action's tar.gz cannot be unpacked: ${error instanceof Error ? error.message : error}`);
  }
}

async function extract(file: string, root: string): Promise<void> {
  const inside = (path: string) => {
    if (path === root || path.startsWith(`${root}/`)) return path;
    throw new Error('an entry or a link leads out of the archive.');
  };
  const entries = tarReader();
  const gunzip = process.getBuiltinModule('node:zlib').createGunzip();
  const fail = (error: Error) => entries.destroy(error);
  fs.createReadStream(file).on('error', fail).pipe(gunzip).on('error', fail).pipe(entries);
  // Made last, so that no file is written through one.
  const links: [target: string, path: string][] = [];
  let [count, bytes] = [0, 0];
  for await (const entry of entries) {
    const { name, type, size = 0, mode = 0, linkname } = entry.header;
    bytes += size;
    if (++count > MAX_ENTRIES || bytes > MAX_BYTES) throw new Error(`it is over ${MAX_ENTRIES} entries or 2 GiB.`);
    const path = inside(join(root, name));
    fs.mkdirSync(type === 'directory' ? path : dirname(path), { recursive: true });
    const content = entry as AsyncIterable<Buffer>;
    if (type === 'file') await fs.promises.writeFile(path, content, { mode: mode & 0o100 ? 0o755 : 0o644 });
    else entry.resume();
    if (type === 'link') fs.linkSync(inside(join(root, linkname ?? '')), path);
    if (type === 'symlink') links.push([inside(resolve(dirname(path), linkname ?? '')), path]);
  }
  for (const [target, path] of links) fs.symlinkSync(target, path);
}
