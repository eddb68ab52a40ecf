import { createHash } from 'node:crypto';
import { writeFile } from 'node:fs/promises';
import type { ExportEnd, ExportLine } from '@isomer/protocol/tenant-api';
import { describeError, errorCode, PlatformError } from '@isomer/service/errors';

const NEWLINE = 0x0a;
/** Far more than an `end` or an `error` takes. Only so much is held back from the checksum. */
const MAX_LAST_LINE_BYTES = 16 * 1024;

function incomplete(reason: string, cause?: unknown): PlatformError {
  return new PlatformError('EXPORT_INCOMPLETE', `The store's data did not arrive whole: ${reason}`, {
    hint: 'Check the platform with `isomer check`, then run this again.',
    cause,
  });
}

function parseLine(line: Buffer): ExportLine | undefined {
  try {
    return JSON.parse(line.toString()) ?? undefined;
  } catch {
    return undefined;
  }
}

/** Saves the controller's lines as they are, and fails unless the last one vouches for all before it. */
export async function saveStoreData(source: AsyncIterable<Buffer>, file: string): Promise<ExportEnd> {
  const digest = createHash('sha256');
  let tail: Buffer = Buffer.alloc(0);
  async function* watched() {
    try {
      for await (const chunk of source) {
        const unhashed = Buffer.concat([tail, chunk]);
        const cut = Math.max(0, unhashed.length - MAX_LAST_LINE_BYTES);
        digest.update(unhashed.subarray(0, cut));
        tail = unhashed.subarray(cut);
        yield chunk;
      }
    } catch (error) {
      throw incomplete(`the connection broke (${errorCode(error) ?? describeError(error)}).`, error);
    }
  }
  await writeFile(file, watched(), { mode: 0o600 });
  const start = tail.subarray(0, -1).lastIndexOf(NEWLINE) + 1;
  const last = parseLine(tail.subarray(start));
  if (last?.type === 'error') throw incomplete(last.error);
  if (last?.type !== 'end') throw incomplete('it stops before its end.');
  if (digest.update(tail.subarray(0, start)).digest('hex') !== last.sha256) throw incomplete('its checksum is wrong.');
  return last;
}
