import { createServer } from 'node:http';
import { listen } from '@isomer/service';
import { addEnvironment, addFunction } from '../support/resources.ts';
import { Services, stopProcess } from '../support/services.ts';
import { HELLO } from './baselines.ts';
import { CONNECTIONS, sideBySide } from './measure.ts';
import { warmed } from './metering.ts';
import type { Plan } from './plan.ts';
import { type Finding, noErrors, ratio } from './report.ts';

/** The share of calls that is traced, and how many times a bare router's CPU that may cost. */
const SAMPLES = [
  { share: 0.1, atMost: 1.5 },
  { share: 1, atMost: 2 },
];

/** A router that sends spans, beside one that has none. The collector only reads them, to leave the cores to the routers. */
export async function tracing({ rounds, roundSeconds }: Plan): Promise<Finding[]> {
  let batches = 0;
  const sink = createServer((request, response) => {
    batches++;
    request.resume().on('end', () => response.end());
  });
  await using started = new AsyncDisposableStack();
  const collector = started.adopt(await listen(sink, { host: '127.0.0.1', port: 0 }), (open) => open.close(0));
  const services = started.use(await Services.prepare());
  const [first] = await Promise.all([services.runRouter(), services.run('executor'), services.run('storage')]);
  await addEnvironment(services.client, 'node', { poolsize: 1 });
  await addFunction(services.client, 'hello', HELLO, { requestsPerPod: 1000, concurrency: 1, idletimeout: 3600 });
  // So that no router which is measured has been through a cold start.
  await warmed(first);
  const bare = await warmed(await services.runRouter());

  const longerWarmUp = { ...rounds, warmUp: 2 * rounds.warmUp };
  const findings: Finding[] = [];
  for (const { share, atMost } of SAMPLES) {
    const router = await services.runRouter({
      OTEL_EXPORTER_OTLP_TRACES_ENDPOINT: `${collector.url}/v1/traces`,
      OTEL_TRACES_SAMPLER: 'traceidratio',
      OTEL_TRACES_SAMPLER_ARG: String(share),
    });
    batches = 0;
    const [on, off] = await sideBySide(
      await warmed(router),
      bare,
      { connections: CONNECTIONS, seconds: roundSeconds },
      longerWarmUp,
    );
    await stopProcess(router.process);
    const what = `${share * 100}% of calls traced`;
    findings.push(
      ratio(`Router's CPU per call with ${what}, against none`, [on.cpuMicroseconds, off.cpuMicroseconds], 'µs', {
        atMost,
      }),
      noErrors(`Errors with ${what}`, on.errors + off.errors + Number(batches === 0), ` (${batches} batches of spans)`),
    );
  }
  return findings;
}
