// Images and registries that real tools refuse to make. e2e/services has the real ones.
import { readdirSync, readFileSync, readlinkSync, statSync } from 'node:fs';
import { join, relative } from 'node:path';
import { gzipSync, zstdCompressSync } from 'node:zlib';
import { unpack } from '@isomer/archive';
import { eventually } from '@isomer/service/testing';
import { expect, test } from '@jest/globals';
import * as fc from 'fast-check';
import { importId } from '../src/ids.ts';
import { FileTree } from '../src/images/file-tree.ts';
import { unnamedArchives } from '../src/pruner.ts';
import { tarOf } from './layers.ts';
import { filesIn, fileWith, MIB, newPath, read, serverWith, sha256, startStorage } from './support.ts';

const namespace = 'team';
const describe = (bytes) => ({ digest: `sha256:${sha256(bytes)}`, size: bytes.length });
const link = (linkname, type = 'symlink') => ({ type, linkname });

/** A layer is bytes, or entries to be packed. `sendBlob` stands in for sending one. */
async function registryWith(given, sendBlob = (blob, response) => response.end(blob)) {
  const layers = await Promise.all(given.map(async (one) => (Buffer.isBuffer(one) ? one : gzipSync(await tarOf(one)))));
  const server = await serverWith((request, response) => {
    const blob = layers.find((layer) => request.url.endsWith(sha256(layer)));
    if (blob) sendBlob(blob, response, request);
    else response.end(JSON.stringify({ layers: layers.map(describe) }));
  });
  return { ...server, image: `127.0.0.1:${server.port}/app` };
}

async function unpacked(client, oci) {
  const { id } = await client.importImage({ oci, namespace });
  const folder = newPath();
  await unpack(fileWith(await read(client, id)), folder);
  const entries = readdirSync(folder, { recursive: true, withFileTypes: true }).filter((entry) => !entry.isDirectory());
  const files = entries.map((entry) => {
    const path = join(entry.parentPath, entry.name);
    return [relative(folder, path), entry.isFile() ? readFileSync(path, 'utf8') : `-> ${readlinkSync(path)}`];
  });
  return { folder, files: Object.fromEntries(files) };
}

test('layers are laid over one another, whatever their compression', async () => {
  const { service } = await startStorage();
  const { image } = await registryWith([
    {
      './app/a': 'old',
      'app/gone/x': '',
      'app/lib/old': '',
      'app/turns/x': '',
      'etc/base': 'base',
      'bin/sh': link('/x'),
    },
    zstdCompressSync(
      await tarOf({ 'app/lib/new': '', 'app/lib/.wh..wh..opq': '', 'app/.wh.gone': '', '/app/a': 'new' }),
    ),
    await tarOf({
      'app/turns': 'file',
      'app/run': { mode: 0o4755, content: 'run' },
      'app/soft': link('lib/../a'),
      'app/hard': link('etc/base', 'link'),
      'app/pipe': { type: 'fifo' },
      'app/größe': 'ü',
    }),
  ]);
  const { files, folder } = await unpacked(service, { image, subPath: '/app/' });
  expect(files).toEqual({
    a: 'new',
    'lib/new': '',
    turns: 'file',
    run: 'run',
    soft: '-> lib/../a',
    hard: 'base',
    größe: 'ü',
  });
  expect(statSync(join(folder, 'run')).mode & 0o7100).toBe(0o100);
});

test('whiteouts hide lower layers only, in whatever order a layer lists them', async () => {
  const path = fc.tuple(
    fc.array(fc.constantFrom('a', 'b'), { maxLength: 2 }),
    fc.constantFrom('x', 'y', '.wh.x', '.wh.a', '.wh..wh..opq'),
  );
  const isWhiteout = (name) => name.includes('.wh.');
  const hides = (whiteout, name) =>
    `${name}/`.startsWith(whiteout.replace('.wh..wh..opq', '').replace(/\.wh\.(.)/, '$1/'));
  await fc.assert(
    fc.property(fc.array(fc.array(path.map((parts) => parts.flat().join('/')))), (layers) => {
      const tree = new FileTree();
      let model = [];
      for (const layer of layers) {
        tree.nextLayer();
        for (const name of layer) tree.applyWhiteout(name.split('/')) || tree.add(name.split('/'), { type: 'file' });
        model = model.filter((name) => !layer.some((other) => isWhiteout(other) && hides(other, name)));
        model.push(...layer.filter((name) => !isWhiteout(name)));
      }
      const files = [...tree.entries([])].filter(([, { type }]) => type === 'file');
      expect(files.map(([name]) => name)).toEqual([...new Set(model)].sort());
    }),
  );
});

const hardLinks = Object.fromEntries(Array.from({ length: 9 }, (_, index) => [`l${index}`, link('a', 'link')]));

