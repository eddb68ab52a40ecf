// Who reads which partition. A member keeps reading through a rebalance, so a partition moves in two rounds: in the
// first nobody gets it, and its reader finishes the call in hand, commits, and joins again without claiming it.
import { z } from 'zod';
import { MAX_PARTITIONS } from '../limits.ts';
import { MemberAssignment, MemberMetadata } from '../wire/kafkajs.ts';

export const ASSIGNOR = 'isomer-cooperative';

const partitionNumber = z.int().min(0).lt(MAX_PARTITIONS);
const userData = z.object({
  /** Of its topic, as far as it knows. It is 0 from a member that is stopping, and wants none. */
  partitions: z.int().min(0).max(MAX_PARTITIONS),
  owned: z.array(partitionNumber).max(MAX_PARTITIONS),
  /** Of those, the ones that it has been told to give up. */
  leaving: z.array(partitionNumber).max(MAX_PARTITIONS),
});

export type Claim = z.infer<typeof userData> & { topic: string };
export type Claimant = Claim & { memberId: string };

/** Members that read different topics may share a group. Returns the partitions of each member. */
export function assign(members: readonly Claimant[]): Map<string, number[]> {
  const result = new Map<string, number[]>();
  for (const readers of Map.groupBy(members, ({ topic }) => topic).values()) {
    const count = readers.reduce((most, { partitions }) => Math.max(most, partitions), 0);
    const owners = new Map(readers.flatMap((reader) => reader.owned.map((partition) => [partition, reader] as const)));
    const takers = readers.filter(({ partitions }) => partitions > 0);
    const plans = takers
      .map((reader) => {
        const leaving = new Set(reader.leaving);
        const stays = (partition: number) =>
          partition < count && owners.get(partition) === reader && !leaving.has(partition);
        return { reader, kept: [...new Set(reader.owned)].filter(stays) };
      })
      .sort((a, b) => b.kept.length - a.kept.length)
      .map(({ reader, kept }, rank) => {
        const share = Math.floor(count / takers.length) + (rank < count % takers.length ? 1 : 0);
        return { reader, share, kept: kept.slice(0, share) };
      });
    const free = Array.from({ length: count }, (_, partition) => partition).filter((one) => !owners.has(one));
    for (const { reader, share, kept } of plans) {
      result.set(reader.memberId, [...kept, ...free.splice(0, share - kept.length)]);
    }
  }
  return result;
}

export function encodeClaim({ topic, ...rest }: Claim): Buffer {
  return MemberMetadata.encode({ version: 0, topics: [topic], userData: Buffer.from(JSON.stringify(rest)) });
}

const MAX_MEMBERS = 1024;

/** The leader's answer to the members' claims, in the standard encoding, which Kafka's own tools can show. */
export function assignmentsFor(members: readonly { memberId: string; memberMetadata: Buffer }[]) {
  const claimants = members.slice(0, MAX_MEMBERS).map(({ memberId, memberMetadata }) => {
    const { topics, userData: bytes } = MemberMetadata.decode(memberMetadata);
    return { memberId, topic: topics[0] ?? '', ...userData.parse(JSON.parse(String(bytes))) };
  });
  const assigned = assign(claimants);
  return claimants.map(({ memberId, topic }) => {
    const assignment = { [topic]: assigned.get(memberId) ?? [] };
    return { memberId, memberAssignment: MemberAssignment.encode({ version: 0, assignment }) };
  });
}

export function decodeAssignment(bytes: Buffer, topic: string): Set<number> {
  const { assignment = {} } = MemberAssignment.decode(bytes) ?? {};
  const partitions = Object.hasOwn(assignment, topic) ? assignment[topic] : [];
  return new Set(partitions?.filter((partition) => partition >= 0 && partition < MAX_PARTITIONS));
}
