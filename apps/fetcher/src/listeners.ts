import { fs } from './builtins.ts';

const TABLES = ['/proc/net/tcp', '/proc/net/tcp6'];
const LISTEN_STATE = '0A';

/** The inodes of the sockets that listen on `port`, from a table in the format of /proc/net/tcp. */
export function listenersIn(table: string, port: number): string[] {
  const suffix = `:${port.toString(16).toUpperCase().padStart(4, '0')}`;
  return table
    .split('\n')
    .map((row) => row.trim().split(/\s+/))
    .filter(([, local, , state]) => state === LISTEN_STATE && local?.endsWith(suffix))
    .flatMap((fields) => fields[9] ?? []);
}

/**
 * A pod's containers share a network, and a process that restarts listens on a new socket. So these tell one run of a
 * runtime from the next, whatever its image. Empty if nothing listens, or the sandbox shows no such tables.
 */
export async function listenersOn(port: number): Promise<string[]> {
  const tables = await Promise.all(TABLES.map((path) => fs.promises.readFile(path, 'latin1').catch(() => '')));
  return tables.flatMap((table) => listenersIn(table, port));
}
