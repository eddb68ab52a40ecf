import type { Binding } from '../../../triggers/binding.ts';
import type { KafkaSettings } from '../settings.ts';
import { type Cluster, EARLIEST, LATEST, type Leaders } from '../wire/cluster.ts';

/** The time from which a group reads a partition for which it has no offset, or `EARLIEST`. */
export interface Start {
  ifUnused: number;
  /** If the group has an offset in any topic. */
  ifUsed: number;
}

/**
 * From the trigger's creation, so that nothing is skipped while the broker is away, the topic is missing or a setting is
 * wrong. But an edit of the topic or the group counts from its own time. Only the trigger's own group can show, by having
 * no offset at all, that an edit was not of that kind.
 */
export function startOf(
  { uid, createdAt, generation }: Binding,
  { startsAt, group = uid }: Pick<KafkaSettings, 'startsAt' | 'group'>,
  now: number,
): Start {
  if (startsAt === 'earliest') return { ifUnused: EARLIEST, ifUsed: EARLIEST };
  const creation = createdAt > 0 ? Math.min(createdAt, now + 1) : now + 1;
  const lastEdit = generation <= 1 ? creation : now + 1;
  return { ifUnused: group === uid ? creation : lastEdit, ifUsed: lastEdit };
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
