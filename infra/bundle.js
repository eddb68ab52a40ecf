// Usage: node infra/bundle.js [IMAGE...]. Bundles those images' code, or all, into dist/images, and prints their names.
import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { build } from 'esbuild';
import { listImages, root } from './artifacts.js';

// The kubelet takes only the user from an image, and its group from here. Node's `os.userInfo` throws without an entry.
const ACCOUNTS = {
  passwd: 'root:x:0:0::/root:/sbin/nologin\nisomer:x:10001:10001::/tmp:/sbin/nologin\n',
  group: 'root:x:0:\nisomer:x:10001:\n',
};

/** Writes the files that the image adds to its base. */
async function bundle({ name, entry }) {
  const files = join(root, 'dist/images', name);
  const folder = join(files, 'isomer');
  rmSync(files, { recursive: true, force: true });
  mkdirSync(join(files, 'etc'), { recursive: true });
  for (const [file, text] of Object.entries(ACCOUNTS)) writeFileSync(join(files, 'etc', file), text);
  // A trigger's connector is mq-trigger's image with another command.
  const connector = join(dirname(entry), 'connector/main.ts');
  await build({
    absWorkingDir: root,
    entryPoints: { main: entry, ...(existsSync(connector) && { connector }) },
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
