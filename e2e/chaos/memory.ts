import type { MemorySample } from './evidence.ts';
import { openFilesOf, podProcesses } from './node.ts';
import type { Parties } from './parties.ts';
import { DATABASE, isFunction } from './schedule.ts';

const EVERY_MS = 5000;

/** The schedule replaces the pods of these all the time. */
const isShortLived = (party: string) => party === DATABASE || (isFunction(party) && party !== 'fn:steady');

/** Adds to `samples` until it is disposed of. */
export function sampleMemory(parties: Parties, samples: MemorySample[]): Disposable {
  return setInterval(async () => {
    await parties.refresh().catch(() => {});
    const running = Map.groupBy(podProcesses(), ({ podUid }) => podUid);
    for (const service of parties.names.filter((party) => !isShortLived(party))) {
      for (const { metadata } of parties.podsOf(service)) {
        const processes = running.get(metadata.uid ?? '');
        if (!processes) continue;
        samples.push({
          service,
          life: processes.map(({ pid }) => pid).join(),
          at: Date.now(),
          bytes: processes.reduce((sum, { bytes }) => sum + bytes, 0),
          openFiles: processes.reduce((sum, one) => sum + openFilesOf(one), 0),
        });
      }
    }
  }, EVERY_MS);
}
