import { setImmediate as nextTurn } from 'node:timers/promises';
import { type Family, type Labels, type Registry, type Sample, samplesOf } from './metrics.ts';

/** A scrape lets the event loop turn after this many samples, which is about a millisecond of work. */
export const SAMPLES_PER_TURN = 1000;

const escaped = (text: string) => text.replace(/[\\"\n]/g, (found) => (found === '\n' ? '\\n' : `\\${found}`));

function pairsOf(labels: Labels): string {
  return Object.entries(labels)
    .map(([name, value]) => `${name}="${escaped(value)}"`)
    .join(',');
}

const numeral = (value: number) => (Math.abs(value) === Infinity ? `${value < 0 ? '-' : '+'}Inf` : String(value));

function* linesOf({ name, help, type }: Family, samples: Iterable<Sample>): Iterable<string> {
  yield `# HELP ${name} ${help}\n# TYPE ${name} ${type}\n`;
  let last: Labels | undefined;
  let pairs = '';
  for (const { labels, le, suffix = '', value } of samples) {
    if (labels !== last) pairs = pairsOf(labels);
    last = labels;
    const all = le ? `${pairs}${pairs && ','}le="${le}"` : pairs;
    yield `${name}${suffix}${all && `{${all}}`} ${numeral(value)}\n`;
  }
}

/**
 * The registry in Prometheus's text format, a piece at a time. prom-client builds the whole text at once, which for a
 * router with thousands of functions would hold up every call for seconds.
 */
export async function* expose(registry: Registry): AsyncIterable<Uint8Array> {
  const metrics = registry.getMetricsAsArray().map((metric) => ({ metric, samples: samplesOf(metric) }));
  // Together, because some wait for a store.
  const small = metrics.flatMap(({ metric, samples }) =>
    samples ? [] : registry.getSingleMetricAsString(metric.name),
  );
  let lines = (await Promise.all(small)).map((text) => `${text}\n`);
  for (const { metric, samples } of metrics) {
    if (!samples) continue;
    for (const line of linesOf(metric as unknown as Family, samples)) {
      if (lines.push(line) < SAMPLES_PER_TURN) continue;
      yield Buffer.from(lines.join(''));
      lines = [];
      await nextTurn();
    }
  }
  yield Buffer.from(lines.join(''));
}
