import { randomBytes } from 'node:crypto';
import { mkdirSync, writeFileSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { isZip, unpack } from '@isomer/archive';
import type { StorageClient } from '@isomer/protocol/storage';
import { describeError } from '@isomer/service';
import { asProblem, Problem } from '../../problem.ts';
import type { Revision } from '../../revisions/revision.ts';

interface Entry {
  directory: string;
  /** The file or folder to load. */
  path: Promise<string>;
  cancel: AbortController;
}

const SAFE_FILENAME = /^(?!\.\.?$|package\.json$)[^/\\\0]{1,200}$/;

function filenameOf({ code, template }: Revision): string {
  if (code.filename && SAFE_FILENAME.test(code.filename)) return code.filename;
  return template.environment.spec.version === 1 ? 'user' : 'deployarchive';
}

const keepsArchive = ({ template, code }: Revision) => Boolean(template.environment.spec.keeparchive) && !code.isImage;
const keyOf = (revision: Revision) => `${revision.code.sha256} ${keepsArchive(revision)} ${filenameOf(revision)}`;

/** Each function's code on disk, put there once and shared by its instances. It holds only revisions in use. */
export class CodeCache {
  readonly #root: string;
  readonly #storage: StorageClient;
  readonly #byFunction = new Map<string, Map<string, Entry>>();

  constructor(root: string, storage: StorageClient) {
    this.#root = root;
    this.#storage = storage;
    mkdirSync(root, { recursive: true, mode: 0o700 });
    // Node looks upwards for a package.json, and must not find one that lies around the data directory.
    writeFileSync(join(root, 'package.json'), '{}\n');
  }

  pathOf(revision: Revision): Promise<string> {
    const { uid } = revision.function;
    const entries = this.#byFunction.get(uid) ?? new Map<string, Entry>();
    const key = keyOf(revision);
    const known = entries.get(key);
    if (known) return known.path;

    const directory = join(this.#root, randomBytes(8).toString('hex'));
    const cancel = new AbortController();
    const entry = { directory, cancel, path: this.#install(revision, directory, cancel.signal) };
    this.#byFunction.set(uid, entries.set(key, entry));
    entry.path.catch(() => (entries.get(key) === entry ? this.#drop(entries, key) : undefined));
    return entry.path;
  }

  retain(functionUid: string, revisions: readonly Revision[]): void {
    const entries = this.#byFunction.get(functionUid);
    if (!entries) return;
    const wanted = new Set(revisions.map(keyOf));
    for (const key of entries.keys()) if (!wanted.has(key)) void this.#drop(entries, key);
    if (entries.size === 0) this.#byFunction.delete(functionUid);
  }

  async #drop(entries: Map<string, Entry>, key: string): Promise<void> {
    const entry = entries.get(key);
    if (!entry) return;
    entries.delete(key);
    entry.cancel.abort();
    await entry.path.catch(() => {});
    // What cannot be removed now goes at the next start, with the rest of the work directory.
    await rm(entry.directory, { recursive: true, force: true }).catch(() => {});
  }

  async #install(revision: Revision, directory: string, signal: AbortSignal): Promise<string> {
    const file = join(directory, filenameOf(revision));
    const mayBeZip = await this.#fetch(revision, directory, file, signal).catch((error: unknown) => {
      throw asProblem(error, 'PackageUnavailable');
    });
    if (!mayBeZip || keepsArchive(revision) || !(await isZip(file))) return file;
    const unpacked = `${file}.d`;
    await unpack(file, unpacked).catch((error: unknown) => {
      throw new Problem('LoadFailed', `The package cannot be unpacked: ${describeError(error)}`);
    });
    await rm(file);
    return unpacked;
  }

  /** Returns false if the file is surely no zip. */
  async #fetch(
    { code, function: fn }: Revision,
    directory: string,
    file: string,
    signal: AbortSignal,
  ): Promise<boolean> {
    // A caller is waiting, and for so little data a trip to the thread pool takes longer than the write.
    mkdirSync(directory);
    if ('literal' in code.source) {
      const bytes = Buffer.from(code.source.literal, 'base64');
      writeFileSync(file, bytes);
      return bytes.toString('latin1', 0, 2) === 'PK';
    }
    const { sha256 } = await this.#storage.download(code.source.archiveId, file, { namespace: fn.namespace, signal });
    if (sha256 === code.sha256) return true;
    throw new Problem(
      'ChecksumMismatch',
      `The stored archive has SHA-256 ${sha256}, not ${code.sha256}. Deploy it again.`,
    );
  }
}
