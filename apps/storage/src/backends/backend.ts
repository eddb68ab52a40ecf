import type { Readable } from 'node:stream';
import type { StoredArchive } from '@isomer/protocol/storage';

export interface ListedArchive {
  id: string;
  /** A namespace, or `SHARED`. */
  owner: string;
  size: number;
  /** Milliseconds since the Unix epoch. */
  storedAt: number;
}

export interface ArchiveRecord extends ListedArchive, StoredArchive {}

/** Archives that can be read and deleted. It knows nothing of callers, and an id may be any text. */
export interface Archives {
  find(id: string): Promise<ArchiveRecord | undefined>;
  /** The stream gives every byte or fails. */
  open(id: string): Promise<{ record: ArchiveRecord; content: Readable } | undefined>;
  /** One owner's archives, or all. */
  list(owner?: string): Promise<ListedArchive[]>;
  /** False if there was no such archive. */
  remove(id: string): Promise<boolean>;
}

/** Sees the size and checksum before the archive becomes visible, and refuses it by throwing. */
export type Accept = (archive: StoredArchive) => void;

/** Where archives are kept. Any number of replicas may share it: each sees at once what another has done. */
export interface Backend extends Archives {
  /** Stores all of `content` durably, or nothing. An archive never changes: of rivals for an id, all get the first. */
  put(id: string, content: AsyncIterable<Uint8Array>, accept: Accept): Promise<ArchiveRecord>;
  /** Tells every replica's pruner that someone asked for the archive. */
  markUsed(id: string, time: number): Promise<void>;
  /** The time of the last `markUsed`. Without one, any time up to that of `put`. */
  lastUsed(id: string): Promise<number>;
}

export interface Blob {
  key: string;
  size: number;
  storedAt: number;
}

/** Plain files or objects, by key. */
export interface Blobs {
  head(key: string): Promise<Blob | undefined>;
  read(key: string): Promise<{ content: Readable } | undefined>;
  /** Every key that starts with `prefix`. */
  list(prefix: string): Promise<Blob[]>;
  remove(key: string): Promise<void>;
}
