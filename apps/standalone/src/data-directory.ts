import { randomBytes } from 'node:crypto';
import { mkdir, readFile, rename, rm, writeFile } from 'node:fs/promises';
import { describeError, PlatformError } from '@isomer/service';
import { tryLock } from './lock.ts';
import { readRecord, recordPath } from './record.ts';

/** Readable by this user alone, and never seen half written. */
export async function writePrivately(path: string, text: string): Promise<void> {
  await writeFile(`${path}.new`, text, { mode: 0o600, flush: true });
  await rename(`${path}.new`, path);
}

export function readIfPresent(path: string): Promise<string | undefined> {
  return readFile(path, 'utf8').then(
    (text) => text.trim() || undefined,
    () => undefined,
  );
}

/** A random secret, which is made once. */
export async function loadSecret(path: string): Promise<string> {
  const existing = await readIfPresent(path);
  if (existing) return existing;
  const secret = randomBytes(32).toString('base64url');
  await writePrivately(path, secret);
  return secret;
}

/** Makes the data directory this platform's alone, until the result is disposed of. */
export async function claimDataDirectory(directory: string): Promise<Disposable> {
  let lock: Disposable | undefined;
  try {
    await mkdir(directory, { recursive: true, mode: 0o700 });
    lock = tryLock(directory);
  } catch (cause) {
    throw new PlatformError('DATA_DIRECTORY', `Cannot use ${directory} for data: ${describeError(cause)}.`, {
      hint: 'Name a folder that you can write to, with --data-dir or ISOMER_HOME.',
      cause,
    });
  }
  if (lock) {
    await rm(recordPath(directory), { force: true });
    return lock;
  }
  const running = await readRecord(directory);
  const where = running ? ` (pid ${running.pid}, ${running.routerUrl})` : '';
  throw new PlatformError('ALREADY_RUNNING', `A platform is already running on ${directory}${where}.`, {
    hint: 'Use that one, stop it, or give this one its own --data-dir and --port.',
  });
}
