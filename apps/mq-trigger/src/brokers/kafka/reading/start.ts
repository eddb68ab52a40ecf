import type { Binding } from '../../../triggers/binding.ts';
import type { KafkaSettings } from '../settings.ts';
import { type Cluster, EARLIEST, LATEST, type Leaders } from '../wire/cluster.ts';

/** `createdAt` is rounded down by up to this much. */
const SECOND_MS = 1000;

/**
 * The time from which a new group reads: that of the trigger's creation, so that nothing is skipped while the broker
 * is away or the topic is missing. An edit may have changed the topic or the group, so it counts from its own time.
 */
export function startTime(
  { createdAt, generation }: Binding,
  startsAt: KafkaSettings['startsAt'],
  now: number,
): number {
  if (startsAt === 'earliest') return EARLIEST;
  return generation <= 1 && createdAt > 0 ? Math.min(createdAt + SECOND_MS, now + 1) : now + 1;
}

/** Where each partition of a new group starts. */
export async function startOffsets(cluster: Cluster, topic: string, leaders: Leaders, time: number) {
  const partitions = [...leaders.keys()];
  // The end is asked for first, so that a message that arrives between the two questions is not behind it.
  const offsets = await cluster.offsets(topic, leaders, partitions, LATEST);
  for (const [partition, offset] of await cluster.offsets(topic, leaders, partitions, time)) {
    if (offset < (offsets.get(partition) ?? 0n)) offsets.set(partition, offset);
  }
  return offsets;
}
