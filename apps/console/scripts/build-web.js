import { readdir, readFile } from 'node:fs/promises';
import { extname, join, relative } from 'node:path';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';

const app = fileURLToPath(new URL('..', import.meta.url));
const outdir = join(app, 'dist');

const TYPES = {
  '.css': 'text/css; charset=utf-8',
  '.html': 'text/html; charset=utf-8',
  '.js': 'text/javascript; charset=utf-8',
  '.svg': 'image/svg+xml',
  '.txt': 'text/plain; charset=utf-8',
  '.woff2': 'font/woff2',
};

/** The licences of the bundled packages, which ask that their notices go wherever they do. */
async function noticesOf(inputs) {
  const folders = new Set(inputs.flatMap((path) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(path)?.[0] ?? []));
  const notice = async (folder) => {
    const read = (name) => readFile(join(app, folder, name), 'utf8');
    const { name, license } = JSON.parse(await read('package.json'));
    const file = (await readdir(join(app, folder))).find((each) => /^licen[cs]e/i.test(each));
    return `${name}: ${license}\n\n${file ? await read(file) : ''}`;
  };
  return (await Promise.all([...folders].sort().map(notice))).join('\n\n');
}

/** Bundles the browser app in memory, and gives its files by the path that each is served at. */
export async function buildWeb() {
  const { outputFiles, metafile } = await build({
    absWorkingDir: app,
    entryPoints: { main: 'web/main.tsx', icon: 'web/icon.svg' },
    outdir,
    entryNames: 'assets/[name]-[hash]',
    assetNames: 'assets/[name]-[hash]',
    loader: { '.svg': 'copy', '.woff2': 'file' },
    bundle: true,
    minify: true,
    splitting: true,
    chunkNames: 'assets/[name]-[hash]',
    format: 'esm',
    target: ['chrome123', 'firefox128', 'safari17.5'],
    banner: { js: '/*! Licences: /assets/licences.txt */' },
    write: false,
    metafile: true,
    logLevel: 'warning',
  });
  const files = new Map(outputFiles.map(({ path, contents }) => [`/${relative(outdir, path)}`, contents]));
  const hashed = (name, extension) =>
    [...files.keys()].find((path) => path.startsWith(`/assets/${name}-`) && path.endsWith(extension));
  const page = await readFile(join(app, 'web/index.html'), 'utf8');
  const linked = page.replaceAll(/\/assets\/([\w-]+)(\.\w+)/g, (_, name, extension) => hashed(name, extension));
  files.set('/index.html', Buffer.from(linked));
  files.set('/assets/licences.txt', Buffer.from(await noticesOf(Object.keys(metafile.inputs))));
  return new Map([...files].map(([path, body]) => [path, { type: TYPES[extname(path)], body: new Uint8Array(body) }]));
}

/** An esbuild plugin for bundles of the server: the built app goes into the chunk that `loadAssets` imports. */
export const embedWeb = {
  name: 'console-web',
  setup(bundler) {
    bundler.onLoad({ filter: /[/\\]console[/\\]src[/\\]assets[/\\]files\.ts$/ }, async () => {
      const files = [...(await buildWeb())].map(([path, { type, body }]) => [
        path,
        type,
        Buffer.from(body).toString('base64'),
      ]);
      return {
        loader: 'js',
        contents: `export const readFiles = async () => new Map(${JSON.stringify(files)}.map(
          ([path, type, body]) => [path, { type, body: new Uint8Array(Buffer.from(body, 'base64')) }]));`,
      };
    });
  },
};
