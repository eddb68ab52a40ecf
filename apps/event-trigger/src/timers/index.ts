import { objectKey, type Stored, type TimeTrigger } from '@isomer/api';
import { describeError, type RunningService } from '@isomer/service';
import { consume, type Lane, type Queues } from '@isomer/statestore';
import type { Catalog } from '../catalog.ts';
import { type Context, isTrouble, STORE_TROUBLE, type Trouble } from '../context.ts';
import { triggerKeyOf } from '../cursor.ts';
import { Courier } from '../delivery/courier.ts';
import { conditionsOf, type Description, Statuses } from '../statuses.ts';
import { GRACE_MS, timeOf } from './plan.ts';
import { MAX_OVERLAPPING, Scheduler } from './scheduler.ts';
import type { Timer } from './timer.ts';

/** Of one trigger. Later failures are only counted: one tick is much like another, and the schedule must go on. */
export const MAX_DEAD_LETTERS = 100;
/** Calls that one replica has in hand. A namespace gets at most half of what others leave. */
const CONCURRENCY = 4096;

const stopped = (trouble: Trouble): Description => ({
  conditions: conditionsOf('Scheduled', 'False', trouble),
  fields: { nextTickTime: null },
});

function running(timer: Timer, missingTarget: Trouble | undefined, now: number): Description {
  const next = timer.schedule.next(now);
  const message = next ? `The schedule runs, in ${timer.schedule.zone.name}.` : 'No date matches, so it never fires.';
  const registered = { reason: 'CronRegistered', message };
  return {
    conditions: conditionsOf('Scheduled', 'True', registered, missingTarget),
    fields: { nextTickTime: next ? timeOf(next) : null },
  };
}

/** Tells of each message that has left its lane, once the store has that. */
function tellingOfEnds(queues: Queues, onEnd: (lane: Lane) => void): Queues {
  const settle: Queues['settle'] = async (receipt, settlement) => {
    const verdict = await queues.settle(receipt, settlement);
    // The consumer's receipts are its leased messages.
    if ('lane' in receipt && !('delayMs' in settlement)) onEnd(receipt as typeof receipt & Lane);
    return verdict;
  };
  return new Proxy(queues, {
    get: (_, name: keyof Queues) => (name === 'settle' ? settle : queues[name].bind(queues)),
  });
}

export function startTimers(context: Context, catalog: Catalog<TimeTrigger, Timer>): RunningService {
  const { queues, settings, clock, log } = context;

  function describe(trigger: Stored<TimeTrigger>): Description | undefined {
    const timer = catalog.standingOf(trigger);
    if (isTrouble(timer)) return stopped(timer);
    const state = scheduler.stateOf(objectKey(trigger), trigger);
    if (state === 'starting') return undefined;
    return state === 'running' ? running(timer, catalog.missingTargetOf(timer), clock.now()) : stopped(STORE_TROUBLE);
  }

  function capacityOf(lane: Lane): number {
    const trigger = catalog.get(triggerKeyOf(lane));
    const timer = trigger && catalog.standingOf(trigger);
    if (timer && isTrouble(timer)) return 0;
    return timer?.allowsOverlap ? MAX_OVERLAPPING : 1;
  }

  const statuses = new Statuses(context, catalog, describe);
  const scheduler = new Scheduler(context, catalog, {
    onState: (key) => statuses.refresh(key),
    onAdvance: (key) => statuses.refreshLater(key),
  });
  const courier = new Courier(context, {
    catalog,
    statuses,
    isMissed: ({ missedTicks }, { isManual }, { attempts, enqueuedAt }) =>
      missedTicks === 'skip' && !isManual && attempts === 1 && clock.now() - enqueuedAt > GRACE_MS,
    hasRoomForDeadLetter: async ({ queue, namespace, lane }) =>
      !context.isStorageFull?.(namespace) &&
      queues.stats({ queue, namespace, lane }).then(
        ({ dead }) => dead.messages < MAX_DEAD_LETTERS,
        () => true,
      ),
  });
  const consumer = consume({
    queues: tellingOfEnds(queues, (lane) => scheduler.wake(triggerKeyOf(lane))),
    queue: 'timer',
    handle: (message, signal) => courier.attempt(message, signal),
    capacityOf,
    concurrency: CONCURRENCY,
    leaseMs: settings.EVENT_LEASE_SECONDS * 1000,
    clock,
    onError: (error) => log.warn({ cause: describeError(error) }, 'cannot deliver ticks'),
  });

  return {
    async stop() {
      await Promise.all([scheduler.stop(), consumer.stop(settings.EVENT_DRAIN_SECONDS * 1000)]);
      await statuses.stop();
    },
  };
}
