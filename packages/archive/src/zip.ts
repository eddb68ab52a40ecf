import type { Readable } from 'node:stream';
import { ZipFile } from 'yazl';

export type ZipEntry =
  | { type: 'file'; name: string; executable: boolean; open(): Readable }
  | { type: 'link'; name: string; target: string }
  | { type: 'empty-folder'; name: string };

/** The same entries always give the same bytes. One file is open at a time, and none once the stream has closed. */
export function zipOf(entries: Iterable<ZipEntry>): Readable {
  // A zip's own timestamps are in local time, so this is the same in every time zone.
  const fixedTime = { mtime: new Date(2000, 0, 1), forceDosTimestamp: true };
  const zip = new ZipFile();
  const bytes = zip.outputStream as Readable;
  let reading: Readable | undefined;
  const fail = (error: Error) => bytes.destroy(error);
  zip.on('error', fail);
  bytes.once('close', () => reading?.destroy());
  for (const entry of entries) {
    if (entry.type === 'empty-folder') {
      zip.addEmptyDirectory(entry.name, { ...fixedTime, mode: 0o040755 });
    } else if (entry.type === 'link') {
      zip.addBuffer(Buffer.from(entry.target), entry.name, { ...fixedTime, mode: 0o120777, compress: false });
    } else {
      zip.addReadStreamLazy(entry.name, { ...fixedTime, mode: entry.executable ? 0o100755 : 0o100644 }, (give) => {
        if (bytes.destroyed) return;
        reading = entry.open().on('error', fail);
        give(null, reading);
      });
    }
  }
  zip.end();
  return bytes;
}
