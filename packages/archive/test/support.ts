import {
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  realpathSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { crc32, deflateRawSync } from 'node:zlib';
import { afterAll } from '@jest/globals';

const scratch = realpathSync(mkdtempSync(join(tmpdir(), 'isomer-archive-')));
afterAll(() => rmSync(scratch, { recursive: true }));

/** A new folder. A value is a file's text, `{ link }`, or `{}` for an empty folder. */
export function folderWith(tree = {}) {
  const root = mkdtempSync(join(scratch, 'tree-'));
  for (const [name, value] of Object.entries(tree)) {
    const path = join(root, name);
    mkdirSync(dirname(path), { recursive: true });
    if (typeof value === 'string') writeFileSync(path, value);
    else if (value.link) symlinkSync(value.link, path);
    else mkdirSync(path);
  }
  return root;
}

/** The reverse of `folderWith`. */
export function treeOf(root, prefix = '') {
  const tree = {};
  for (const entry of readdirSync(join(root, prefix), { withFileTypes: true })) {
    const name = prefix + entry.name;
    if (entry.isSymbolicLink()) tree[name] = { link: readlinkSync(join(root, name)) };
    else if (entry.isFile()) tree[name] = readFileSync(join(root, name), 'utf8');
    else Object.assign(tree, readdirSync(join(root, name)).length > 0 ? treeOf(root, `${name}/`) : { [name]: {} });
  }
  return tree;
}

function fields(...pairs) {
  return Buffer.concat(
    pairs.map(([size, value]) => {
      const field = Buffer.alloc(size);
      field.writeUIntLE(value, 0, size);
      return field;
    }),
  );
}

/** Writes a zip field by field, since no library will make a wrong one. */
export function zipWith(entries) {
  const [locals, centrals] = [[], []];
  for (const { name, link, text = link ?? '', host = 3, flags = 0, method = 8, extra = '', ...lies } of entries) {
    const [rawName, data] = [Buffer.from(name), deflateRawSync(text)];
    const { crc = crc32(text), size = Buffer.byteLength(text), offset = Buffer.concat(locals).length } = lies;
    const attributes = host === 3 ? (link ? 0o120777 : 0o100644) * 0x10000 : 0;
    const shared = fields(
      [2, 20],
      [2, flags],
      [2, method],
      [4, 0],
      [4, crc],
      [4, data.length],
      [4, size],
      [2, rawName.length],
    );
    centrals.push(
      fields([4, 0x02014b50], [1, 20], [1, host]),
      shared,
      fields([2, extra.length], [6, 0], [4, attributes], [4, offset]),
      rawName,
      Buffer.from(extra),
    );
    if (lies.offset === undefined) locals.push(fields([4, 0x04034b50]), shared, fields([2, 0]), rawName, data);
  }
  const [body, directory] = [Buffer.concat(locals), Buffer.concat(centrals)];
  const end = fields(
    [4, 0x06054b50],
    [4, 0],
    [2, entries.length],
    [2, entries.length],
    [4, directory.length],
    [4, body.length],
    [2, 0],
  );
  const file = join(folderWith(), 'made.zip');
  writeFileSync(file, Buffer.concat([body, directory, end]));
  return file;
}
