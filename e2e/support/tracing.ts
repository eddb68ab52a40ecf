import { Registry, silentLogger, startTelemetry, systemClock } from '@isomer/service';
import { Collector, outline } from './collector.ts';

/** For a service that runs in the test's process: a real tracer, and the collector that it sends to. */
export async function startTracing(service: string) {
  const collector = await Collector.start();
  const variables = { ...collector.variables, OTEL_METRICS_EXPORTER: 'none', OTEL_LOGS_EXPORTER: 'none' };
  const telemetry = await startTelemetry({
    variables,
    log: silentLogger,
    registry: new Registry(),
    clock: systemClock,
  });
  return {
    tracer: telemetry?.tracerFor(service),
    spans: collector.spans,
    /** Without the service's name. */
    outline: (traceId: string) => outline(collector.spans, traceId).map((line) => line.replace(`${service}: `, '')),
    async [Symbol.asyncDispose](): Promise<void> {
      await telemetry?.stop();
      await collector[Symbol.asyncDispose]();
    },
  };
}
