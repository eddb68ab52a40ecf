import { randomUUID } from 'node:crypto';
import { type FileHandle, open, unlink } from 'node:fs/promises';
import { join } from 'node:path';

const READ_BYTES = 64 * 1024;

/** A private file with no name, so not even `kill -9` leaves it behind. */
export async function openSpoolFile(directory: string): Promise<FileHandle> {
  const path = join(directory, `hmac-body-${randomUUID()}`);
  const file = await open(path, 'wx+', 0o600);
  try {
    await unlink(path);
  } catch (error) {
    await file.close();
    throw error;
  }
  return file;
}

/** Reads by position, so several readers can share the file. */
export async function* readSpoolFile(file: FileHandle, size: number): AsyncGenerator<Buffer> {
  for (let position = 0; position < size; ) {
    const buffer = Buffer.allocUnsafe(Math.min(READ_BYTES, size - position));
    const { bytesRead } = await file.read(buffer, 0, buffer.length, position);
    if (bytesRead === 0) throw new Error(`The spooled body ends after ${position} of its ${size} bytes.`);
    position += bytesRead;
    yield buffer.subarray(0, bytesRead);
  }
}
