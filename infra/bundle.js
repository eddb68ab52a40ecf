// Usage: node infra/bundle.js [IMAGE...]. Bundles those images' code, or all, into dist/images, and prints their names.
import { existsSync, globSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { build } from 'esbuild';
import { embedWeb } from '../apps/console/scripts/build-web.js';
import { actionLibraries, heavyLibraries, withoutHeavyLibraries } from '../apps/runtime-node/bundled-libraries.js';
import { listImages, root } from './artifacts.js';

// The kubelet takes only the user from an image, and its group from here. Node's `os.userInfo` throws without an entry.
const ACCOUNTS = {
  passwd: 'root:x:0:0::/root:/sbin/nologin\nisomer:x:10001:10001::/tmp:/sbin/nologin\n',
  group: 'root:x:0:\nisomer:x:10001:\n',
};

/** Further commands of an image: a trigger's connector in mq-trigger's, and a builder pod's sidecar in the fetcher's. */
const COMMANDS = ['connector', 'builds'];

/** Where Fission's contract has a builder image's two programs. Most stock images have no `/build`, its default. */
function addBuilder(files, recipe) {
  const programs = {
    builder: '#!/bin/sh\nexec node /isomer/main.mjs "$@"\n',
    'usr/local/bin/build': readFileSync(recipe),
    build: readFileSync(recipe),
  };
  mkdirSync(join(files, 'usr/local/bin'), { recursive: true });
  for (const [path, text] of Object.entries(programs)) writeFileSync(join(files, path), text, { mode: 0o755 });
}

async function bundleScripts(entry, folder, options = {}) {
  const commands = COMMANDS.map((name) => [name, join(dirname(entry), name, 'main.ts')]);
  await build({
    absWorkingDir: root,
    entryPoints: { main: entry, ...Object.fromEntries(commands.filter(([, file]) => existsSync(file))) },
    outdir: folder,
    outExtension: { '.js': '.mjs' },
    bundle: true,
    // What is imported late, such as the S3 client, then costs nothing until it is used.
    splitting: true,
    plugins: [embedWeb],
    platform: 'node',
    target: 'node24',
    format: 'esm',
    logLevel: 'warning',
    // Bundled CommonJS packages still `require` Node's own modules.
    banner: {
      js: "import { createRequire as __createRequire } from 'node:module'; const require = __createRequire(import.meta.url);",
    },
    ...options,
  });
}

async function bundleNodeRuntime(entry, folder) {
  await bundleScripts(entry, folder, withoutHeavyLibraries);
  await build(heavyLibraries(folder));
  await build(actionLibraries(folder));
}

/** Not with their own modes, which may be their owner's alone. */
function copyPython(source, folder) {
  for (const file of globSync(['**/*.py', 'requirements.txt'], { cwd: source })) {
    mkdirSync(dirname(join(folder, file)), { recursive: true });
    writeFileSync(join(folder, file), readFileSync(join(source, file)));
  }
}

/** Writes the files that the image adds to its base. */
async function bundle({ name, entry, recipe }) {
  const files = join(root, 'dist/images', name);
  const folder = join(files, 'isomer');
  rmSync(files, { recursive: true, force: true });
  mkdirSync(join(files, 'etc'), { recursive: true });
  for (const [file, text] of Object.entries(ACCOUNTS)) writeFileSync(join(files, 'etc', file), text);
  if (entry.endsWith('.py')) copyPython(dirname(entry), folder);
  else if (name === 'node-env') await bundleNodeRuntime(entry, folder);
  else await bundleScripts(entry, folder);
  if (recipe) addBuilder(files, recipe);
  writeFileSync(join(folder, 'LICENSE'), readFileSync(join(root, 'LICENSE')));
}

// The image's user owns none of the files, and must be able to read them.
process.umask(0o022);

const images = listImages();
const wanted = process.argv.slice(2);
const unknown = wanted.filter((name) => !images.some((image) => image.name === name));
if (unknown.length > 0) {
  console.error(`There is no image "${unknown[0]}". The images are: ${images.map(({ name }) => name).join(', ')}.`);
  process.exit(2);
}
for (const image of images.filter(({ name }) => wanted.length === 0 || wanted.includes(name))) {
  try {
    await bundle(image);
  } catch (error) {
    // esbuild has already printed its own errors.
    if (!error.errors) throw error;
    process.exit(1);
  }
  console.log(image.name);
}
