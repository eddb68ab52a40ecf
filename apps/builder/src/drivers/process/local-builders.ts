import { existsSync } from 'node:fs';
import { dirname } from 'node:path';
import { fileURLToPath } from 'node:url';

/** Programs on this machine that stand in for a family of builder images. */
export interface LocalBuilder {
  /** Part of the names of those images, such as `node-builder`. */
  imageName: string;
  /** The script that the command `build` runs. */
  recipe: string;
  /** The folder of the language's programs, which comes first on the PATH. `onReport` hears of a slow set-up. */
  programs(onReport: (report: string) => void): Promise<string>;
}

/** The bundled CLI has the recipes beside its code. */
function recipe(name: string): string {
  const beside = fileURLToPath(new URL(`./${name}`, import.meta.url));
  return existsSync(beside) ? beside : fileURLToPath(new URL(`../../../recipes/${name}`, import.meta.url));
}

export function nodeBuilder(nodePath: string): LocalBuilder {
  return { imageName: 'node-builder', recipe: recipe('node.sh'), programs: async () => dirname(nodePath) };
}

/** `interpreter` gives the Python that runs functions, so that the wheels that are chosen suit it. */
export function pythonBuilder(interpreter: (onReport: (report: string) => void) => Promise<string>): LocalBuilder {
  return {
    imageName: 'python-builder',
    recipe: recipe('python.sh'),
    programs: (onReport) => interpreter(onReport).then(dirname),
  };
}
