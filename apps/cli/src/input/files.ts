import { createReadStream } from 'node:fs';
import { stat } from 'node:fs/promises';
import { readAtMost } from '@isomer/platform-client/read';
import { describeError, errorCode, PlatformError } from '@isomer/service/errors';

const REASONS: Record<string, [reason: string, hint: string]> = {
  ENOENT: ['it does not exist', 'Check the path.'],
  ENOTDIR: ['it does not exist', 'Check the path.'],
  EISDIR: ['it is a folder', 'Name a file.'],
  EACCES: ['permission was denied', 'Check who may read it.'],
};

export function cannotRead(path: string, cause: unknown): PlatformError {
  const [reason, hint] = REASONS[errorCode(cause) ?? ''] ?? [describeError(cause), 'Check the path.'];
  return new PlatformError('UNREADABLE', `Cannot read ${path}: ${reason}.`, { hint, cause });
}

export function statOf(path: string) {
  return stat(path).catch((cause: unknown) => {
    throw cannotRead(path, cause);
  });
}

/** Reads as a stream, so that a pipe such as `<(command)` works too. */
export async function readUserFile(path: string, maxBytes: number): Promise<Buffer> {
  try {
    return await readAtMost(createReadStream(path), maxBytes, path);
  } catch (error) {
    throw error instanceof PlatformError ? error : cannotRead(path, error);
  }
}
