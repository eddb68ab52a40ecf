import { type FSWatcher, watch } from 'node:fs';
import { readdir, realpath } from 'node:fs/promises';
import { basename, dirname, join, resolve } from 'node:path';
import { describeError, errorCode, PlatformError } from '@isomer/service/errors';
import { IGNORE_FILE, type Include, parseIgnoreRules, readIgnoreRules } from '../input/ignore-rules.ts';

/** One save is several events, and a formatter or a checkout is many. */
const QUIET_MS = 150;
const LONGEST_DELAY_MS = 2000;
const MAX_WATCHED_FOLDERS = 5000;
const EDITOR_FILE = /^\.#|^#.*#$|~$|\.sw[a-p]$|^4913$|___jb_\w+___$/;

/**
 * Notices the next change to some files and folders. It watches the folders that hold them, because editors save by
 * replacing a file. It is used once and then made anew, which picks up new folders and new ignore rules.
 */
export class NextChange {
  readonly #changed = new AbortController();
  readonly #watchers: FSWatcher[] = [];
  #quiet: NodeJS.Timeout | undefined;
  #overdue: NodeJS.Timeout | undefined;

  /** Aborts once something has changed and things have gone quiet. */
  get signal(): AbortSignal {
    return this.#changed.signal;
  }

  /** `isLitter` is asked about paths inside a folder. */
  async add(path: string, isLitter?: (path: string) => boolean): Promise<void> {
    for (const place of new Set([resolve(path), await realpath(path).catch(() => resolve(path))])) {
      this.#watch(dirname(place), (name) => name === basename(place));
    }
    // The deploy reports an ignore file that cannot be read.
    const include = await readIgnoreRules(path).catch(() => parseIgnoreRules(''));
    await this.#addFolder(path, '', (inner, isDirectory) => include(inner, isDirectory) && !isLitter?.(inner));
  }

  close(): void {
    for (const watcher of this.#watchers) watcher.close();
    clearTimeout(this.#quiet);
    clearTimeout(this.#overdue);
  }

  async #addFolder(root: string, prefix: string, include: Include): Promise<void> {
    const folder = join(root, prefix);
    const matters = (name: string) =>
      name === IGNORE_FILE || (!EDITOR_FILE.test(name) && include(prefix + name, false));
    if (!this.#watch(`${folder}/`, matters)) return;
    // An install shows at the top of node_modules, and what is below it can be vast.
    if (basename(prefix) === 'node_modules') return;
    for (const entry of await readdir(folder, { withFileTypes: true }).catch(() => [])) {
      const path = prefix + entry.name;
      if (entry.isDirectory() && include(path, true)) await this.#addFolder(root, `${path}/`, include);
    }
  }

  /** Returns false if there is no such folder. */
  #watch(folder: string, matters: (name: string) => boolean): boolean {
    try {
      if (this.#watchers.length >= MAX_WATCHED_FOLDERS) throw new Error(`it has over ${MAX_WATCHED_FOLDERS} folders`);
      const watcher = watch(folder, (_, name) => {
        if (!name || matters(name)) this.#notice();
      });
      this.#watchers.push(watcher.on('error', () => this.#notice()));
      return true;
    } catch (cause) {
      if (errorCode(cause) === 'ENOENT' || errorCode(cause) === 'ENOTDIR') return false;
      const hint = `Name the folders that need no deploying in ${IGNORE_FILE}.`;
      throw new PlatformError('CANNOT_WATCH', `Cannot watch ${folder}: ${describeError(cause)}.`, { hint, cause });
    }
  }

  #notice(): void {
    const report = () => this.#changed.abort();
    clearTimeout(this.#quiet);
    this.#quiet = setTimeout(report, QUIET_MS);
    this.#overdue ??= setTimeout(report, LONGEST_DELAY_MS);
  }
}
