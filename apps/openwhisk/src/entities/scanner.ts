// A namespace's objects together can outgrow a replica's memory, so nothing here holds all of them whole.
import type { KubeObject, Resource, Stored } from '@isomer/api';
import type { KubeClient } from '@isomer/controller';
import { WhiskError } from '../http/errors.ts';
import { ENTITY_ANNOTATIONS, fromResources } from './mapping.ts';

/** An object's annotations may have 256 KiB. */
const PAGE_SIZE = 50;
export const MAX_KEPT_BYTES = 32 * 2 ** 20;

export interface Scan {
  labelSelector?: string;
  metadataOnly?: boolean;
  namespace: string;
  /** Scans for firings take their turns apart, so that lists do not hold them up. */
  isUrgent?: boolean;
}

export const jsonBytes = (value: unknown) =>
  Buffer.byteLength(JSON.stringify(value instanceof Set ? [...value] : value) ?? '');

export const tooMuchToList = () =>
  new WhiskError(
    413,
    `This needs over ${MAX_KEPT_BYTES / 2 ** 20} MiB of the namespace's entities at once. List fewer with limit, shorten their annotations, or delete some.`,
  );

/** Enough to judge and remove an object: of its labels and annotations only ours, and none of its entity's. */
export function outline(object: Stored<KubeObject>): Stored<KubeObject> {
  const ours = (all: Record<string, string> | null | undefined) =>
    Object.fromEntries(Object.entries(all ?? {}).filter(([key]) => key.startsWith('isomer.dev/openwhisk-')));
  const { managedFields: _, ...metadata } = object.metadata;
  const entity = fromResources(object);
  const record = entity ? JSON.stringify({ ...entity, annotations: [] }) : '';
  const annotations = { ...ours(metadata.annotations), [ENTITY_ANNOTATIONS.record]: record };
  return { ...object, metadata: { ...metadata, labels: ours(metadata.labels), annotations } };
}

/** A namespace's scans take turns, or each of its requests in flight would hold a page. */
export class Scanner {
  readonly #client: KubeClient;
  readonly #lastInLine = new Map<string, Promise<unknown>>();

  constructor(client: KubeClient) {
    this.#client = client;
  }

  /** What `pick` makes of each object, unless that is undefined. */
  collect<T extends KubeObject, Kept>(
    resources: readonly Resource<T>[],
    { isUrgent = false, ...options }: Scan,
    pick: (object: Stored<T>) => Kept | undefined,
  ): Promise<Kept[]> {
    return this.#inTurn(`${options.namespace}/${isUrgent}`, async () => {
      const all: Kept[] = [];
      let bytes = 0;
      for (const resource of resources) {
        await this.#client.forEach(resource, { ...options, pageSize: PAGE_SIZE }, (object) => {
          const kept = pick(object);
          if (kept === undefined) return;
          bytes += jsonBytes(kept);
          if (bytes > MAX_KEPT_BYTES) throw tooMuchToList();
          all.push(kept);
        });
      }
      return all;
    });
  }

  /** Of the objects' metadata. */
  metadata<Kept>(
    resources: readonly Pick<Resource, 'kind'>[],
    scan: Scan,
    pick: (object: Stored<KubeObject>) => Kept | undefined,
  ): Promise<Kept[]> {
    return this.collect(resources as Resource[], { ...scan, metadataOnly: true }, pick);
  }

  #inTurn<T>(line: string, work: () => Promise<T>): Promise<T> {
    const result = (this.#lastInLine.get(line) ?? Promise.resolve()).then(work);
    const leave = () => this.#lastInLine.get(line) === ended && this.#lastInLine.delete(line);
    const ended: Promise<unknown> = result.then(leave, leave);
    this.#lastInLine.set(line, ended);
    return result;
  }
}
