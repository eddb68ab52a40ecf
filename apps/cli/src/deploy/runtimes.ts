import { existsSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { describeError } from '@isomer/service/errors';
import { readIgnoreRules } from '../input/ignore-rules.ts';
import { readTextFile } from '../input/text.ts';
import { shellWord } from '../output/printable.ts';
import type { Target } from '../target/target.ts';

/** What `deploy` knows of a language. */
export interface Runtime {
  /** The Environment that it uses, and creates from `image` if it is missing. */
  environment: string;
  image(target: Target): Promise<string>;
  extensions: readonly string[];
  /** The file that marks a folder as this language's. */
  manifest: string;
  /** For new functions: how many calls one instance can serve at once. */
  requestsPerPod: number;
  /** A likely reason why the code will not load, if there is one. */
  checkFile(path: string): Promise<string | undefined>;
  checkFolder(path: string): Promise<string | undefined>;
}

/** Comments and type imports load nothing. */
const INERT_LINE = /^\s*(\/\/|\/?\*|(import|export) type\b)/;
const RELATIVE_IMPORT = /\b(?:from|import|require)[\s(]{0,20}["'](\.\.?(?:\/[^"'\n]{0,200})?)["']/;

const node: Runtime = {
  environment: 'node',
  // In standalone, the name only selects the runtime that comes with this program.
  image: async (target) => (await target.nodeRuntimeImage()) ?? 'ghcr.io/fission/node-env',
  extensions: ['.js', '.mjs', '.cjs', '.ts', '.mts', '.cts'],
  manifest: 'package.json',
  requestsPerPod: 100,

  async checkFile(path) {
    const lines = (await readFile(path, 'utf8')).split('\n').filter((line) => !INERT_LINE.test(line));
    const imported = RELATIVE_IMPORT.exec(lines.join('\n'))?.[1];
    const fix = `Deploy its folder instead: \`isomer deploy ${shellWord(dirname(path))}\`.`;
    return imported && `${path} imports ${imported}, but only this one file is deployed. ${fix}`;
  },

  async checkFolder(path) {
    const manifest = join(path, 'package.json');
    if (!existsSync(manifest)) return undefined;
    try {
      const { dependencies } = JSON.parse(await readTextFile(manifest));
      if (Object.keys(dependencies ?? {}).length === 0) return undefined;
    } catch (error) {
      return `${manifest} cannot be read as JSON: ${describeError(error)}`;
    }
    if (!existsSync(join(path, 'node_modules'))) {
      return `${manifest} has dependencies, but there is no node_modules. Run "npm install" there first.`;
    }
    const included = (await readIgnoreRules(path))('node_modules', true);
    return included ? undefined : `${manifest} has dependencies, but .isomerignore leaves out node_modules.`;
  },
};

export const runtimes: readonly Runtime[] = [node];
