import { errorCode } from '@isomer/service';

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
