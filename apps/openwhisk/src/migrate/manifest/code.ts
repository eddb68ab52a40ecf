// An action's code, from the file or the folder that a manifest names.
import { glob, mkdtemp, readdir, readFile, rm, stat } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { basename, extname, join, posix, relative, resolve } from 'node:path';
import { packFiles } from '@isomer/archive';
import { PlatformError } from '@isomer/service/errors';
import type { ManifestSource } from './files.ts';
import type { ManifestAction } from './shape.ts';

/** OpenWhisk takes 48 MB unless its operator allows more. */
const MAX_CODE_BYTES = 256 * 2 ** 20;
const FAMILIES: Record<string, string> = {
  '.js': 'nodejs',
  '.py': 'python',
  '.jar': 'java',
  '.rb': 'ruby',
  '.rs': 'rust',
};

export interface Code {
  code: Buffer;
  binary: boolean;
  /** The kind that its extension stands for. */
  kind: string | undefined;
}

export interface Project extends Pick<ManifestSource, 'isOutput'> {
  /** The manifest's folder. */
  root: string;
}

async function readCode(path: string): Promise<Buffer> {
  if ((await stat(path)).size <= MAX_CODE_BYTES) return readFile(path);
  throw new PlatformError('TOO_LARGE', `it is larger than ${MAX_CODE_BYTES / 2 ** 20} MiB`);
}

/** Files and links by their name in the zip. */
async function filesAt(path: string, name: string): Promise<[name: string, path: string][]> {
  if (!(await stat(path)).isDirectory()) return [[name, path]];
  const entries = await readdir(path, { recursive: true, withFileTypes: true });
  const paths = entries.filter((entry) => !entry.isDirectory()).map((entry) => join(entry.parentPath, entry.name));
  return paths.map((file) => [posix.join(name, relative(path, file)), file]);
}

const matchesOf = async (root: string, pattern: string) => (await Array.fromAsync(glob(pattern, { cwd: root }))).sort();
const fixedPart = (pattern: string) => pattern.replace(/[^/]*\*.*/s, '');

async function included(root: string, from: string, to: string) {
  if (!from.includes('*'))
    return filesAt(resolve(root, from), posix.join(to, to.endsWith('/') && extname(from) ? basename(from) : ''));
  const below = (match: string) =>
    posix.join(fixedPart(to), relative(resolve(root, fixedPart(from)), resolve(root, match)));
  const matches = await matchesOf(root, from);
  return (await Promise.all(matches.map((match) => filesAt(resolve(root, match), below(match))))).flat();
}

async function zipFolder({ root, isOutput }: Project, folder: string, { include, exclude }: ManifestAction) {
  const excluded = (await Promise.all((exclude ?? []).map((pattern) => matchesOf(root, pattern)))).flat();
  const isExcluded = (path: string) =>
    isOutput(path) || excluded.some((match) => `${path}/`.startsWith(`${resolve(root, match)}/`));
  const extra = new Map<string, string>();
  for (const [from, to = from] of (include ?? []).map((entry) => entry ?? [])) {
    if (from && to) for (const [name, path] of await included(root, from, to)) extra.set(name, path);
  }
  const isWanted = (name: string) => !/(^|\/)\.git$/.test(name) && !extra.has(name) && !isExcluded(join(folder, name));
  const sources = [{ path: folder, name: '' }, ...[...extra].map(([name, path]) => ({ path, name }))];
  const scratch = await mkdtemp(join(tmpdir(), 'isomer-migrate-'));
  try {
    await packFiles(sources, join(scratch, 'code.zip'), { include: isWanted });
    return await readCode(join(scratch, 'code.zip'));
  } finally {
    await rm(scratch, { recursive: true, force: true });
  }
}

export async function loadCode(project: Project, location: string, action: ManifestAction): Promise<Code> {
  const path = resolve(project.root, location.replaceAll('\\', '/'));
  if ((await stat(path)).isDirectory())
    return { code: await zipFolder(project, path, action), binary: true, kind: undefined };
  const extension = extname(path).toLowerCase();
  const binary = ['.zip', '.jar', '.gz', '.tgz'].includes(extension);
  const family = FAMILIES[extension] ?? (binary ? '' : extension.slice(1));
  return { code: await readCode(path), binary, kind: family ? `${family}:default` : undefined };
}
