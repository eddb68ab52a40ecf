import { setTimeout as delay } from 'node:timers/promises';
import { type Clock, describeError, Gauge, type Logger, type Registry } from '@isomer/service';
import type { Archives } from './backends/backend.ts';

const COUNT_EVERY_MS = 60_000;
/** A slow bucket must not cost a scrape its other metrics. */
const SCRAPE_WAIT_MS = 3000;

/** Other replicas write too, so the archives are counted afresh, when a scrape finds the last count too old. */
export function reportUsage(archives: Archives, context: { registry: Registry; clock: Clock; log: Logger }): void {
  const { registry, clock, log } = context;
  let counting = Promise.resolve();
  let nextCountAt = 0;

  async function count(): Promise<void> {
    nextCountAt = Number.POSITIVE_INFINITY;
    try {
      const listed = await archives.list();
      number.set(listed.length);
      bytes.set(listed.reduce((sum, { size }) => sum + size, 0));
    } catch (error) {
      log.warn({ reason: describeError(error) }, 'could not count the archives');
    }
    nextCountAt = clock.now() + COUNT_EVERY_MS;
  }

  async function collect(): Promise<void> {
    if (clock.now() >= nextCountAt) counting = count();
    await Promise.race([counting, delay(SCRAPE_WAIT_MS, undefined, { ref: false })]);
  }

  const gauge = (name: string, help: string) => new Gauge({ name, help, registers: [registry], collect });
  const number = gauge('fission_archives', 'Archives stored');
  const bytes = gauge('fission_archive_memory_bytes', 'Size of the archives stored');
}
