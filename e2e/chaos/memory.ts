import type { Pod } from '@isomer/controller/cluster-kinds';
import type { MemorySample } from './evidence.ts';
import { openFilesOf, podProcesses } from './node.ts';
import type { Parties } from './parties.ts';
import { DATABASE, isFunction } from './schedule.ts';

const EVERY_MS = 5000;
const SCRAPE_MS = 1000;

/** The schedule replaces the pods of these all the time. */
const isShortLived = (party: string) => party === DATABASE || (isFunction(party) && party !== 'fn:steady');

async function heapBytesOf({ status }: Pod): Promise<number | undefined> {
  try {
    const reply = await fetch(`http://${status?.podIP}:8080/metrics`, { signal: AbortSignal.timeout(SCRAPE_MS) });
    return Number(/^nodejs_heap_size_used_bytes (\d+)$/m.exec(await reply.text())?.[1]) || undefined;
  } catch {
    return undefined; // It is paused, or starting again.
  }
}

/** Adds to `samples` until it is disposed of. */
export function sampleMemory(parties: Parties, samples: MemorySample[]): Disposable {
  return setInterval(async () => {
    await parties.refresh().catch(() => {});
    const running = Map.groupBy(podProcesses(), ({ podUid }) => podUid);
    for (const service of parties.names.filter((party) => !isShortLived(party))) {
      for (const pod of parties.podsOf(service)) {
        const processes = running.get(pod.metadata.uid ?? '');
        if (!processes) continue;
        const sample: MemorySample = {
          service,
          life: processes.map(({ pid }) => pid).join(),
          at: Date.now(),
          bytes: processes.reduce((sum, { bytes }) => sum + bytes, 0),
          openFiles: processes.reduce((sum, one) => sum + openFilesOf(one), 0),
        };
        samples.push(sample);
        if (!isFunction(service)) void heapBytesOf(pod).then((heapBytes) => Object.assign(sample, { heapBytes }));
      }
    }
  }, EVERY_MS);
}
