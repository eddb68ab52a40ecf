import { randomBytes } from 'node:crypto';
import { mkdir, readFile, rename, rm, writeFile } from 'node:fs/promises';
import { describeError, errorCode, PlatformError } from '@isomer/service';
import { tryLock } from './lock.ts';
import { readRecord, recordPath } from './record.ts';

/** Readable by this user alone, and never seen half written. */
export async function writePrivately(path: string, text: string): Promise<void> {
  await writeFile(`${path}.new`, text, { mode: 0o600, flush: true });
  await rename(`${path}.new`, path);
}

function unusable(path: string, problem: string, cause?: unknown): PlatformError {
  return new PlatformError('DATA_DIRECTORY', `Cannot use ${path}: ${problem}.`, {
    hint: 'Restore it as a file that this user can read. Or delete it to have a new one made, which voids the old one.',
    cause,
  });
}

/** Only a missing file is absent: one that cannot be read must not be replaced. */
export async function readIfPresent(path: string): Promise<string | undefined> {
  try {
    return (await readFile(path, 'utf8')).trim();
  } catch (cause) {
    if (errorCode(cause) === 'ENOENT') return undefined;
    throw unusable(path, describeError(cause), cause);
  }
}

/** A random secret, which is made once. */
export async function loadSecret(path: string): Promise<string> {
  const existing = await readIfPresent(path);
  if (existing === '') throw unusable(path, 'it is empty');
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
