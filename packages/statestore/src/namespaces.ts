import type { Entry, Scope } from './key-values.ts';
import type { Message } from './queues.ts';

export interface ListedEntry extends Entry {
  key: string;
  /** Undefined for a key that lasts for ever. */
  expiresAt: number | undefined;
}

/** A page may be short with more to come. Only an empty one is the end. */
export interface ContentPage {
  /** The last key or id of the page before. */
  after?: string | undefined;
  /** Default, and the most: 1,000. */
  limit?: number | undefined;
  /** The page ends with the item that brings it to this size. Default: 16 MiB. */
  maxBytes?: number | undefined;
}

export interface NamespaceUsage {
  keys: number;
  /** Of the keys and their values. */
  keyBytes: number;
  messages: number;
  /** Of their bodies and results. */
  messageBytes: number;
}

/**
 * All the keys and messages of one namespace, whatever their owner, queue or state. None of this is one step: what is
 * written meanwhile may be missed. Streams have no namespace but what their names say.
 */
export interface Namespaces {
  /** Those that hold keys, by owner and keyspace. Keys that await the sweep may count. */
  scopes(namespace: string): Promise<Scope[]>;
  /** Looks at every key and message of the namespace, so it is not for each call. */
  usage(namespace: string): Promise<NamespaceUsage>;
  /** The `keyBytes` and `messageBytes` of each together, in as few queries for a page of namespaces as for one. */
  bytes(namespaces: readonly string[]): Promise<number[]>;
  /** In the order of their keys' UTF-8 bytes. */
  entries(scope: Scope, page?: ContentPage): Promise<ListedEntry[]>;
  /** In the order of their ids. */
  messages(namespace: string, page?: ContentPage): Promise<Message[]>;
  /** Resolves to how many went, which may include expired ones. The receipt of a leased message becomes stale. */
  erase(namespace: string): Promise<{ keys: number; messages: number }>;
}
