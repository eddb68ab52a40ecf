import { existsSync } from 'node:fs';
import { readdir, readFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { describeError } from '@isomer/service/errors';
import { readIgnoreRules } from '../input/ignore-rules.ts';
import { readTextFile } from '../input/text.ts';
import { shellWord } from '../output/printable.ts';
import type { Runtime } from './runtimes.ts';

/** Comments and type imports load nothing. */
const INERT_LINE = /^\s*(\/\/|\/?\*|(import|export) type\b)/;
const RELATIVE_IMPORT = /\b(?:from|import|require)[\s(]{0,20}["'](\.\.?(?:\/[^"'\n]{0,200})?)["']/;

async function hasDependencies(folder: string): Promise<boolean> {
  const manifest = join(folder, 'package.json');
  if (!existsSync(manifest)) return false;
  const { dependencies, optionalDependencies } = JSON.parse(await readTextFile(manifest));
  return Object.keys({ ...dependencies, ...optionalDependencies }).length > 0;
}

/** Tools make a node_modules just for their `.cache`. */
async function bringsModules(folder: string): Promise<boolean> {
  const installed = await readdir(join(folder, 'node_modules')).catch(() => []);
  return installed.some((name) => !name.startsWith('.')) && (await readIgnoreRules(folder))('node_modules', true);
}

export const node: Runtime = {
  environment: 'node',
  // In standalone, these names only select the runtime and the builder that come with this program.
  image: async (target) => (await target.publishedImage?.('nodeRuntimeImage')) ?? 'ghcr.io/fission/node-env',
  builderImage: async (target) => (await target.publishedImage?.('nodeBuilderImage')) ?? 'ghcr.io/fission/node-builder',
  extensions: ['.js', '.mjs', '.cjs', '.ts', '.mts', '.cts'],
  manifest: 'package.json',
  requestsPerPod: 100,

  needsBuild: async (folder) => (await hasDependencies(folder).catch(() => false)) && !(await bringsModules(folder)),
  isLitter: (_folder, path, isSource) => isSource && path === 'node_modules',

  async checkFile(path) {
    const lines = (await readFile(path, 'utf8')).split('\n').filter((line) => !INERT_LINE.test(line));
    const imported = RELATIVE_IMPORT.exec(lines.join('\n'))?.[1];
    const fix = `Deploy its folder instead: \`isomer deploy ${shellWord(dirname(path))}\`.`;
    return imported && `${path} imports ${imported}, but only this one file is deployed. ${fix}`;
  },

  checkFolder: (path) =>
    hasDependencies(path).then(
      () => undefined,
      (error: unknown) => `${join(path, 'package.json')} cannot be read as JSON: ${describeError(error)}`,
    ),
};
