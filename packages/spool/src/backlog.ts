import { MAX_BATCH_BYTES } from '@isomer/protocol/usage';
import { type Clock, describeError, errorCode, type Logger } from '@isomer/service';
import { Bell } from './bell.ts';
import { BLOCK_BYTES, type FileFacts, type Folder } from './folder.ts';
import { type Frame, readFrames } from './frames.ts';
import type { Counts, Levels } from './metrics.ts';

/** For batches that the disk has yet to take: over a million calls. */
export const MAX_HELD_BYTES = 64 * 2 ** 20;
const WRITE_AGAIN_MS = 1000;
/** Other failures, such as having too many files open, pass. */
const UNREADABLE = ['EIO', 'EACCES', 'EISDIR', 'EBADMSG'];

/** One file, or what is to become one. */
export interface Parcel extends FileFacts {
  /** The indexes of the frames that need not be sent again. */
  settled?: Set<number>;
  /** How often billing has failed on it. */
  faults?: number;
  isDamaged?: boolean;
}

export interface BacklogOptions {
  folder: Folder;
  maxBytes: number;
  hasRoom: boolean;
  counts: Counts;
  clock: Clock;
  log: Logger;
}

const spaceFor = ({ bytes }: FileFacts) => Math.ceil(bytes / BLOCK_BYTES) * BLOCK_BYTES;

/** The batches that nobody else has yet, in the order in which they go. */
export class Backlog implements Levels {
  /** Rings when a parcel becomes ready or goes. */
  readonly changed: Bell;
  batches = 0;
  readonly #options: BacklogOptions;
  readonly #parcels = new Map<string, Parcel>();
  /** The content of those that are not on disk. */
  readonly #held = new Map<Parcel, Buffer>();
  #diskBytes = 0;
  #heldBytes = 0;
  #isDiskFailing: boolean;
  #writing: Promise<void> | undefined;
  #cancelRetry: (() => void) | undefined;
  #isStopped = false;

  constructor(options: BacklogOptions) {
    this.#options = options;
    this.#isDiskFailing = !options.hasRoom;
    this.changed = new Bell(options.clock);
    this.#write();
  }

  get bytes(): number {
    return this.#diskBytes + this.#heldBytes;
  }

  get heldBatches(): number {
    return this.#held.size;
  }

  get oldestMs(): number {
    const now = this.#options.clock.now();
    return this.#parcels.values().reduce((most, { sealedAt }) => Math.max(most, now - sealedAt), 0);
  }

  /** A disk that hangs refuses nothing, and shows in what piles up before it. */
  get isFull(): boolean {
    return this.#isDiskFailing || this.#diskBytes >= this.#options.maxBytes || this.#heldBytes >= MAX_HELD_BYTES / 2;
  }

