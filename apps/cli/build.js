import { mkdir, readdir, readFile, rename, rm, writeFile } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { build } from 'esbuild';
import { embedWeb } from '../console/scripts/build-web.js';
import { actionLibraries, heavyLibraries, withoutHeavyLibraries } from '../runtime-node/bundled-libraries.js';

const dist = join(import.meta.dirname, 'dist');

const shared = {
  absWorkingDir: import.meta.dirname,
  outdir: dist,
  bundle: true,
  platform: 'node',
  target: 'node24',
  format: 'esm',
  write: false,
  logLevel: 'warning',
  // Bundled CommonJS packages still `require` Node's own modules.
  banner: {
    js: "import { createRequire as __createRequire } from 'node:module'; const require = __createRequire(import.meta.url);",
  },
};

/** What standalone runs as the command `build`. */
function recipes() {
  const copy = async (name) => ({
    path: join(dist, name),
    contents: await readFile(join(import.meta.dirname, '../builder/recipes', name)),
  });
  return Promise.all(['node.sh', 'python.sh'].map(copy));
}

/** Its sources as they are, with the part of the launcher that its set-up uses. */
async function pythonRuntime() {
  const source = join(import.meta.dirname, '../runtime-python/src');
  const copy = async (from, name) => ({ path: join(dist, 'runtime-python', name), contents: await readFile(from) });
  const names = (await readdir(source, { recursive: true })).filter((name) => /\.(py|sh|txt)$/.test(name));
  return Promise.all([
    ...names.map((name) => copy(join(source, name), name)),
    copy(join(import.meta.dirname, 'bin/toolchain.sh'), 'toolchain.sh'),
  ]);
}

async function bundle() {
  const results = await Promise.all([
    // Splitting keeps the platform and the Kubernetes library out of the commands that need neither.
    build({
      ...shared,
      entryPoints: { main: 'src/main.ts', index: 'src/index.ts' },
      splitting: true,
      plugins: [embedWeb],
    }),
    build({
      ...shared,
      entryPoints: { 'runtime-node': '../runtime-node/src/main.ts' },
      ...withoutHeavyLibraries,
    }),
    build({ ...heavyLibraries(dist), write: false }),
    build({ ...actionLibraries(dist), write: false }),
  ]);
  return [...results.flatMap((result) => result.outputFiles), ...(await recipes()), ...(await pythonRuntime())];
}

async function removeOthers(folder, files) {
  for (const name of await readdir(folder)) {
    const path = join(folder, name);
    if (files.some((file) => file.path.startsWith(`${path}/`))) await removeOthers(path, files);
    else if (!files.some((file) => file.path === path)) await rm(path, { recursive: true, force: true, maxRetries: 3 });
  }
}

/** A platform may be running from `dist`, so no file there is ever half written, and `main.js` follows its chunks. */
async function publish(files) {
  const isMain = (file) => Number(basename(file.path) === 'main.js');
  for (const { path, contents } of files.toSorted((a, b) => isMain(a) - isMain(b))) {
    await mkdir(dirname(path), { recursive: true });
    await writeFile(`${path}.partial`, contents);
    await rename(`${path}.partial`, path);
  }
  await removeOthers(dist, files);
}

try {
  await publish(await bundle());
} catch (error) {
  // esbuild has already printed its own errors.
  if (!error.errors) throw error;
  process.exitCode = 1;
}
