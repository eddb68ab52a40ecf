/**
 * Starts invocations. One that nobody awaits is stored first, and any replica runs it. An awaited one runs here, and is
 * stored only if the wait runs out: it then goes on here, and its stored copy runs only if this replica falls silent.
 */
import { type Clock, describeError, type Logger } from '@isomer/service';
import { type Consumer, consume, type Leased, type Settlement, type Store } from '@isomer/statestore';
import { type ActivationRecord, mintActivationId } from '../activations/record.ts';
import { decode, scopeOf } from '../activations/record-store.ts';
import type { Identity } from '../credentials/credential.ts';
import type { ResolvedAction } from '../entities/catalog.ts';
import { WhiskError } from '../http/errors.ts';
import { type Backlog, QUEUE } from './backlog.ts';
import type { Attempt, Job } from './job.ts';
import type { Runner } from './runner.ts';

export interface InvokerDeps {
  store: Store;
  backlog: Backlog;
  runner: Runner;
  serves(namespace: string): boolean;
  /** Of stored invocations that this replica runs at once. */
  concurrency: number;
  clock: Clock;
  log: Logger;
}

export interface Wait {
  ms: number;
  resolved: ResolvedAction;
  /** Is given the run, which may outlast the wait. */
  holdFor(run: Promise<unknown>): void;
}

export const MAX_WAIT_MS = 60_000;
/** As long as a lease, so that a crash holds up either kind of invocation alike. */
const SILENCE_MS = 20_000;
const HEARTBEAT_MS = SILENCE_MS / 4;
const MAX_ATTEMPTS = 10;
/** For how long an outage of the store or of Kubernetes may hold a job up without using its attempts. */
const MAX_OUTAGE_MS = 24 * 3600_000;

const heartbeatsOf = (namespace: string) => scopeOf(namespace, 'running');

export function newJob(
  { namespace, name }: Identity,
  given: Pick<Job, 'action' | 'payload' | 'transactionId' | 'trace'>,
  now: number,
): Job {
  return { ...given, activationId: mintActivationId(now), namespace, namespaceName: name, acceptedAt: now };
}

export class Invoker {
  readonly #deps: InvokerDeps;
  readonly #consumer: Consumer;
  readonly #runs = new Map<Promise<unknown>, AbortController>();

  constructor(deps: InvokerDeps) {
    this.#deps = deps;
    const { store, concurrency, clock, log } = deps;
    this.#consumer = consume({
      queues: store.queues,
      queue: QUEUE,
      concurrency,
      clock,
      leaseMs: SILENCE_MS,
      handle: (message, signal) => this.#runStored(message, signal),
      onError: (error) => log.warn({ cause: describeError(error) }, 'a stored invocation is held up'),
    });
  }

  /** Undefined if the wait has run out, and the job is stored. If it cannot be stored, the wait goes on. */
  async await(job: Job, { ms, resolved, holdFor }: Wait): Promise<ActivationRecord | undefined> {
    const { runner, clock } = this.#deps;
    const stopper = new AbortController();
    const attempt: Attempt = { job, signal: stopper.signal, isAwaited: true, mayResume: false, calls: 0 };
    const run = runner.run(attempt, resolved);
    const waited = Promise.withResolvers<'late'>();
    const cancel = clock.after(ms, () => waited.resolve('late'));
    const ended = run.then(cancel, cancel).finally(() => this.#runs.delete(ended));
    this.#runs.set(ended, stopper);
    holdFor(ended);
    const first = await Promise.race([run, waited.promise]);
    if (first !== 'late') return first;
    if (!(await this.#store(job, ended))) return run;
    attempt.isAwaited = false;
    return undefined;
  }

  async stop(graceMs: number): Promise<void> {
    const interrupt = () => {
      const error = new WhiskError(503, 'The server is stopping. The action may have run.');
      for (const stopper of this.#runs.values()) stopper.abort(error);
    };
    const cancel = this.#deps.clock.after(graceMs, interrupt);
    if (graceMs === 0) interrupt();
    await Promise.all([this.#consumer.stop(graceMs), ...this.#runs.keys()]);
    cancel();
  }

  async #store(job: Job, ended: Promise<unknown>): Promise<boolean> {
    const { store, backlog, clock, log } = this.#deps;
    const { namespace, activationId } = job;
    const warn = (error: unknown) =>
      log.warn({ namespace, activationId, cause: describeError(error) }, 'cannot store a running invocation');
    const beat = () => {
      cancel = clock.after(HEARTBEAT_MS, beat);
      store.kv.set(heartbeatsOf(namespace), activationId, Buffer.alloc(0), { ttlMs: SILENCE_MS }).catch(warn);
    };
    let cancel = clock.after(HEARTBEAT_MS, beat);
    void ended.then(() => cancel());
    try {
      await backlog.add(namespace, [job], SILENCE_MS);
      return true;
    } catch (error) {
      warn(error);
      return false;
    }
  }

  async #runStored(message: Leased & { body: Uint8Array }, signal: AbortSignal): Promise<Settlement> {
    const { store, runner, serves, clock, log } = this.#deps;
    const { namespace, attempts, enqueuedAt } = message;
    // A restored message belongs to the namespace that it was restored to.
    const job = { ...decode<Job>(message.body), namespace };
    const later: Settlement = { action: 'release', delayMs: HEARTBEAT_MS };
    try {
      if (!serves(namespace) || (await store.kv.get(heartbeatsOf(namespace), job.activationId))) return later;
      const isHopeless = attempts > MAX_ATTEMPTS;
      await runner.run({ job, signal, isAwaited: false, mayResume: true, isHopeless, calls: 0 });
      return { action: 'ack' };
    } catch (error) {
      if (signal.aborted || clock.now() - enqueuedAt > MAX_OUTAGE_MS) throw error;
      log.warn({ namespace, activationId: job.activationId, cause: describeError(error) }, 'an invocation waits');
      return later;
    }
  }
}
