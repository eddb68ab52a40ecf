import { Counter, Gauge, Histogram, type Registry } from '@isomer/service';
import type { FairQueue } from './fair-queue.ts';

export type Ending = 'succeeded' | 'reused' | 'failed' | 'timed_out' | 'cancelled';

const SECONDS = [1, 3, 10, 30, 60, 120, 300, 900];

/** They outlast a leader's term. */
export class BuildMetrics {
  /** The present term's. */
  queue: FairQueue | undefined;
  readonly ended: Counter<'outcome'>;
  readonly duration: Histogram;
  readonly wait: Histogram;

  constructor(registry: Registry) {
    const registers = [registry];
    const seconds = (name: string, help: string) => new Histogram({ name, help, buckets: SECONDS, registers });
    this.ended = new Counter({ name: 'isomer_builds_total', help: 'Builds ended', labelNames: ['outcome'], registers });
    this.duration = seconds('isomer_build_duration_seconds', "From a build's turn to its end");
    this.wait = seconds('isomer_build_wait_seconds', 'How long builds waited for their turn');
    for (const state of ['waiting', 'running'] as const) {
      const collect = () => gauge.set(this.queue?.count(state) ?? 0);
      const gauge: Gauge = new Gauge({ name: `isomer_builds_${state}`, help: `Builds ${state}`, registers, collect });
    }
  }
}
