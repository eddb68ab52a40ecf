import { createHash } from 'node:crypto';
import { createReadStream } from 'node:fs';
import { buffer } from 'node:stream/consumers';

/** How a zip starts: with its first entry or, if it is empty, with its end record. */
const ZIP_SIGNATURES = ['504b0304', '504b0506'];

/** Goes by the first bytes alone, so that a damaged zip is reported as one and not taken for source code. */
export async function isZip(file: string): Promise<boolean> {
  const start = await buffer(createReadStream(file, { end: 3 }));
  return ZIP_SIGNATURES.includes(start.toString('hex'));
}

/** In lower-case hex. */
export async function sha256File(file: string): Promise<string> {
  const digest = createHash('sha256');
  for await (const chunk of createReadStream(file)) digest.update(chunk);
  return digest.digest('hex');
}
