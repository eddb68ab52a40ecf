// What a release consists of. It is read from the workspace, so a new service or library joins by existing.
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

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

/** Every app with a `src/main.ts` that is not a command. `runtime-X` gets Fission's kind of name, `X-env`. */
export function listImages(workspace = root) {
  return members(workspace, 'apps')
    .filter(({ folder, manifest }) => !manifest.bin && existsSync(join(folder, 'src/main.ts')))
    .map(({ name, folder }) => ({ name: name.replace(/^runtime-(.+)/, '$1-env'), entry: join(folder, 'src/main.ts') }));
}

/** Every package that is not private. */
export function listLibraries(workspace = root) {
  return members(workspace, 'packages').filter(({ manifest }) => !manifest.private);
}
