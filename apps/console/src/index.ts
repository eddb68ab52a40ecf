import { HttpMetrics, type RunningService, serve } from '@isomer/service';
import type { ConsoleDependencies } from './dependencies.ts';

export type { ConsoleDependencies } from './dependencies.ts';
export { type ConsoleSettings, consoleSettings } from './settings.ts';

export interface RunningConsole extends RunningService {
  url: string;
}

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
  const listener = await serve({ fetch }, { host: settings.CONSOLE_HOST, port: settings.CONSOLE_PORT });
  return {
    url: settings.CONSOLE_PUBLIC_URL ?? listener.url,
    stop() {
      stopping.abort();
      return listener.close(settings.CONSOLE_DRAIN_SECONDS * 1000);
    },
  };
}
