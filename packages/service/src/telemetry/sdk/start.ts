import { randomUUID } from 'node:crypto';
import { hostname } from 'node:os';
import { defaultResource, type Resource, resourceFromAttributes } from '@opentelemetry/resources';
import type { Telemetry, TelemetryOptions } from '../index.ts';
import type { Signal, TelemetrySettings } from '../settings.ts';
import type { RunningSignal, SignalContext } from './context.ts';
import { Exporter } from './exporter.ts';
import { startLogs } from './logs.ts';
import { startMetrics } from './metrics.ts';
import { startTraces } from './traces.ts';

/** How long a stopping process waits for its collectors. */
const FLUSH_MS = 3000;

function resourcesOf(settings: TelemetrySettings, only: string | undefined): SignalContext['resourceOf'] {
  const shared = { 'service.instance.id': randomUUID(), 'host.name': hostname(), ...settings.resourceAttributes };
  const known = new Map<string, Resource>();
  return (service = only) => {
    // Services that share a process stay apart, so there a given name is their prefix.
    const ownName = [settings.serviceName ?? 'isomer', only ?? service].filter(Boolean).join('-');
    const name = only ? (settings.serviceName ?? ownName) : ownName;
    const resource =
      known.get(name) ?? defaultResource().merge(resourceFromAttributes({ ...shared, 'service.name': name }));
    known.set(name, resource);
    return resource;
  };
}

export async function startSdk(settings: TelemetrySettings, options: TelemetryOptions): Promise<Telemetry> {
  const { log, clock } = options;
  const resourceOf = resourcesOf(settings, options.service);
  const exporters: { close(): void }[] = [];
  const running: RunningSignal[] = [];

  async function start<Running extends RunningSignal>(
    signal: Signal,
    starter: (context: SignalContext) => Promise<Running>,
  ): Promise<Running | undefined> {
    const destination = settings.destinations[signal];
    if (!destination) return undefined;
    const started = await starter({
      ...options,
      settings,
      resourceOf,
      async openExporter(serializers) {
        const exporter = await Exporter.open({ signal, destination, serializers, log, clock });
        exporters.push(exporter);
        return exporter;
      },
    });
    running.push(started);
    log.info({ collector: destination.url.origin, protocol: destination.protocol }, `exporting ${signal}`);
    return started;
  }

  async function stop(): Promise<void> {
    const close = () => {
      for (const exporter of exporters.splice(0)) exporter.close();
    };
    const cancelDeadline = clock.after(FLUSH_MS, close);
    await Promise.allSettled(running.splice(0).map((signal) => signal.stop()));
    cancelDeadline();
    close();
  }

  try {
    // First, so that the collector gets the others' lines.
    await start('logs', startLogs);
    await start('metrics', startMetrics);
    const traces = await start('traces', startTraces);
    return { tracerFor: (service) => traces?.tracerFor(service), stop };
  } catch (error) {
    await stop();
    throw error;
  }
}
