import { randomBytes } from 'node:crypto';
import { objectKey } from '@isomer/api';
import { builderFingerprint, fingerprint, sourceFingerprint } from '@isomer/protocol/builds';
import { describeError, errorCode, type Logger, PlatformError } from '@isomer/service';
import { BuildLog } from './build-log.ts';
import type { FairQueue, Turn } from './fair-queue.ts';
import type { BuildMetrics, Ending } from './metrics.ts';
import { type Order, type Product, produce, statedDigest, type Workshop } from './produce.ts';

export interface BuildContext extends Workshop {
  queue: FairQueue;
  metrics: BuildMetrics;
  log: Logger;
  timeoutSeconds: number;
}

export interface Outcome {
  /** Absent after a failure. */
  product?: Product;
  message: string;
}

export function orderFingerprint({ pkg, environment }: Omit<Order, 'mayReuse'>): string {
  return fingerprint(pkg.metadata.uid, sourceFingerprint(pkg), builderFingerprint(pkg, environment));
}

function timedOut(seconds: number): PlatformError {
  return new PlatformError('BUILD_TIMED_OUT', `The build was stopped at its time limit of ${seconds} s.`, {
    hint: 'Look for a command that waits for input or for the network, or have BUILD_TIMEOUT_SECONDS raised.',
  });
}

/** One build, from its place in the queue to its outcome. It writes nothing to the API server. */
export class Build {
  readonly id = randomBytes(5).toString('hex');
  readonly log = new BuildLog();
  readonly fingerprint: string;
  /** It is `due` once it has its turn, and holds that until the status says that it runs. */
  state: 'waiting' | 'due' | 'running' = 'waiting';
  outcome: Outcome | undefined;
  /** Settles when its work has ended. */
  ended: Promise<void> = Promise.resolve();
  readonly #order: Order;
  readonly #context: BuildContext;
  readonly #onChange: () => void;
  readonly #turn: Turn;
  readonly #stop = new AbortController();

  constructor(order: Order, context: BuildContext, onChange: () => void) {
    const { pkg, environment } = order;
    const { queue, clock, metrics } = context;
    const queuedAt = clock.now();
    this.#order = order;
    this.#context = context;
    this.#onChange = onChange;
    this.fingerprint = orderFingerprint(order);
    this.#turn = {
      namespace: pkg.metadata.namespace,
      likeness: fingerprint(statedDigest(pkg) ?? pkg.spec.source?.url, builderFingerprint(pkg, environment)),
      begin: () => {
        this.state = 'due';
        metrics.wait.observe((clock.now() - queuedAt) / 1000);
        onChange();
      },
    };
    queue.add(this.#turn);
  }

  run(): void {
    this.state = 'running';
    this.ended = this.#run();
  }

  cancel(why: string): void {
    this.#stop.abort(new PlatformError('BUILD_CANCELLED', `The build was cancelled: ${why}.`));
    if (this.state !== 'running') this.#context.queue.remove(this.#turn);
  }

  async #run(): Promise<void> {
    const { clock, queue, metrics, timeoutSeconds } = this.#context;
    const { signal } = this.#stop;
    const startedAt = clock.now();
    const cancelTimeout = clock.after(timeoutSeconds * 1000, () => this.#stop.abort(timedOut(timeoutSeconds)));
    const [ending, outcome] = await produce(this.#context, this.#order, this.log, signal).then(
      (product) => this.#success(product, clock.now() - startedAt),
      (error: unknown) => this.#failure(signal.aborted ? signal.reason : error),
    );
    cancelTimeout();
    const seconds = (clock.now() - startedAt) / 1000;
    metrics.ended.inc({ outcome: ending });
    metrics.duration.observe(seconds);
    this.#context.log.info({ package: objectKey(this.#order.pkg), outcome: ending, seconds }, 'a build ended');
    this.log.say(outcome.message);
    this.log.end();
    this.outcome = outcome;
    queue.remove(this.#turn);
    this.#onChange();
  }

  #success(product: Product, tookMs: number): [Ending, Outcome] {
    if (product.isReused) return ['reused', { product, message: 'This source was built before. That result is used.' }];
    const { size } = product.archive;
    const packed = size < 2 ** 20 ? `${Math.ceil(size / 1024)} KiB` : `${(size / 2 ** 20).toFixed(1)} MiB`;
    return ['succeeded', { product, message: `Built in ${(tookMs / 1000).toFixed(1)} s: ${packed}.` }];
  }

  #failure(error: unknown): [Ending, Outcome] {
    const code = errorCode(error);
    if (!code) this.#context.log.error({ package: objectKey(this.#order.pkg), err: error }, 'a build broke down');
    const ending = code === 'BUILD_CANCELLED' ? 'cancelled' : code === 'BUILD_TIMED_OUT' ? 'timed_out' : 'failed';
    return [ending, { message: describeError(error) }];
  }
}