test.each([
  ['IMAGE_UNUSABLE', /has "\.\." in it/, { '../out': 'x' }],
  ['IMAGE_UNUSABLE', /"a" leads outside/, { a: link('/etc/passwd') }],
  ['IMAGE_UNUSABLE', /"a\/b" leads outside/, { 'a/b': link('../../c') }],
  ['IMAGE_UNUSABLE', /leads to no file/, { a: link('missing', 'link') }],
  ['IMAGE_UNUSABLE', /has no files/, {}],
  ['IMAGE_UNUSABLE', /more than 8 MiB/, { a: Buffer.alloc(9 * MIB) }],
  ['IMAGE_UNUSABLE', /more than 8 MiB/, { a: Buffer.alloc(MIB), ...hardLinks }],
  ['ARCHIVE_TOO_LARGE', /1 MiB/, Buffer.alloc(MIB + 1)],
  ['FETCH_FAILED', /Cannot pull.*tar/, Buffer.alloc(2000, 'not a tar')],
  ['FETCH_FAILED', /Cannot pull/, gzipSync('cut').subarray(0, 12)],
])('%s %s leaves nothing', async (code, message, layer) => {
  const { service, directory } = await startStorage({ STORAGE_MAX_ARCHIVE_SIZE_MIB: '1' });
  const { image } = await registryWith([layer]);
  const error = await service.importImage({ oci: { image }, namespace }).catch((failure) => failure);
  expect(error).toMatchObject({ code, message: expect.stringMatching(message) });
  expect(filesIn(directory)).toEqual([]);
});

test.each([
  ['tar', (bytes) => bytes],
  ['gzip', (bytes) => gzipSync(bytes, { level: 0 })],
  ['zstd', zstdCompressSync],
])('a %s layer or a manifest that does not match its digest is refused', async (_, compress) => {
  const { service } = await startStorage();
  const [real, forged] = await Promise.all(['a', 'b'].map(async (a) => compress(await tarOf({ a }))));
  const padded = Buffer.concat([real, Buffer.alloc(512)]);
  const { image } = await registryWith([padded], (_, response) => response.end(forged));
  for (const [digest, what] of [
    [undefined, 'a layer'],
    [`sha256:${sha256('other')}`, 'a manifest'],
  ]) {
    await expect(service.importImage({ oci: { image, digest }, namespace })).rejects.toMatchObject({
      code: 'CHECKSUM_MISMATCH',
      message: expect.stringContaining(what),
    });
  }
});

test('a login goes to the registry, and not to where it redirects a layer, even if that asks', async () => {
  const { service } = await startStorage();
  const store = await serverWith((_, response) => response.writeHead(401, { 'www-authenticate': 'Basic' }).end());
  const registry = await registryWith([{ a: '' }], (_, response, { headers }) =>
    response.writeHead(headers.authorization ? 307 : 401, { location: store.url, 'www-authenticate': 'Basic' }).end(),
  );
  const oci = { image: registry.image, logins: [{ username: 'me', password: 'secret' }] };
  await expect(service.importImage({ oci, namespace })).rejects.toThrow('does not let app be pulled');
  expect(registry.requests.at(-1).headers.authorization).toBe(`Basic ${btoa('me:secret')}`);
  expect(store.requests.map(({ headers }) => headers.authorization)).toEqual([undefined]);
});

test('images unpack six at once and two for a namespace, and a stalled one gives up its turn', async () => {
  const { service, clock, directory } = await startStorage();
  const stalled = await registryWith([{ a: '' }], (blob, response) => response.write(blob.subarray(0, 20)));
  const working = await registryWith([{ a: '' }]);
  const pull = ({ image }, [namespace, refreshKey]) => service.importImage({ oci: { image }, refreshKey, namespace });
  const stall = (keys) => Promise.allSettled(keys.map((key) => pull(stalled, key)));
  const layersAsked = () => stalled.requests.filter(({ url }) => url.includes('/blobs/')).length;
  const first = stall(['a1', 'a2', 'a3', 'a4', 'a5', 'a6']);
  await eventually(() => expect([stalled.requests.length, layersAsked()]).toEqual([8, 2]));
  await pull(working, 'z1');
  const second = stall(['b1', 'b2', 'c1', 'c2', 'd1']);
  await eventually(() => expect([stalled.requests.length, layersAsked()]).toEqual([17, 6]));
  await clock.advance(100_000);
  const waiting = pull(working, 'z2');
  await eventually(() => expect(working.requests).toHaveLength(3));
  await clock.advance(140_000);
  for (const { reason } of [...(await first), ...(await second)]) expect(reason.message).toContain('more than 240 s');
  await waiting;
  expect(filesIn(directory)).toHaveLength(2);
});

test("an image's copy is named by its Package until a newer one replaces it", () => {
  const oci = { image: 'registry.example/app:1', subPath: 'a' };
  const pkg = { metadata: { namespace, uid: 'u', generation: 2 }, spec: { deployment: { oci } } };
  const copy = (refreshKey, changes) => ({ id: importId({ namespace, refreshKey, oci: { ...oci, ...changes } }) });
  const [older, current, other] = [copy('u/1'), copy('u/2'), copy('u/2', { subPath: 'b' })];
  expect(unnamedArchives([older, other], [pkg], () => undefined)).toEqual([other]);
  expect(unnamedArchives([older, current], [pkg], () => undefined)).toEqual([older]);
});
