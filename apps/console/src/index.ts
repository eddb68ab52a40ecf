import { createServer } from 'node:http';
import { HttpMetrics, listen, type RunningService, requestListenerFor } from '@isomer/service';
import type { ConsoleDependencies } from './dependencies.ts';

export type { ConsoleDependencies } from './dependencies.ts';
export { type ConsoleSettings, consoleSettings } from './settings.ts';

export interface RunningConsole extends RunningService {
  url: string;
}

const SERVER_OPTIONS = {
  // A proxy answers 502 if we close a connection as it sends on it, and some keep theirs for ten minutes.
  keepAliveTimeout: 620_000,
  // A session's cookies take up to 12 KiB, and a parent domain's come with them.
  maxHeaderSize: 32 * 1024,
};

/** Only a port is opened. The app is loaded by the first request, which in standalone may never come. */
export async function start(deps: ConsoleDependencies): Promise<RunningConsole> {
  const { settings, registry } = deps;
  const stopping = new AbortController();
  const metrics = new HttpMetrics(registry, 'console');
  const load = async () => (await import('./app.ts')).createApp({ ...deps, metrics, stopping: stopping.signal });
  let app: ReturnType<typeof load> | undefined;
  async function fetch(request: Request, bindings: unknown): Promise<Response> {
    app ??= load();
    return (await app).fetch(request, bindings);
  }
  const server = createServer(SERVER_OPTIONS, requestListenerFor({ fetch }));
  const listener = await listen(server, { host: settings.CONSOLE_HOST, port: settings.CONSOLE_PORT });
  return {
    url: settings.CONSOLE_PUBLIC_URL ?? listener.url,
    stop() {
      stopping.abort();
      return listener.close(settings.CONSOLE_DRAIN_SECONDS * 1000);
    },
  };
}
