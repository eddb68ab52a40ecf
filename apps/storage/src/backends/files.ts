import { createHash } from 'node:crypto';
import { open } from 'node:fs/promises';
import { errorCode } from '@isomer/service';

/** Another replica may remove a file between any two steps. */
export async function unlessMissing<T>(work: Promise<T>): Promise<T | undefined> {
  try {
    return await work;
  } catch (error) {
    if (errorCode(error) === 'ENOENT' || errorCode(error) === 'ENOTDIR') return undefined;
    throw error;
  }
}

/** Puts a file's content, or a folder's names, on the disk. */
export async function sync(path: string): Promise<void> {
  const handle = await open(path, 'r');
  await handle.sync().finally(() => handle.close());
}

export async function writeMeasured(path: string, content: AsyncIterable<Uint8Array>) {
  const file = await open(path, 'wx', 0o600);
  try {
    const digest = createHash('sha256');
    let size = 0;
    for await (const chunk of content) {
      digest.update(chunk);
      size += chunk.length;
      await file.appendFile(chunk);
    }
    return { sha256: digest.digest('hex'), size };
  } finally {
    await file.close();
  }
}
