import { type Clock, describeError, errorCode, type Logger } from '@isomer/service';
import { Refusal } from '../failures.ts';
import type { Ledger, NameRecord } from '../ledger.ts';

/** How long the lock of a replica that has died keeps others out. */
export const LOCK_MS = 120_000;
/** The rest of the lock's time is for a step that is under way to end, and for clocks that disagree. */
export const TRUSTED_MS = 30_000;
const RENEW_MS = 5000;

/**
 * Runs `work` as the only purge of a name, among all replicas. `purging` is its record as it should be meanwhile, with the
 * version that was read. The signal aborts well before another could take over. Only complete work frees the name.
 */
export async function whileLocked<Result extends { isComplete: boolean }>(
  { ledger, clock, log }: { ledger: Ledger; clock: Clock; log: Logger },
  name: string,
  purging: NameRecord,
  work: (signal: AbortSignal) => Promise<Result>,
): Promise<Result> {
  const leftMs = (purging.lockedUntil ?? 0) - clock.now();
  if (leftMs > 0) {
    const advice = `Try again when it has ended, or in ${Math.ceil(leftMs / 1000)} s if its replica has died.`;
    throw new Refusal('busy', `Another purge of namespace "${name}" is running. ${advice}`);
  }
  const [lost, ended] = [new AbortController(), new AbortController()];
  const lose = () => lost.abort(new Refusal('busy', `The purge of "${name}" could not renew its lock. Try again.`));
  const warn = (error: unknown) => log.warn({ namespace: name, cause: describeError(error) }, 'cannot write a lock');
  let record = purging;
  let cancelLoss = () => {};

  async function renew(): Promise<void> {
    const at = clock.now();
    record = await ledger.write(name, record, { ...record, lockedUntil: at + LOCK_MS });
    cancelLoss();
    cancelLoss = clock.after(at + TRUSTED_MS - clock.now(), lose);
  }

  async function keepRenewing(): Promise<void> {
    for (;;) {
      await clock.sleep(RENEW_MS, ended.signal).catch(() => {});
      if (ended.signal.aborted) return;
      await renew().catch((error: unknown) => (errorCode(error) === 'CONFLICT' ? lose() : warn(error)));
    }
  }

  async function unlock(state: NameRecord['state']): Promise<void> {
    ended.abort();
    await renewing;
    cancelLoss();
    await ledger.write(name, record, { ...record, state, lockedUntil: undefined });
  }

  await renew();
  const renewing = keepRenewing();
  const result = await work(lost.signal).catch(async (error: unknown) => {
    await unlock('purging').catch(warn);
    throw error;
  });
  await unlock(result.isComplete ? 'purged' : 'purging');
  return result;
}
