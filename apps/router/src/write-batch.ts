const NAP_MS = 1;
/** An instance with this many of our calls has work for longer than a nap, and calls this slow hardly notice one. */
const BACKLOG = { calls: 8, tookMs: 5 * NAP_MS };
/** With this many writes in one turn, the router is busy enough to batch without help. */
const FULL_BATCH = 12;
const NEVER_WOKEN = new Int32Array(new SharedArrayBuffer(4));

let pending: (() => void)[] = [];
let isBacklogged = false;
let lastBacklogAt = Number.NEGATIVE_INFINITY;

/**
 * A saturated instance answers one call at a time, and each answer would wake the router, often on the very core that
 * the instance needs. A timer cannot prevent that, so the thread sleeps while a few answers gather.
 */
function napIfTrickling(batchSize: number): void {
  if (batchSize < FULL_BATCH && performance.now() - lastBacklogAt < 2 * NAP_MS) Atomics.wait(NEVER_WOKEN, 0, 0, NAP_MS);
  lastBacklogAt = performance.now();
  isBacklogged = false;
}

function flush(): void {
  const writes = pending;
  pending = [];
  for (const write of writes) write();
  if (isBacklogged) napIfTrickling(writes.length);
}

/** An instance that had `running` of our calls has answered one. */
export function noteAnswer(running: number, tookMs: number): void {
  isBacklogged ||= running >= BACKLOG.calls && tookMs >= BACKLOG.tookMs;
}

/**
 * Runs a write once this turn of the event loop has read all its sockets. Waking the reader is the dearest part of a
 * write, and writes that come together wake it once. A call that is alone waits for nothing.
 */
export function writeSoon(write: () => void): void {
  if (pending.push(write) === 1) setImmediate(flush);
}
