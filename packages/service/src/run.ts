import { z } from 'zod';
import { type Clock, systemClock } from './clock.ts';
import { createHealthApi } from './health.ts';
import { dismissAllClients, serve } from './listen.ts';
import { createLogger, type Logger, logFatal, logProcessTrouble, logSettings } from './logs/logger.ts';
import { keepShapesOf } from './memory.ts';
import { createProcessRegistry, type Registry } from './metrics.ts';
import { parseSettings, setting, type Variables } from './settings.ts';
import { aborted, abortOn } from './shutdown.ts';
import { startTelemetry } from './telemetry/index.ts';
import type { Tracer } from './telemetry/tracing.ts';

/** What every service's `start` is handed. */
export interface ServiceContext {
  log: Logger;
  registry: Registry;
  clock: Clock;
  /** Undefined if traces are off. */
  tracer?: Tracer | undefined;
}

/** What every service's `start` returns. `start` resolves once the service is ready. */
export interface RunningService {
  /** Finishes the work in hand and releases everything. */
  stop(): Promise<void>;
}

const processSettings = logSettings.extend({
  METRICS_HOST: z.string().default('0.0.0.0'),
  METRICS_PORT: setting.port(8080),
  SHUTDOWN_DELAY_SECONDS: setting.integer(5),
});

/** The whole life of a process that runs one service: settings, probes, start, and an orderly stop on a signal. */
export async function runService(
  name: string,
  variables: Variables,
  start: (context: ServiceContext) => Promise<RunningService>,
): Promise<never> {
  let log: Logger = createLogger({ variables }).child({ service: name });
  try {
    const settings = parseSettings(processSettings, variables);
    log = createLogger({ level: settings.LOG_LEVEL, format: settings.LOG_FORMAT, variables }).child({ service: name });
    logProcessTrouble(log);
    keepShapesOf();
    const registry = createProcessRegistry();
    const telemetry = await startTelemetry({ variables, service: name, log, registry, clock: systemClock });
    let ready = false;
    await serve(createHealthApi({ registry, ready: () => ready }), {
      host: settings.METRICS_HOST,
      port: settings.METRICS_PORT,
    });
    const service = await start({ log, registry, clock: systemClock, tracer: telemetry?.tracerFor(name) });
    const stop = abortOn('SIGTERM', 'SIGINT');
    ready = true;
    log.info('ready');
    await aborted(stop);
    // Load balancers go on sending for a moment after readiness fails.
    ready = false;
    // Closing a kept connection races with its next request, so busy clients move to another replica first.
    dismissAllClients();
    await systemClock.sleep(settings.SHUTDOWN_DELAY_SECONDS * 1000);
    await service.stop().finally(() => telemetry?.stop());
    process.exit(0);
  } catch (error) {
    logFatal(log, error);
    process.exit(1);
  }
}
