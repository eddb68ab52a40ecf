// Reads a zip's table of contents, and refuses whatever is unsafe or too large before anything is written.
import { isUtf8 } from 'node:buffer';
import { posix } from 'node:path';
import { crc32 } from 'node:zlib';
import { errorCode, PlatformError } from '@isomer/service/errors';
import { type Entry, getFileNameLowLevel, openPromise, type ZipFile } from 'yauzl';
import { corrupt, quote, tooLarge, unsafe } from './errors.ts';
import { type Limits, MAX_PATH_BYTES } from './limits.ts';

export interface Contents {
  /** Parents come before their children. */
  folders: Set<string>;
  files: Map<string, Entry>;
  links: Map<string, Entry>;
}

const UTF8_NAME_FLAG = 0x800;
const DOS_FOLDER_FLAG = 0x10;
const UNIX_HOSTS = [3, 19];
const [TYPE_MASK, FOLDER_TYPE, LINK_TYPE] = [0o170000, 0o040000, 0o120000];

export function unixMode(entry: Entry): number {
  return UNIX_HOSTS.includes(entry.versionMadeBy >> 8) ? entry.externalFileAttributes >>> 16 : 0;
}

/** With "/" for the backslashes that some Windows tools write. */
function rawName({ generalPurposeBitFlag, fileNameRaw, extraFields }: Entry): string {
  // macOS writes UTF-8 names without saying so.
  const flags = generalPurposeBitFlag | (isUtf8(fileNameRaw) ? UTF8_NAME_FLAG : 0);
  return getFileNameLowLevel(flags, fileNameRaw, extraFields, false);
}

/** Empty for the root itself. */
function safeName(raw: string): string {
  const parts = raw.split('/').filter((part) => part !== '' && part !== '.');
  if (parts.length === 0) return '';
  if (/^\/|^[a-z]:/i.test(raw) || parts.includes('..')) throw unsafe(`the entry ${quote(raw)} is outside its root`);
  if (raw.includes('\0') || Buffer.byteLength(raw) > MAX_PATH_BYTES) throw unsafe(`${quote(raw)} is not a usable name`);
  return parts.join('/');
}

function addFolder(folders: Set<string>, name: string): void {
  if (name === '.' || folders.has(name)) return;
  addFolder(folders, posix.dirname(name));
  folders.add(name);
}

function checkReadable(name: string, entry: Entry): void {
  if (entry.canDecodeFileData()) return;
  const problem = entry.isEncrypted() ? 'has a password' : `uses compression method ${entry.compressionMethod}`;
  const hint = 'Make the zip again with ordinary (deflate) compression and no password.';
  throw new PlatformError('ARCHIVE_UNSUPPORTED', `The zip's entry ${quote(name)} ${problem}.`, { hint });
}

function addEntry({ folders, files, links }: Contents, entry: Entry): void {
  const raw = rawName(entry);
  // Parsed, these can take forty times their size in the zip, and nothing needs them again.
  entry.extraFields = [];
  const name = safeName(raw);
  if (name === '' || name.split('/')[0] === '__MACOSX') return;
  const type = unixMode(entry) & TYPE_MASK;
  const isFolder =
    raw.endsWith('/') || type === FOLDER_TYPE || (!type && entry.externalFileAttributes & DOS_FOLDER_FLAG);
  addFolder(folders, isFolder ? name : posix.dirname(name));
  if (isFolder) return;
  checkReadable(name, entry);
  // Of two entries with one name the later counts, as when a zip has been added to.
  files.delete(name);
  links.delete(name);
  (type === LINK_TYPE ? links : files).set(name, entry);
}

async function* entriesOf(zip: ZipFile): AsyncGenerator<Entry> {
  try {
    yield* zip.eachEntry();
  } catch (cause) {
    throw corrupt('its table of contents cannot be read', cause);
  }
}

export async function readContents(zip: ZipFile, { maxEntries, maxBytes }: Limits): Promise<Contents> {
  const contents: Contents = { folders: new Set(), files: new Map(), links: new Map() };
  const { folders, files, links } = contents;
  let bytes = 0;
  let packedBytes = 0;
  for await (const entry of entriesOf(zip)) {
    addEntry(contents, entry);
    // These sizes can be trusted: reading an entry fails as soon as it outgrows its own.
    bytes += entry.uncompressedSize;
    if (bytes > maxBytes) throw tooLarge(`it unpacks to more than ${maxBytes} bytes`);
    packedBytes += entry.compressedSize;
    if (packedBytes > zip.fileSize) throw corrupt('its entries overlap, or run past its end');
    if (Math.max(zip.entryCount, folders.size + files.size + links.size) > maxEntries) {
      throw tooLarge(`it has more than ${maxEntries} entries`);
    }
  }
  for (const folder of folders) {
    if (links.has(folder)) throw unsafe(`it has entries under the link ${quote(folder)}`);
    if (files.has(folder)) throw corrupt(`${quote(folder)} is both a file and a folder`);
  }
  return contents;
}

/** An entry's bytes, checked against its CRC, which yauzl does not look at. */
export async function* readEntry(zip: ZipFile, name: string, entry: Entry): AsyncGenerator<Buffer> {
  let crc = 0;
  try {
    for await (const chunk of await zip.openReadStreamPromise(entry)) {
      crc = crc32(chunk, crc);
      yield chunk;
    }
  } catch (cause) {
    throw corrupt(`${quote(name)} cannot be read`, cause);
  }
  if (crc !== entry.crc32) throw corrupt(`${quote(name)} does not match its checksum`);
}

export async function openZip(file: string): Promise<ZipFile> {
  try {
    return await openPromise(file, { autoClose: false, decodeStrings: false });
  } catch (cause) {
    // Only the system's own errors, such as a missing file, have a code.
    throw errorCode(cause) ? cause : corrupt('it is cut short, or is not a zip', cause);
  }
}
