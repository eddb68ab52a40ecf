// Times scrapes of a router's metrics, and the longest that they keep the event loop from turning.
// Usage: node apps/router/scripts/time-scrape.ts [FUNCTIONS]
import { execFile } from 'node:child_process';
import { monitorEventLoopDelay } from 'node:perf_hooks';
import { promisify } from 'node:util';
import type { Runnable } from '@isomer/protocol/versions';
import { createHealthApi, createProcessRegistry, Distribution, serve, systemClock } from '@isomer/service';
import { RouterMetrics } from '../src/metrics.ts';
import { FunctionTable } from '../src/routes/function-table.ts';

const count = Number(process.argv[2] ?? 10_000);
const registry = createProcessRegistry();
const queues = {
  room: { free: 1 },
  totals: { hits: 0, misses: 0, quarantines: 0 },
  executor: { downSince: undefined, send() {} },
};
const functions = new FunctionTable({ ...queues, clock: systemClock, maxWaitingPerFunction: 1, executorPatienceMs: 1 });
const { http } = new RouterMetrics(registry, { functions, queues, publicRoutes: () => count });

// Each has a route, and has been called on it and waited for.
for (let index = 0; index < count; index++) {
  const name = `function-${index}`;
  const resource = { metadata: { name, namespace: 'default', uid: name }, spec: { InvokeStrategy: {} } } as Runnable;
  const { added: target } = functions.set(`default/${name}`, resource);
  target?.series.on(`/${name}`).observe('GET', 200, 0.01);
  if (target) target.queue.waits = new Distribution();
  const requests = http.series(`/${name}`, 'GET');
  requests.begin();
  requests.end(200, 0.01);
}

const ms = (nanoseconds: number) => (nanoseconds / 1e6).toFixed(1);
const server = await serve(createHealthApi({ registry, ready: () => true }), { host: '127.0.0.1', port: 0 });
const curl = ['--silent', '--output', '/dev/null', '--write-out', '%{size_download} bytes in %{time_total} s'];
for (let round = 0; round < 5; round++) {
  const delays = monitorEventLoopDelay({ resolution: 1 });
  delays.enable();
  const { stdout } = await promisify(execFile)('curl', [...curl, `${server.url}/metrics`]);
  delays.disable();
  console.log(`${stdout}; the loop waited ${ms(delays.percentile(99))} ms at p99, and ${ms(delays.max)} ms at most`);
}
await server.close();
