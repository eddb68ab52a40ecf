import { randomUUID } from 'node:crypto';
import { mkdir, readdir, rm, stat, utimes } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { type Clock, describeError, type Logger, PlatformError } from '@isomer/service';
import { unlessMissing } from './files.ts';

/** No namespace has an underscore. */
const PARENT = '_partial';
const TEND_EVERY_MS = 10 * 60_000;
const ABANDONED_AFTER_MS = 60 * 60_000;

/**
 * One replica's folder for unfinished files. Replicas share a volume during a rolling update, so each empties only its
 * own, and removes another's once that has shown no sign of life for an hour.
 */
export class Scratch {
  readonly directory: string;

  private constructor(directory: string) {
    this.directory = directory;
  }

  static async open(root: string, replica: string): Promise<Scratch> {
    const scratch = new Scratch(join(root, PARENT, `of-${encodeURIComponent(replica)}`));
    try {
      await rm(scratch.directory, { recursive: true, force: true });
      await scratch.#tend();
    } catch (cause) {
      const hint = 'Set STORAGE_DIRECTORY to a folder that this user can write to.';
      throw new PlatformError('STORAGE_UNUSABLE', `Cannot keep archives in ${root} (${describeError(cause)}).`, {
        hint,
        cause,
      });
    }
    return scratch;
  }

  newPath(): string {
    return join(this.directory, randomUUID());
  }

  /** Lends a new path, and afterwards removes whatever is there. */
  async withPath<T>(use: (path: string) => Promise<T>): Promise<T> {
    const path = this.newPath();
    try {
      return await use(path);
    } finally {
      await rm(path, { recursive: true, force: true });
    }
  }

  /** Returns the function that ends it. */
  keepTended(clock: Clock, log: Logger): () => void {
    const tend = () => {
      cancel = clock.after(TEND_EVERY_MS, tend);
      this.#tend().catch((error: unknown) =>
        log.warn({ reason: describeError(error) }, 'could not tidy partial files'),
      );
    };
    let cancel = clock.after(TEND_EVERY_MS, tend);
    return () => cancel();
  }

  async #tend(): Promise<void> {
    // The disk stamps these folders too, so this is real time.
    const now = new Date();
    await mkdir(this.directory, { recursive: true, mode: 0o700 });
    await utimes(this.directory, now, now);
    const parent = dirname(this.directory);
    for (const name of await readdir(parent)) {
      const stats = await unlessMissing(stat(join(parent, name)));
      if (!stats || now.getTime() - stats.mtimeMs < ABANDONED_AFTER_MS) continue;
      await rm(join(parent, name), { recursive: true, force: true });
    }
  }
}
