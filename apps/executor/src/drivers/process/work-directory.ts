import { mkdir, readdir, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { describeError, type Logger, PlatformError } from '@isomer/service';

const MARKER = '.isomer-work';

/** A platform that was killed leaves its instances' Secrets here. A folder that is someone else's is never emptied. */
export async function resetWorkDirectory(directory: string, log: Logger): Promise<void> {
  await mkdir(directory, { recursive: true, mode: 0o700 });
  const names = await readdir(directory);
  if (names.length > 0 && !names.includes(MARKER)) {
    throw new PlatformError('WORK_DIRECTORY', `${directory} would be emptied for instances, but holds other files.`, {
      hint: 'Move them, or give the platform a folder of its own.',
    });
  }
  await writeFile(join(directory, MARKER), '');
  for (const name of names.filter((name) => name !== MARKER)) {
    // A function can make a folder read-only. New folders have new names, so it is in nothing's way.
    await rm(join(directory, name), { recursive: true, force: true, maxRetries: 3 }).catch((error: unknown) =>
      log.warn({ cause: describeError(error) }, "earlier instances' files could not be removed"),
    );
  }
}
