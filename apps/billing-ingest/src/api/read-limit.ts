import { Refusal } from './http.ts';

/** Of one namespace, on one replica. They share the database with ingest, and in standalone the router's thread. */
export const MAX_READS_AT_ONCE = 32;

/** Returns the function that runs a read, or refuses it if its namespace has too many of `what` under way. */
export function limitReads(what: string) {
  const reads = new Map<string | undefined, number>();

  return async <T>(namespace: string | undefined, read: () => Promise<T>): Promise<T> => {
    const underWay = reads.get(namespace) ?? 0;
    if (underWay >= MAX_READS_AT_ONCE) {
      throw new Refusal('busy', `${underWay} requests for ${what} are under way. Send fewer at once.`);
    }
    reads.set(namespace, underWay + 1);
    try {
      return await read();
    } finally {
      const left = (reads.get(namespace) ?? 1) - 1;
      if (left > 0) reads.set(namespace, left);
      else reads.delete(namespace);
    }
  };
}
