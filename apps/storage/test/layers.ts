import { buffer } from 'node:stream/consumers';
import { pack } from 'tar-stream';

/** A tar of `entries`: for each name, a file's content or the fields of a tar header. */
export function tarOf(entries) {
  const tar = pack();
  for (const [name, entry] of Object.entries(entries)) {
    if (typeof entry === 'string' || Buffer.isBuffer(entry)) tar.entry({ name }, entry);
    else tar.entry({ name, ...entry }, entry.content);
  }
  tar.finalize();
  return buffer(tar);
}
