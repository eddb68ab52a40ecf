import { systemClock as clock } from '@isomer/service/clock';

const FIRST_PAUSE_MS = 15;
const LONGEST_PAUSE_MS = 500;

/** Looks until `look` finds something, often at first and then more rarely. Gives `undefined` past the limit. */
export async function poll<T>(
  look: () => Promise<T | undefined>,
  limitMs: number,
  signal?: AbortSignal,
  longestPauseMs = LONGEST_PAUSE_MS,
): Promise<T | undefined> {
  const deadline = clock.now() + limitMs;
  for (let pause = FIRST_PAUSE_MS; ; pause = Math.min(pause * 1.3, longestPauseMs)) {
    const found = await look();
    if (found !== undefined || clock.now() >= deadline) return found;
    await clock.sleep(Math.min(pause, deadline - clock.now()), signal);
  }
}
