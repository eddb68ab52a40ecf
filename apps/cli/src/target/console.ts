import { readFile } from 'node:fs/promises';
import { signInUrl } from '@isomer/console/codes';
import { PlatformError } from '@isomer/service/errors';
import { consoleKeyPath, type PlatformRecord } from '@isomer/standalone/record';

export async function readConsoleKey({ dataDirectory }: PlatformRecord): Promise<string> {
  const path = consoleKeyPath(dataDirectory);
  try {
    return (await readFile(path, 'utf8')).trim();
  } catch (cause) {
    const hint =
      'Run this as the user who started the platform, or delete the file and restart `isomer up` for a new key.';
    throw new PlatformError('UNREADABLE', `Cannot read the console's key from ${path}.`, { hint, cause });
  }
}

/** A link that signs in, or for a user who cannot read the key, one that does not. Undefined if the console is off. */
export async function consoleLinkOf(record: PlatformRecord): Promise<string | undefined> {
  const key = record.consoleUrl && (await readConsoleKey(record).catch(() => undefined));
  return record.consoleUrl && key ? signInUrl(record.consoleUrl, key) : record.consoleUrl;
}
