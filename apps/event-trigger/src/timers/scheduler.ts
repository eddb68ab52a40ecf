import type { Stored, TimeTrigger } from '@isomer/api';
import { WorkQueue } from '@isomer/controller';
import { describeError } from '@isomer/service';
import { isUnavailable } from '@isomer/statestore';
import type { Catalog } from '../catalog.ts';
import { type Context, isTrouble } from '../context.ts';
import { Cursor, laneOf } from '../cursor.ts';
import { dueAt, edited, firstPosition, type Position, plan } from './plan.ts';
import { INVALID_CRON, type Timer } from './timer.ts';

/** With overlap allowed: a trigger's ticks that are running, or waiting to be tried again. */
export const MAX_OVERLAPPING = 100;
const WORKERS = 16;
const CURSOR_BUSY_MS = 250;
/** The call that is in the way may end on another replica. */
const NO_ROOM_MS = { least: 250, most: 5000 };
const STORE_DOWN_MS = 2000;
/** A timer does not count the time that a machine sleeps, nor notice a clock being set. */
const LONGEST_SLEEP_MS = 60_000;

interface Known {
  uid: string;
  /** As last seen. It can only be behind, which costs a needless look. */
  position?: Position;
  isStoreDown?: boolean;
}

export interface SchedulerEvents {
  /** What `stateOf` gives has changed. */
  onState(key: string): void;
  onAdvance(key: string): void;
}

/** Enqueues ticks. There is no leader to wait for: every replica tries, and the cursor lets one succeed. */
export class Scheduler {
  readonly #context: Context;
  readonly #catalog: Catalog<TimeTrigger, Timer>;
  readonly #events: SchedulerEvents;
  readonly #queue: WorkQueue;
  readonly #known = new Map<string, Known>();
  #hasWarned = false;

  constructor(context: Context, catalog: Catalog<TimeTrigger, Timer>, events: SchedulerEvents) {
    const { log, clock, registry } = context;
    this.#context = context;
    this.#catalog = catalog;
    this.#events = events;
    this.#queue = new WorkQueue((key) => this.#reconcile(key), {
      name: 'timers',
      workers: WORKERS,
      log,
      clock,
      registry,
    });
    catalog.follow((key) => this.wake(key));
  }

  wake(key: string): void {
    this.#queue.add(key);
  }

  stateOf(key: string, { metadata, spec }: Stored<TimeTrigger>): 'starting' | 'running' | 'store-down' {
    const known = this.#known.get(key);
    if (known?.uid !== metadata.uid) return 'starting';
    if (known.isStoreDown) return 'store-down';
    return known.position?.cron === spec.cron ? 'running' : 'starting';
  }

  stop(): Promise<void> {
    return this.#queue.stop();
  }

  async #reconcile(key: string): Promise<{ againInMs: number } | undefined> {
    const trigger = this.#catalog.get(key);
    if (this.#known.get(key)?.uid !== trigger?.metadata.uid) this.#known.delete(key);
    if (!trigger) return undefined;
    const standing = this.#catalog.standingOf(trigger);
    // A bad expression is noted too, or the time until it is mended would count as missed.
    if (isTrouble(standing) && standing.reason !== INVALID_CRON) return undefined;
    const known = this.#known.get(key) ?? { uid: trigger.metadata.uid };
    this.#known.set(key, known);
    const before = this.stateOf(key, trigger);
    try {
      const waitMs = await this.#catchUp(key, trigger, isTrouble(standing) ? undefined : standing, known);
      known.isStoreDown = false;
      return { againInMs: Math.min(waitMs, LONGEST_SLEEP_MS) };
    } catch (error) {
      if (!isUnavailable(error)) throw error;
      if (!this.#hasWarned) this.#context.log.warn({ cause: describeError(error) }, 'ticks wait for the state store');
      this.#hasWarned = known.isStoreDown = true;
      return { againInMs: STORE_DOWN_MS };
    } finally {
      if (this.stateOf(key, trigger) !== before) this.#events.onState(key);
    }
  }

  /** Resolves to how long there is nothing to do. */
  async #catchUp(key: string, trigger: Stored<TimeTrigger>, timer: Timer | undefined, known: Known): Promise<number> {
    const { clock, metrics } = this.#context;
    const untilDue = (position: Position) => (timer ? dueAt(timer, position) - clock.now() : Number.POSITIVE_INFINITY);
    if (timer && known.position?.cron === trigger.spec.cron && untilDue(known.position) <= 0) {
      // Only a look, which spares the cursor two writes. The count that decides is made with the cursor in hand.
      if ((await this.#roomFor(timer)) <= 0) return noRoomMs(untilDue(known.position));
    } else if (known.position?.cron === trigger.spec.cron) {
      return untilDue(known.position);
    }

    let missed = 0;
    const cursor = new Cursor<Position>(this.#context, 'timer', trigger.metadata);
    const step = await cursor.advance(firstPosition(trigger, clock.now()), async (stored) => {
      const position = edited(stored, trigger, clock.now());
      const isDue = timer && position.cron === trigger.spec.cron && untilDue(position) <= 0;
      const room = isDue ? await this.#roomFor(timer) : 0;
      if (!timer || room <= 0) return position === stored ? undefined : { state: position, events: [] };
      const planned = plan(timer, position, clock.now(), room);
      missed = planned.missed;
      return planned;
    });
    this.#hasWarned = false;
    if (!step) return CURSOR_BUSY_MS;
    known.position = step.state;
    metrics.enqueued.inc({ kind: 'timer' }, step.events.length);
    metrics.missed.inc(missed);
    if (step.events.length + missed > 0) this.#events.onAdvance(key);
    // Another replica has seen a later spec, which is on its way here.
    if (step.state.cron !== trigger.spec.cron) return NO_ROOM_MS.most;
    const waitMs = untilDue(step.state);
    return waitMs > 0 ? waitMs : NO_ROOM_MS.least;
  }

  async #roomFor(timer: Timer): Promise<number> {
    const { live } = await this.#context.queues.stats(laneOf('timer', timer));
    return (timer.allowsOverlap ? MAX_OVERLAPPING : 1) - live.messages;
  }
}

function noRoomMs(untilDueMs: number): number {
  return Math.min(Math.max(-untilDueMs / 4, NO_ROOM_MS.least), NO_ROOM_MS.most);
}
