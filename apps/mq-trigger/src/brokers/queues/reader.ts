import { backoffDelay } from '@isomer/retry-transport';
import type { Clock } from '@isomer/service';
import { unlessAborted } from '@isomer/service/abort';
import { Alarm } from '../alarm.ts';
import type { Message, Obstacle, Signals, Subscriber } from '../broker.ts';
import type { Claim, Source } from './source.ts';

const BACKOFF = { baseMs: 100, capMs: 5000 };
const WAIT_MS = 5000;
/** An obstacle is over once a wait for a message has ended well, so the first wait is short. */
const FIRST_WAIT_MS = 100;
/** A broker that keeps ending our waits at once, with no message, must not keep the process busy. */
const EMPTY_TAKES = { free: 3, everyMs: 100 };
const STANDBY_MS = 1000;
const LAG_MS = 5000;
/** What giving messages back may add to a stop that has been cut. */
const PARTING_MS = 1000;

const sizeOf = ({ payload, headers = [] }: Message) =>
  headers.reduce((sum, [name, value]) => sum + name.length + value.length, payload.length);

export interface ReaderOptions {
  source: Source;
  concurrent: number;
  subscriber: Subscriber;
  signals: Signals;
  clock: Clock;
  explain(error: unknown): Obstacle;
}

/** Takes a message only when there is room to start on it, keeps it while it is in hand, and settles it afterwards. */
export class Reader {
  readonly #options: ReaderOptions;
  readonly #inHand = new Set<Claim>();
  readonly #deliveries = new Set<Promise<void>>();
  readonly #room: Alarm;
  readonly #pulse: Alarm;
  readonly #ended = new AbortController();
  #isReading = false;
  #lag: number | undefined;
  #takeObstacle: Obstacle | undefined;

  constructor(options: ReaderOptions) {
    this.#options = options;
    this.#room = new Alarm(options.clock);
    this.#pulse = new Alarm(options.clock);
  }

  async run(): Promise<void> {
    const { source, signals, clock } = this.#options;
    void this.#keepAll();
    const finished = this.#takeAll()
      .then(() => Promise.all(this.#deliveries))
      .then(() => source.leave())
      .catch(() => {});
    await unlessAborted(finished, signals.cut).catch(() =>
      Promise.race([finished, clock.sleep(PARTING_MS, this.#ended.signal)]),
    );
    this.#ended.abort();
  }

  async #takeAll(): Promise<void> {
    const { source, concurrent, subscriber, signals, clock, explain } = this.#options;
    const [{ stopping }, { memory }] = [signals, subscriber];
    for (let [failures, empty] = [0, 0]; !stopping.aborted; ) {
      if (this.#inHand.size >= concurrent) {
        await this.#room.wait(WAIT_MS, stopping);
        continue;
      }
      if (memory?.hasRoom === false) {
        source.pause?.();
        await memory.room(stopping).catch(() => {});
        continue;
      }
      try {
        const askedAt = clock.now();
        const taken = await source.take(this.#isReading ? WAIT_MS : FIRST_WAIT_MS, this.#inHand);
        failures = 0;
        empty = taken === 'nothing' ? empty + 1 : 0;
        this.#noteTake(taken !== 'standby', undefined);
        if (typeof taken === 'object') await this.#start(taken);
        else if (taken === 'standby') await clock.sleep(STANDBY_MS, stopping);
        else if (empty > EMPTY_TAKES.free) {
          await clock.sleep(Math.max(askedAt + EMPTY_TAKES.everyMs - clock.now(), 0), stopping);
        }
      } catch (error) {
        if (!stopping.aborted) this.#noteTake(false, explain(error));
        await clock.sleep(backoffDelay(++failures, BACKOFF), stopping).catch(() => {});
      }
    }
  }

  async #start(claim: Claim): Promise<void> {
    const { source, subscriber } = this.#options;
    // Others may have taken the room during the wait for this message.
    if (subscriber.memory?.hasRoom === false && !source.pause) return claim.release();
    const size = sizeOf(claim.message);
    subscriber.memory?.add(size);
    this.#inHand.add(claim);
    const delivery = this.#deliver(claim).finally(() => {
      subscriber.memory?.add(-size);
      this.#inHand.delete(claim);
      this.#deliveries.delete(delivery);
      this.#room.ring();
    });
    this.#deliveries.add(delivery);
  }

  async #deliver(claim: Claim): Promise<void> {
    const { subscriber, signals, clock, explain } = this.#options;
    try {
      signals.stopping.throwIfAborted();
      await subscriber.handle(claim.message, claim.stopping ? { ...signals, stopping: claim.stopping } : signals);
    } catch {
      return claim.release().catch(() => {});
    }
    for (let failures = 1; ; failures++) {
      try {
        await claim.settle();
        if (failures > 1) this.#report(undefined);
        return;
      } catch (error) {
        // A stop may be an edit that names another broker. Waiting for this one would hold that up for ever.
        if (signals.stopping.aborted) return;
        this.#report(explain(error));
        await clock.sleep(backoffDelay(failures, BACKOFF), signals.stopping).catch(() => {});
      }
    }
  }

  /** With its hands full, this is also how a reader finds that the broker has gone. */
  async #keepAll(): Promise<void> {
    const { source, explain } = this.#options;
    for (const ended = this.#ended.signal; ; ) {
      await this.#pulse.wait(Math.min(source.keepMs, LAG_MS), ended);
      if (ended.aborted) return;
      try {
        if (this.#inHand.size > 0) await source.keep([...this.#inHand]);
        this.#lag = this.#isReading ? await source.lag() : undefined;
        this.#report(undefined);
      } catch (error) {
        this.#lag = undefined;
        this.#report(explain(error));
      }
    }
  }

  #noteTake(isReading: boolean, obstacle: Obstacle | undefined): void {
    if (isReading && this.#isReading) return;
    // The source now knows how often it must keep, and there is no lag yet.
    if (isReading) this.#pulse.ring();
    this.#isReading = isReading;
    this.#takeObstacle = obstacle;
    this.#report(undefined);
  }

  #report(obstacle: Obstacle | undefined): void {
    const { source, subscriber, signals } = this.#options;
    if (signals.stopping.aborted) return;
    subscriber.report({
      isReading: this.#isReading,
      obstacle: this.#takeObstacle ?? obstacle,
      lag: this.#isReading && this.#lag !== undefined ? { 0: this.#lag } : undefined,
      dropped: source.dropped || undefined,
    });
  }
}
