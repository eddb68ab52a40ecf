import type { Clock } from '../clock.ts';
import type { Logger } from '../logs/logger.ts';
import type { Registry } from '../metrics.ts';
import type { Variables } from '../settings.ts';
import { parseTelemetrySettings } from './settings.ts';
import type { Tracer } from './tracing.ts';

export interface TelemetryOptions {
  variables: Variables;
  /** The one service of this process. Left out where several share it. */
  service?: string;
  log: Logger;
  registry: Registry;
  clock: Clock;
}

export interface Telemetry {
  /** Undefined if traces are off. */
  tracerFor(service: string): Tracer | undefined;
  /** Sends what is waiting, but does not wait long for a collector that is away. It never rejects. */
  stop(): Promise<void>;
}

/** Starts the signals that the OTEL_* variables ask for. If there are none, no OpenTelemetry code is loaded. */
export async function startTelemetry(options: TelemetryOptions): Promise<Telemetry | undefined> {
  const settings = parseTelemetrySettings(options.variables);
  return settings && (await import('./sdk/start.ts')).startSdk(settings, options);
}
