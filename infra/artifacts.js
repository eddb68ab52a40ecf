// What a release consists of. It is read from the workspace, so a new service or library joins by existing.
import { existsSync, globSync, readdirSync, readFileSync } from 'node:fs';
import { basename, join } from 'node:path';

export const root = join(import.meta.dirname, '..');

function members(workspace, parent) {
  return readdirSync(join(workspace, parent))
    .filter((name) => existsSync(join(workspace, parent, name, 'package.json')))
    .sort()
    .map((name) => {
      const folder = join(workspace, parent, name);
      return { name, folder, manifest: JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8')) };
    });
}

/**
 * Every app with a `src/main.ts` or `src/__main__.py` that is not a command, and a builder for each of the builder's
 * recipes. `runtime-X` gets Fission's kind of name, `X-env`.
 */
export function listImages(workspace = root) {
  const apps = readdirSync(join(workspace, 'apps'))
    .sort()
    .flatMap((name) => {
      const folder = join(workspace, 'apps', name);
      const entry = ['src/main.ts', 'src/__main__.py'].map((file) => join(folder, file)).find(existsSync);
      const isCommand = existsSync(join(folder, 'bin'));
      return entry && !isCommand ? [{ name: name.replace(/^runtime-(.+)/, '$1-env'), entry }] : [];
    });
  const builder = join(workspace, 'apps/builder');
  const builders = globSync('recipes/*.sh', { cwd: builder })
    .sort()
    .map((recipe) => ({
      name: `${basename(recipe, '.sh')}-builder`,
      entry: join(builder, 'src/drivers/pods/agent/main.ts'),
      recipe: join(builder, recipe),
    }));
  return [...apps, ...builders];
}

/** Every package that is not private. */
export function listLibraries(workspace = root) {
  return members(workspace, 'packages').filter(({ manifest }) => !manifest.private);
}
