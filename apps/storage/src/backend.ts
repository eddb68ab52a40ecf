import type { Readable } from 'node:stream';
import type { StoredArchive } from '@isomer/protocol/storage';

export interface ArchiveRecord extends StoredArchive {
  /** Milliseconds since the Unix epoch. */
  storedAt: number;
}

/** Where archives are kept. It knows nothing of callers. Only `put` can rely on being given a well-formed id. */
export interface Backend {
  /** For the `X-Fission-StorageType` header. */
  readonly type: string;
  /**
   * Stores all of `content` durably, or nothing. `accept` sees the size and checksum before the archive becomes
   * visible, and refuses it by throwing.
   */
  put(id: string, content: AsyncIterable<Uint8Array>, accept: (archive: StoredArchive) => void): Promise<ArchiveRecord>;
  find(id: string): Promise<ArchiveRecord | undefined>;
  /** The stream stays whole even if the archive is removed meanwhile. */
  open(id: string): Promise<{ record: ArchiveRecord; content: Readable } | undefined>;
  list(): Promise<ArchiveRecord[]>;
  /** False if there was no such archive. */
  remove(id: string): Promise<boolean>;
  /** Cheap enough for every scrape. */
  usage(): { archives: number; bytes: number };
}
