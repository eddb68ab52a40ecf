import { setImmediate as nextTurn } from 'node:timers/promises';

/** Groups the items that are there at once. It reads one ahead at most, so a slow reader slows the source. */
export async function* batchesOf<T>(source: AsyncIterator<T>, max: number): AsyncGenerator<T[]> {
  const read = () => {
    const reading = source.next();
    // If our reader leaves, nobody else hears how this ends.
    reading.catch(() => {});
    return reading;
  };
  let next = read();
  for (let first = await next; !first.done; first = await next) {
    const batch = [first.value];
    const turn = nextTurn(undefined);
    for (next = read(); batch.length < max; next = read()) {
      // A failure is thrown after the items that came before it.
      const ready = await Promise.race([next.catch(() => undefined), turn]);
      if (!ready || ready.done) break;
      batch.push(ready.value);
    }
    yield batch;
  }
}
