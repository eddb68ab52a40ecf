import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { unlessAborted } from '@isomer/service/abort';
import { describeError, PlatformError } from '@isomer/service/errors';
import { redactText, redactValue } from '@isomer/service/redact';

const PART_SECONDS = 20;
const PARTS_AT_ONCE = 8;
const MAX_BUNDLE_MIB = 256;

export interface Omission {
  part: string;
  reason: string;
}

/** A folder of parts. One that cannot be read is noted, and costs none of the others. */
export class Bundle {
  readonly files: string[] = [];
  readonly omissions: Omission[] = [];
  readonly #folder: string;
  readonly #known: readonly string[];
  readonly #waiting: (() => void)[] = [];
  #reading = 0;
  #bytes = 0;
  #failure: PlatformError | undefined;

  /** `known` are secrets that this command holds. */
  constructor(folder: string, known: readonly string[]) {
    this.#folder = folder;
    this.#known = known;
  }

  readonly redact = (text: string): string => redactText(text, this.#known);

  /** JSON of our own making. */
  json(value: unknown): string {
    return `${JSON.stringify(redactValue(value, this.redact), null, 2)}\n`;
  }

  omit(part: string, why: unknown): void {
    this.omissions.push({ part, reason: this.redact(describeError(why)) });
  }

  /** Resolves to nothing if it fails or takes too long. */
  async read<T>(
    part: string,
    read: (signal: AbortSignal) => Promise<T>,
    seconds = PART_SECONDS,
  ): Promise<T | undefined> {
    if (this.#reading < PARTS_AT_ONCE) this.#reading++;
    else await new Promise<void>((resolve) => this.#waiting.push(resolve));
    const signal = AbortSignal.timeout(seconds * 1000);
    try {
      return await unlessAborted(read(signal), signal);
    } catch (error) {
      return void this.omit(part, signal.aborted ? `There was no answer within ${seconds} s.` : error);
    } finally {
      const next = this.#waiting.shift();
      if (next) next();
      else this.#reading--;
    }
  }

  /** `read` gives text that it has redacted. */
  async add(file: string, read: (signal: AbortSignal) => Promise<string | undefined>, seconds?: number): Promise<void> {
    const text = await this.read(file, read, seconds);
    if (text === undefined) return;
    const bytes = this.#bytes + Buffer.byteLength(text);
    if (bytes > MAX_BUNDLE_MIB * 2 ** 20)
      return this.omit(file, `The bundle is full, at ${MAX_BUNDLE_MIB} MiB. Narrow it with -n.`);
    this.#bytes = bytes;
    this.write(file, text);
  }

  /** A disk that refuses one part fails the whole. No write is left under way, to bring back a folder that was removed. */
  write(file: string, text: string): void {
    if (this.#failure) throw this.#failure;
    // Names come from a server.
    const name = file.replace(/[^\w./-]|\.(?=\.)/g, '_');
    const path = join(this.#folder, name);
    try {
      mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
      writeFileSync(path, text, { mode: 0o600 });
    } catch (cause) {
      this.#failure = unwritable(cause);
      throw this.#failure;
    }
    this.files.push(name);
  }
}

export function unwritable(cause: unknown): PlatformError {
  const hint = 'Give --output a folder that you can write to, on a disk with room.';
  return new PlatformError('UNWRITABLE', `Cannot write the bundle (${describeError(cause)}).`, { hint, cause });
}
