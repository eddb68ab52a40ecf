import { backoffDelay } from '@isomer/retry-transport';
import type { ISerializer } from '@opentelemetry/otlp-transformer';
import type { Clock } from '../../clock.ts';
import { describeError } from '../../errors.ts';
import type { Logger } from '../../logs/logger.ts';
import type { Destination, Signal } from '../settings.ts';
import { openHttpTransport } from './http-transport.ts';
import type { Transport } from './transport.ts';

const RETRY_BACKOFF = { baseMs: 200, capMs: 5000 };

interface Answer {
  partialSuccess?: { rejectedSpans?: number; rejectedDataPoints?: number; rejectedLogRecords?: number };
}

export interface ExporterOptions<Batch> {
  signal: Signal;
  destination: Destination;
  serializers: Record<'protobuf' | 'json', ISerializer<Batch, Answer>>;
  log: Logger;
  clock: Clock;
}

/** Sends batches of one signal over OTLP. The log hears once that the collector fails, and once that it is back. */
export class Exporter<Batch> {
  /** Batches that did not arrive whole. */
  failures = 0;
  readonly #options: ExporterOptions<Batch>;
  readonly #serializer: ISerializer<Batch, Answer>;
  readonly #transport: Transport;
  readonly #closing = new AbortController();
  #isFailing = false;

  static async open<Batch>(options: ExporterOptions<Batch>): Promise<Exporter<Batch>> {
    const { destination, signal } = options;
    const open =
      destination.protocol === 'grpc' ? (await import('./grpc-transport.ts')).openGrpcTransport : openHttpTransport;
    return new Exporter(options, await open(destination, signal));
  }

  constructor(options: ExporterOptions<Batch>, transport: Transport) {
    this.#options = options;
    this.#serializer = options.serializers[options.destination.protocol === 'http/json' ? 'json' : 'protobuf'];
    this.#transport = transport;
  }

  /** Tries until the destination's timeout, and never rejects. Resolves to how many of its `size` items were lost. */
  async send(batch: Batch, size: number): Promise<number> {
    const { lost, problem } = await this.#deliver(batch, size).catch((error) => ({
      lost: size,
      problem: describeError(error),
    }));
    if (problem) this.failures++;
    this.#report(problem);
    return lost;
  }

  /** Gives up what is being sent, and whatever comes later. */
  close(): void {
    this.#closing.abort();
    this.#transport.close();
  }

  async #deliver(batch: Batch, size: number): Promise<{ lost: number; problem?: string }> {
    const { destination, clock } = this.#options;
    let problem = 'it did not answer in time';
    const request = !this.#closing.signal.aborted && this.#serializer.serializeRequest(batch);
    if (!request) return { lost: size, problem };
    const attempts = new AbortController();
    const { signal } = attempts;
    const giveUp = () => attempts.abort();
    const cancelTimeout = clock.after(destination.timeoutMs, giveUp);
    this.#closing.signal.addEventListener('abort', giveUp);
    try {
      for (let tries = 1; !signal.aborted; tries++) {
        const delivery = await this.#transport.send(request, signal);
        if ('answer' in delivery) {
          const lost = Math.min(size, this.#rejectedIn(delivery.answer));
          return lost > 0 ? { lost, problem: 'it rejects some of what it is sent' } : { lost: 0 };
        }
        if (!signal.aborted) problem = delivery.problem;
        if (!delivery.isPassing) break;
        const delayMs = Math.max(delivery.retryInMs ?? 0, backoffDelay(tries, RETRY_BACKOFF));
        await clock.sleep(delayMs, signal).catch(() => {});
      }
      return { lost: size, problem };
    } finally {
      cancelTimeout();
      this.#closing.signal.removeEventListener('abort', giveUp);
    }
  }

  #rejectedIn(answer: Uint8Array): number {
    try {
      const partial = this.#serializer.deserializeResponse(answer).partialSuccess;
      // JSON has 64-bit numbers as text.
      return Number(partial?.rejectedSpans ?? partial?.rejectedDataPoints ?? partial?.rejectedLogRecords) || 0;
    } catch {
      return 0;
    }
  }

  #report(problem: string | undefined): void {
    const { signal, destination, log } = this.#options;
    if (this.#isFailing === Boolean(problem)) return;
    this.#isFailing = !this.#isFailing;
    const fields = { collector: destination.url.origin, protocol: destination.protocol };
    if (!problem) return log.info(fields, `the collector takes ${signal} again`);
    log.warn({ ...fields, problem }, `${signal} are being dropped; check the collector and OTEL_EXPORTER_OTLP_*`);
  }
}
