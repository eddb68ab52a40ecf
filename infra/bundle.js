// Usage: node infra/bundle.js [IMAGE...]. Bundles those images' code, or all, into dist/images, and prints their names.
import { chmodSync, copyFileSync, mkdirSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { build } from 'esbuild';
import { listImages, root } from './artifacts.js';

async function bundle({ name, entry }) {
  const folder = join(root, 'dist/images', name);
  rmSync(folder, { recursive: true, force: true });
  mkdirSync(folder, { recursive: true });
  await build({
    absWorkingDir: root,
    entryPoints: { main: entry },
    outdir: folder,
    outExtension: { '.js': '.mjs' },
    bundle: true,
    // What is imported late, such as the S3 client, then costs nothing until it is used.
    splitting: true,
    platform: 'node',
    target: 'node24',
    format: 'esm',
    logLevel: 'warning',
    // Bundled CommonJS packages still `require` Node's own modules.
    banner: {
      js: "import { createRequire as __createRequire } from 'node:module'; const require = __createRequire(import.meta.url);",
    },
  });
  copyFileSync(join(root, 'LICENSE'), join(folder, 'LICENSE'));
  // The image's user owns none of them, whatever the builder's umask.
  for (const file of readdirSync(folder)) chmodSync(join(folder, file), 0o644);
}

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
