import type { Resource } from '@opentelemetry/resources';
import type { TelemetryOptions } from '../index.ts';
import type { TelemetrySettings } from '../settings.ts';
import type { Exporter, ExporterOptions } from './exporter.ts';

/** What each signal is started with. */
export interface SignalContext extends TelemetryOptions {
  settings: TelemetrySettings;
  /** The same object for the same service. Without a name, that of the whole process. */
  resourceOf(service?: string): Resource;
  /** To the signal's own collector. It is closed for the signal, at the latest when the time to stop is up. */
  openExporter<Batch>(serializers: ExporterOptions<Batch>['serializers']): Promise<Exporter<Batch>>;
}

export interface RunningSignal {
  /** Sends what is left. */
  stop(): Promise<void>;
}
