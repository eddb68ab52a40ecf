import type { Clock } from '@isomer/service';
import type { ConsumerOptions, Queues, Settlement } from '@isomer/statestore';
import { triggerKeyOf } from '../cursor.ts';

/**
 * Gives each lane's messages in order, to a consumer that is the only one and takes one at a time. A leased message is
 * out of sight, and due later than its backlog. So whenever one may be leased without our knowing, as after another
 * leader's term or a lost reply, that lease is waited out, and a lapsed message always goes first.
 */
export function inOrder(queues: Queues, clock: Clock, leaseMs: number): Queues {
  const firstAt = clock.now() + leaseMs;
  const inDoubtUntil = new Map<string, number>();
  const ordered: Partial<Queues> = {
    async lease(lane, options) {
      if (clock.now() < (inDoubtUntil.get(triggerKeyOf(lane)) ?? firstAt)) return [];
      inDoubtUntil.delete(triggerKeyOf(lane));
      try {
        const lapsed = await queues.lease(lane, { ...options, onlyLapsed: true, skipLapsed: false });
        return lapsed.length > 0
          ? lapsed
          : await queues.lease(lane, { ...options, onlyLapsed: false, skipLapsed: false });
      } catch (error) {
        inDoubtUntil.set(triggerKeyOf(lane), clock.now() + leaseMs);
        throw error;
      }
    },
    settle: (receipt, settlement) =>
      queues.settle(receipt, settlement.action === 'release' ? { ...settlement, toFront: true } : settlement),
  };
  return new Proxy(queues, { get: (_, name: keyof Queues) => ordered[name] ?? queues[name].bind(queues) });
}

/** Waits and retries with the message in hand, so that nothing overtakes it. */
export function holdingOn(attempt: ConsumerOptions['handle'], clock: Clock, stopping: AbortSignal) {
  const handle: ConsumerOptions['handle'] = async (message, signal): Promise<Settlement> => {
    for (let { failures } = message; ; ) {
      const settlement = await attempt({ ...message, failures }, signal);
      if (!('delayMs' in settlement)) return settlement;
      if (settlement.action === 'retry') failures++;
      try {
        await clock.sleep(settlement.delayMs, AbortSignal.any([signal, stopping]));
      } catch {
        return { action: 'release', delayMs: 0 };
      }
    }
  };
  return handle;
}
