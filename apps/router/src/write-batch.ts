let pending: (() => void)[] = [];

function flush(): void {
  const writes = pending;
  pending = [];
  for (const write of writes) write();
}

/**
 * Runs a write once this turn of the event loop has read all its sockets. Waking the reader is the dearest part of a
 * write, and writes that come together wake it once. A call that is alone waits for nothing.
 */
export function writeSoon(write: () => void): void {
  if (pending.push(write) === 1) setImmediate(flush);
}
