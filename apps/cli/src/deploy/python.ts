import { existsSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { readTextFile } from '../input/text.ts';
import { shellWord } from '../output/printable.ts';
import type { Runtime } from './runtimes.ts';

const MANIFEST = 'requirements.txt';
/** The builder reads none of these. */
const OTHER_MANIFESTS = ['pyproject.toml', 'Pipfile', 'Requirements.txt', 'requirement.txt'];
const IMPORT = /^[ \t]*(?:from|import)[ \t]+(\w+)/gm;
const CACHE = /^(__pycache__|\.(mypy|pytest|ruff)_cache)$/;

export const python: Runtime = {
  environment: 'python',
  image: async (target) => (await target.publishedImage?.('pythonRuntimeImage')) ?? 'ghcr.io/fission/python-env',
  builderImage: async (target) =>
    (await target.publishedImage?.('pythonBuilderImage')) ?? 'ghcr.io/fission/python-builder',
  extensions: ['.py'],
  manifest: MANIFEST,
  requestsPerPod: 100,

  async needsBuild(folder) {
    const manifest = join(folder, MANIFEST);
    // One that we cannot read is for pip to judge.
    return existsSync(manifest) && /^\s*[^#\s]/m.test(await readTextFile(manifest).catch(() => '?'));
  },
  isLitter: (folder, path) => CACHE.test(basename(path)) || existsSync(join(folder, path, 'pyvenv.cfg')),

  async checkFile(path) {
    const folder = dirname(path);
    const names = [...(await readFile(path, 'utf8')).matchAll(IMPORT)].map(([, name]) => name);
    const isBeside = (name = '') =>
      [`${name}.py`, `${name}/__init__.py`].some((file) => existsSync(join(folder, file)));
    const imported = names.find((name) => `${name}.py` !== basename(path) && isBeside(name));
    const fix = `Deploy its folder instead: \`isomer deploy ${shellWord(folder)}\`.`;
    return imported && `${path} imports ${imported}, but only this one file is deployed. ${fix}`;
  },

  async checkFolder(path) {
    const other = !existsSync(join(path, MANIFEST)) && OTHER_MANIFESTS.find((name) => existsSync(join(path, name)));
    return other ? `Nothing is installed from ${join(path, other)}. List dependencies in a ${MANIFEST}.` : undefined;
  },
};