  /** Returns false if there is no room for it even in memory. */
  add({ bytes, sealedAt }: Frame): boolean {
    const parcel = this.#options.folder.newFile({ sealedAt, batches: 1, bytes: bytes.length });
    if (this.#heldBytes + spaceFor(parcel) > MAX_HELD_BYTES) return false;
    this.#parcels.set(parcel.name, parcel);
    this.#held.set(parcel, bytes);
    this.#heldBytes += spaceFor(parcel);
    this.batches++;
    this.#write();
    if (this.isFull) this.changed.ring();
    return true;
  }

  /** Resolves once they are on disk. */
  async adopt(frames: Frame[]): Promise<void> {
    const { folder } = this.#options;
    const content = Buffer.concat(frames.map(({ bytes }) => bytes));
    const sealedAt = frames.reduce((least, frame) => Math.min(least, frame.sealedAt), this.#options.clock.now());
    const file = folder.newFile({ sealedAt, batches: frames.length, bytes: content.length });
    await folder.write(file.name, content);
    this.#take([file]);
  }

  /** Takes on what other processes have left in the folder. */
  async scan(): Promise<void> {
    this.#take(await this.#options.folder.list());
  }

  /**
   * The first parcels, which together fit one request. A batch waits until it is on disk, unless the disk will not have
   * it: its bytes were fixed when it was numbered, and no later opening uses that number.
   */
  next(most: number, except?: ReadonlySet<Parcel>): Parcel[] {
    const parcels: Parcel[] = [];
    let bytes = 0;
    for (const parcel of this.#parcels.values()) {
      if (this.#held.has(parcel) && !this.isFull) break;
      if (except?.has(parcel)) continue;
      bytes += parcel.bytes;
      if (parcels.length >= most || (parcels.length > 0 && bytes > MAX_BATCH_BYTES)) break;
      parcels.push(parcel);
    }
    return parcels;
  }

  has(parcel: Parcel): boolean {
    return this.#parcels.get(parcel.name) === parcel;
  }

  /** Lets the others go first. */
  postpone(parcel: Parcel): void {
    if (this.has(parcel) && this.#parcels.delete(parcel.name)) this.#parcels.set(parcel.name, parcel);
  }

  /** Its whole frames. A parcel without any is gone afterwards. */
  async read(parcel: Parcel): Promise<Frame[]> {
    let content: Buffer;
    try {
      content = this.#held.get(parcel) ?? (await this.#options.folder.read(parcel.name));
    } catch (error) {
      const code = errorCode(error) ?? '';
      // What is missing was delivered by another process that uses this folder.
      if (UNREADABLE.includes(code)) await this.#setAside('damaged', describeError(error), parcel.name);
      else if (code !== 'ENOENT') throw error;
      this.#forget(parcel);
      return [];
    }
    const { frames, isDamaged } = readFrames(content);
    if (isDamaged && !parcel.isDamaged) {
      parcel.isDamaged = true;
      await this.#setAside('damaged', `${frames.length} of ${parcel.batches} batches are whole`, parcel.name, content);
    }
    if (frames.length === 0) await this.remove(parcel);
    return frames;
  }

  /** Keeps a batch that billing will never take, as a file that can be moved back. */
  refuse({ bytes, sealedAt }: Frame, why: string): Promise<void> {
    const { name } = this.#options.folder.newFile({ sealedAt, batches: 1, bytes: bytes.length });
    return this.#setAside('refused', why, name, bytes);
  }

  async remove(parcel: Parcel): Promise<void> {
    const { folder, log } = this.#options;
    await folder.remove(parcel.name).catch((error) => log.warn(`a shipped batch stays: ${describeError(error)}`));
    this.#forget(parcel);
  }

  /** Makes a last try at writing what is in memory, also past the bound. */
  async stop(): Promise<void> {
    this.#isStopped = true;
    this.#cancelRetry?.();
    await this.#writing;
    await this.#writeHeld();
  }

  #take(files: FileFacts[]): void {
    for (const file of files) {
      if (this.#parcels.has(file.name)) continue;
      this.#parcels.set(file.name, file);
      this.#diskBytes += spaceFor(file);
      this.batches += file.batches;
    }
    this.changed.ring();
  }

  #forget(parcel: Parcel): void {
    if (!this.has(parcel)) return;
    this.#parcels.delete(parcel.name);
    this.batches -= parcel.batches;
    if (this.#held.delete(parcel)) this.#heldBytes -= spaceFor(parcel);
    else this.#diskBytes -= spaceFor(parcel);
    this.#write();
    this.changed.ring();
  }

  #write(): void {
    if (this.#writing || this.#cancelRetry || this.#isStopped) return;
    const canWrite = this.#held.size > 0 && this.#diskBytes < this.#options.maxBytes;
    if (!canWrite && !this.#isDiskFailing) return;
    this.#writing = this.#writeHeld().then(() => {
      this.#writing = undefined;
      if (!this.#isDiskFailing || this.#isStopped) return this.#write();
      this.#cancelRetry = this.#options.clock.after(WRITE_AGAIN_MS, () => {
        this.#cancelRetry = undefined;
        this.#write();
      });
    });
  }

  async #writeHeld(): Promise<void> {
    const { folder, maxBytes, log } = this.#options;
    try {
      if (this.#isDiskFailing) await folder.probe();
      for (const [parcel, content] of this.#held) {
        if (this.#diskBytes >= maxBytes && !this.#isStopped) break;
        await folder.write(parcel.name, content);
        if (this.#held.delete(parcel)) {
          this.#heldBytes -= spaceFor(parcel);
          this.#diskBytes += spaceFor(parcel);
          this.changed.ring();
        } else await folder.remove(parcel.name);
      }
      if (this.#isDiskFailing) log.info('the disk takes usage again');
      this.#isDiskFailing = false;
    } catch (error) {
      if (!this.#isDiskFailing) log.error(`the disk refuses usage, which waits in memory: ${describeError(error)}`);
      this.#isDiskFailing = true;
      this.changed.ring();
    }
  }

  async #setAside(reason: 'damaged' | 'refused', why: string, name: string, content?: Buffer): Promise<void> {
    const { folder, counts, log } = this.#options;
    const discarded = await folder.setAside(name, content).catch(() => 1);
    counts.setAside[reason]++;
    counts.setAside.discarded += discarded;
    log.error({ file: name, folder: folder.setAsidePath, discarded }, `${reason} usage was set aside: ${why}`);
  }
}
