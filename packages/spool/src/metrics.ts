import { collect, type Registry } from '@isomer/service';

export const newCounts = () => ({
  /** Batches. */
  shipped: { billing: 0, router: 0 },
  /** Records. */
  dropped: { call: 0, warm: 0, logs: 0 },
  /** Files. `discarded` are those that were set aside and could not be kept. */
  setAside: { damaged: 0, refused: 0, discarded: 0 },
});
export type Counts = ReturnType<typeof newCounts>;

export interface Levels {
  readonly bytes: number;
  readonly batches: number;
  readonly oldestMs: number;
  readonly isFull: boolean;
}

export function reportSpool(registry: Registry, spool: string, levels: Levels, counts: Counts): void {
  const gauge = (name: string, help: string, read: () => number) =>
    collect(registry, { name: `isomer_spool_${name}`, help, type: 'gauge' }, () => [
      { labels: { spool }, value: read() },
    ]);
  const counter = (name: string, help: string, label: string, values: Record<string, number>) =>
    collect(registry, { name: `isomer_spool_${name}_total`, help, type: 'counter' }, () =>
      Object.entries(values).map(([key, value]) => ({ labels: { spool, [label]: key }, value })),
    );
  gauge('bytes', 'Space taken by usage that waits to be shipped, on disk and in memory.', () => levels.bytes);
  gauge('batches', 'Batches that wait to be shipped.', () => levels.batches);
  gauge('oldest_seconds', 'How long the oldest batch has waited.', () => levels.oldestMs / 1000);
  gauge('full', '1 while the spool is at its bound or the disk refuses more.', () => Number(levels.isFull));
  counter('shipped_batches', 'Batches that billing or another router has taken.', 'to', counts.shipped);
  counter('dropped_records', 'Records that were lost for want of room.', 'kind', counts.dropped);
  counter(
    'set_aside_files',
    'Damaged files and refused batches, and those since discarded.',
    'reason',
    counts.setAside,
  );
}
