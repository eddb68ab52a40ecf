import { events } from '@isomer/api';
import { type Clock, describeError, type Logger } from '@isomer/service';
import type { Limits } from '../limits.ts';
import type { Store } from '../storage/store.ts';

const SWEEP_MS = 60_000;
/** A flood brings the next sweep forward once it has written this share of the bound. */
const FLOOD_SHARE = 0.1;

/** Removes old and surplus Events until the returned function is called. */
export function expireEvents(store: Store, clock: Clock, limits: Limits, log: Logger): () => void {
  let writesSinceSweep = 0;
  let cancel = clock.after(0, sweep);

  function removeStale(): void {
    for (const uid of store.stale(events, clock.now() - limits.eventMs, limits.events)) {
      const found = store.byUid(uid);
      if (found) store.remove(events, found.object);
    }
  }

  function sweep(): void {
    writesSinceSweep = 0;
    cancel = clock.after(SWEEP_MS, sweep);
    try {
      store.transaction(removeStale);
    } catch (error) {
      log.error({ error: describeError(error) }, 'cannot remove old events');
    }
  }

  store.onCommit(({ kind, removed }) => {
    if (kind !== events || removed || ++writesSinceSweep !== Math.ceil(limits.events * FLOOD_SHARE)) return;
    cancel();
    cancel = clock.after(0, sweep);
  });
  return () => cancel();
}
