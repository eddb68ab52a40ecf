import type { Clock } from '@isomer/service';

/** Goes on from where it was when `clock` is set back. Otherwise a minute's quota would last that much longer. */
export function steadyClock(clock: Clock): Clock {
  let latest = Number.NEGATIVE_INFINITY;
  let offset = 0;
  return {
    now() {
      const now = clock.now();
      offset = Math.max(offset, latest - now);
      latest = now + offset;
      return latest;
    },
    after: (ms, callback) => clock.after(ms, callback),
    sleep: (ms, signal) => clock.sleep(ms, signal),
  };
}
