export { BoundedCounter, BoundedHistogram, OTHER } from './bounded-series.ts';
export { type Clock, MAX_TIMER_MS, systemClock } from './clock.ts';
export { declaredLength } from './declared-length.ts';
export { describeError, errorCode, PlatformError } from './errors.ts';
export { createHealthApi } from './health.ts';
export { HttpMetrics, methodLabel, type RequestSeries, statusClass } from './http-metrics.ts';
export { type Address, type Listener, listen, requestListenerFor, serve } from './listen.ts';
export {
  createLogger,
  keepSecret,
  type Logger,
  logFatal,
  logProcessTrouble,
  logSettings,
  silentLogger,
  tapLog,
} from './logs/logger.ts';
export type { LogRecord } from './logs/record.ts';
export {
  Counter,
  collect,
  createProcessRegistry,
  Distribution,
  Gauge,
  Histogram,
  type Labels,
  Registry,
  type Sample,
  single,
} from './metrics.ts';
export { MultiMap } from './multi-map.ts';
export { OrderedGroups } from './ordered-groups.ts';
export { type QuotaReading, reportQuotas } from './quota-metrics.ts';
export { type Rate, Ration } from './ration.ts';
export { type RunningService, runService, type ServiceContext } from './run.ts';
export { parseSettings, setting, type Variables } from './settings.ts';
export { aborted, abortOn } from './shutdown.ts';
export { startTelemetry, type Telemetry } from './telemetry/index.ts';
export { Totals } from './totals.ts';
