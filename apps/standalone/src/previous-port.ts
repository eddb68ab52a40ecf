import { createServer } from 'node:http';
import { errorCode, listen } from '@isomer/service';

/** Starts a listener on the port of the URL that it had before, if that is free, so that whoever noted it still finds it. */
export async function onPreviousPort<T>(url: string | undefined, start: (port: number) => Promise<T>): Promise<T> {
  const port = Number(URL.parse(url ?? '')?.port ?? 0);
  try {
    return await start(port);
  } catch (error) {
    if (port === 0 || errorCode(error) !== 'EADDRINUSE') throw error;
    return start(0);
  }
}

/**
 * The chosen port, or else that of `previousUrl` if it is still free, or else 0. A service cannot start twice with one
 * registry of metrics, so the port is tried first.
 */
export async function portFor(host: string, chosen: number, previousUrl: string | undefined): Promise<number> {
  if (chosen !== 0) return chosen;
  return onPreviousPort(previousUrl, async (port) => {
    if (port !== 0) await (await listen(createServer(), { host, port })).close();
    return port;
  });
}
