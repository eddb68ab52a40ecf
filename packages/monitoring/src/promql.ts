// The few shapes of query that the dashboards use.

/** Matches the job of `isomer`, of the ServiceMonitors and of the PodMonitor. Other programs use the generic names too. */
export const JOB = 'job=~"(.*/)?isomer(-.*)?"';
export const NAMESPACE = 'function_namespace=~"$namespace"';
export const FUNCTION = `${NAMESPACE},function_name=~"$function"`;

export const BY_FUNCTION = 'function_namespace, function_name';
export const FUNCTION_LEGEND = '{{function_namespace}}/{{function_name}}';

export const select = (name: string, ...matchers: string[]) => `${name}{${matchers.join(',')}}`;

const aggregate = (operator: string) => (expression: string, by?: string) =>
  by ? `${operator} by (${by}) (${expression})` : `${operator}(${expression})`;

export const sum = aggregate('sum');
/** For a value that every replica reports whole. */
export const max = aggregate('max');
export const min = aggregate('min');

export const rate = (series: string, by?: string) => sum(`rate(${series}[$__rate_interval])`, by);
export const perMinute = (series: string, by?: string) => `60 * ${rate(series, by)}`;
/** Over the dashboard's whole range. */
export const total = (series: string, by?: string) => sum(`increase(${series}[$__range])`, by);
/** A platform may have thousands of functions. */
export const top = (expression: string) => `topk(10, ${expression})`;

const suffixed = (series: string, suffix: string) => series.replace(/^\w+/, `$&${suffix}`);

/** Of a histogram. An idle one gives NaN, which `topk` would otherwise list. */
export const quantile = (share: number, series: string, by?: string) =>
  `histogram_quantile(${share}, ${rate(suffixed(series, '_bucket'), by ? `le, ${by}` : 'le')}) >= 0`;

export const mean = (series: string, by?: string) =>
  `${rate(suffixed(series, '_sum'), by)} / (${rate(suffixed(series, '_count'), by)} > 0)`;

export const percentiles = (series: string) => ({
  p50: quantile(0.5, series),
  p95: quantile(0.95, series),
  p99: quantile(0.99, series),
});

/** Of calls that match `matchers`, the share answered with 5xx. */
export const failedShare = (matchers: string, by?: string) =>
  `${rate(select('fission_function_calls_total', matchers, 'code=~"5.."'), by)} / (${rate(select('fission_function_calls_total', matchers), by)} > 0)`;
