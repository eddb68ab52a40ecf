// Decides what goes into a zip.

import { createReadStream } from 'node:fs';
import { readdir, readlink, realpath, stat } from 'node:fs/promises';
import { isAbsolute, join, posix, relative, sep } from 'node:path';
import { errorCode } from '@isomer/service/errors';
import { cannotPack, quote, tooLarge } from './errors.ts';
import { DEFAULT_LIMITS, MAX_PATH_BYTES } from './limits.ts';
import type { ZipEntry } from './zip.ts';

/** Takes the name inside the zip, with `/` between its parts. A folder that is left out is not read. */
export type Include = (relativePath: string, isDirectory: boolean) => boolean;

export interface PackOptions {
  include?: Include | undefined;
  maxEntries?: number | undefined;
}

/** A file or folder, and its name inside the zip. */
export interface Source {
  path: string;
  name: string;
}

const LINK_HINT = 'Remove the link, or leave it out.';

/** The way from `folder` down to `path`, if there is one. */
function below(folder: string, path: string): string | undefined {
  const way = relative(folder, path).replaceAll(sep, '/');
  return way === '..' || way.startsWith('../') || isAbsolute(way) ? undefined : way;
}

function checkName(path: string, name: string): void {
  const portable = !/\\|^[a-z]:|^\/|(^|\/)\.\.(\/|$)/i.test(name) && Buffer.byteLength(name) <= MAX_PATH_BYTES;
  if (name && portable) return;
  const rule = `a name in a zip is a relative path of at most ${MAX_PATH_BYTES} bytes, without "\\" or ".."`;
  throw cannotPack(path, rule, 'Rename it, or leave it out.');
}

class Walk {
  readonly items = new Map<string, ZipEntry>();
  /** The real folders and files that have a place in the zip: the sources, and whatever links led out to. */
  readonly #placed: Source[];
  readonly #include: Include;
  readonly #maxEntries: number;
  readonly #output: string;

  constructor(sources: readonly Source[], options: PackOptions, output: string) {
    this.#placed = [...sources];
    this.#include = options.include ?? (() => true);
    this.#maxEntries = options.maxEntries ?? DEFAULT_LIMITS.maxEntries;
    this.#output = output;
  }

  /** `path` has no links in it. Sockets, pipes and devices are passed over. */
  async visit(path: string, name: string): Promise<void> {
    const stats = await stat(path);
    if (stats.isDirectory()) return this.#visitFolder(path, name);
    if (!stats.isFile() || path === this.#output) return;
    this.#add(path, { type: 'file', name, executable: (stats.mode & 0o100) !== 0, open: () => createReadStream(path) });
  }

  async #visitFolder(folder: string, folderName: string): Promise<void> {
    const before = this.items.size;
    const children = await readdir(folder, { withFileTypes: true });
    // Sorted here too, because the first link to a folder outside is the one that gets the copy.
    for (const child of children.sort(byName)) {
      const [path, name] = [join(folder, child.name), posix.join(folderName, child.name)];
      if (child.isSymbolicLink()) await this.#visitLink(path, name);
      else if (this.#include(name, child.isDirectory())) await this.visit(path, name);
    }
    if (folderName && this.items.size === before) this.#add(folder, { type: 'empty-folder', name: folderName });
  }

  async #visitLink(path: string, name: string): Promise<void> {
    const stats = await stat(path).catch(() => undefined);
    if (!this.#include(name, stats?.isDirectory() ?? false)) return;
    if (!stats) return this.#visitBrokenLink(path, name);
    const real = await realpath(path);
    const placed = this.#nameOf(real);
    if (placed !== undefined) {
      const target = posix.relative(posix.dirname(`/${name}`), `/${placed}`) || '.';
      return this.#add(path, { type: 'link', name, target });
    }
    if (below(real, path) !== undefined)
      throw cannotPack(path, `it links to ${quote(real)}, which contains it`, LINK_HINT);
    this.#placed.push({ path: real, name });
    await this.visit(real, name);
  }

  /** Editors and package managers leave such links behind. They are harmless while they point inside. */
  async #visitBrokenLink(path: string, name: string): Promise<void> {
    const target = await readlink(path);
    const missing = (await stat(path).catch(errorCode)) === 'ENOENT';
    const inside = !isAbsolute(target) && !posix.join(posix.dirname(name), target).split('/').includes('..');
    if (missing && inside) return this.#add(path, { type: 'link', name, target });
    throw cannotPack(path, `it links to ${quote(target)}, which leads nowhere`, LINK_HINT);
  }

  #nameOf(real: string): string | undefined {
    for (const { path, name } of this.#placed) {
      const way = below(path, real);
      if (way !== undefined) return posix.join(name, way);
    }
    return undefined;
  }

  #add(path: string, item: ZipEntry): void {
    checkName(path, item.name);
    if (this.items.size >= this.#maxEntries) throw tooLarge(`it would have more than ${this.#maxEntries} entries`);
    if (this.items.has(item.name))
      throw cannotPack(path, `another file is also named ${quote(item.name)}`, 'Rename one.');
    this.items.set(item.name, item);
  }
}

/** By code unit, so that the order does not depend on the locale. */
function byName(a: { name: string }, b: { name: string }): number {
  return a.name < b.name ? -1 : Number(a.name > b.name);
}

/** The entries for `sources`, sorted. `output`, the real path of the zip being made, is never one of them. */
export async function listItems(sources: readonly Source[], options: PackOptions, output: string): Promise<ZipEntry[]> {
  const real = await Promise.all(sources.map(async ({ path, name }) => ({ path: await realpath(path), name })));
  const walk = new Walk(real.sort(byName), options, output);
  for (const { path, name } of real) await walk.visit(path, name);
  return [...walk.items.values()].sort(byName);
}
