import { fs } from './builtins.ts';

const LISTEN_STATE = '0A';
/** About one row. The kernel works only as far ahead as is read. */
const CHUNK_BYTES = 150;

/** The inode of the socket that listens on `port`, from rows in the format of /proc/net/tcp. Listeners come first. */
export function listenerIn(rows: Iterable<string>, port: number): string | undefined {
  const suffix = `:${port.toString(16).toUpperCase().padStart(4, '0')}`;
  for (const row of rows) {
    const [slot, local, , state, , , , , , inode] = row.trim().split(/\s+/);
    if (slot === 'sl') continue;
    if (state !== LISTEN_STATE) return undefined;
    if (local?.endsWith(suffix)) return inode;
  }
  return undefined;
}

/** Lazily: to reach the end, the kernel walks the whole machine's table of connections, which takes milliseconds. */
function* rowsOf(path: string): Generator<string> {
  if (!fs.existsSync(path)) return;
  const file = fs.openSync(path, 'r');
  try {
    const chunk = Buffer.alloc(CHUNK_BYTES);
    let unfinished = '';
    for (let size = fs.readSync(file, chunk); size > 0; size = fs.readSync(file, chunk)) {
      const rows = (unfinished + chunk.toString('latin1', 0, size)).split('\n');
      unfinished = rows.pop() ?? '';
      yield* rows;
    }
  } finally {
    fs.closeSync(file);
  }
}

/**
 * A pod's containers share a network, and a process that restarts listens on a new socket. So the socket tells one run
 * of a runtime from the next, whatever its image. The function that this returns gives '' if nothing listens, or if
 * the sandbox shows no such tables.
 */
export function listenerFinder(port: number): () => string {
  const tables = ['/proc/net/tcp', '/proc/net/tcp6'];
  return () => {
    for (const table of tables) {
      const inode = listenerIn(rowsOf(table), port);
      if (inode === undefined) continue;
      // The next search starts where this one ended.
      if (table !== tables[0]) tables.reverse();
      return inode;
    }
    return '';
  };
}
