/** Long enough that a process which was started for a waiting caller has its work by then. */
const SPARE_AFTER_MS = 750;

const exposedAtStart = globalThis.gc;

/** Node's `gc`, even in a process that was started without `--expose-gc`. */
export function garbageCollector(): NodeJS.GCFunction {
  if (exposedAtStart) return exposedAtStart;
  const v8 = process.getBuiltinModule('node:v8');
  v8.setFlagsFromString('--expose-gc');
  try {
    return process.getBuiltinModule('node:vm').runInNewContext('gc');
  } finally {
    // While a flag differs, V8 rejects the compiled code of every module that Node has yet to load.
    v8.setFlagsFromString('--no-expose-gc');
  }
}

/**
 * If a burst of calls outlives a collection, V8 may decide to make such objects in the old generation from then on.
 * There they keep every finished call alive, which slows the process for good. Call it last: see above on flags.
 */
export function allocateAllYoung(): void {
  process.getBuiltinModule('node:v8').setFlagsFromString('--no-allocation-site-pretenuring');
}

const specimens: unknown[] = [];

/**
 * A full collection drops the shapes of which no object is left. Code that then builds such an object again is slow for
 * good, which doubles the cost of a call. So these are kept for the life of the process, with one of Node's own ticks.
 */
export function keepShapesOf(...objects: unknown[]): void {
  specimens.push(...objects);
  process.nextTick(() => specimens.push(process.getBuiltinModule('node:async_hooks').executionAsyncResource()));
}

/**
 * If the process is still spare after a moment, runs `prepare` and gives the system back the memory that starting took.
 * V8 leaves so small a heap alone, and an ordinary collection keeps the pages that it empties.
 */
export function shrinkWhenSpare(isSpare: () => boolean, prepare?: () => Promise<void>, afterMs = SPARE_AFTER_MS): void {
  setTimeout(async () => {
    if (isSpare()) await prepare?.();
    if (isSpare()) garbageCollector()({ type: 'major', execution: 'sync', flavor: 'last-resort' });
  }, afterMs).unref();
}
