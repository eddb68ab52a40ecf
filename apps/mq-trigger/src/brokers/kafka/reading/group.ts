import type { Clock } from '@isomer/service';
import { kafkaCode } from '../obstacles.ts';
import type { Cluster } from '../wire/cluster.ts';
import type { Member, Protocol } from '../wire/kafkajs.ts';
import type { Link } from '../wire/link.ts';
import { ASSIGNOR, assignmentsFor, type Claim, decodeAssignment, encodeClaim } from './assignment.ts';

/** Goes with every commit. It tells a group that was begun here, for all its partitions, from another client's. */
const MARK = 'isomer';

export interface GroupOptions {
  cluster: Cluster;
  clock: Clock;
  groupId: string;
  topic: string;
  sessionTimeoutMs: number;
}

export interface Committed {
  offsets: Map<number, bigint>;
  isBegun: boolean;
}

/** One member's requests to the coordinator of its group. Make one at a time. */
export class Group {
  /** Until then the coordinator cannot have given this member's partitions to another. */
  validUntil = 0;
  readonly #options: GroupOptions;
  readonly #member: Member;
  #coordinator: Link | undefined;

  constructor(options: GroupOptions) {
    this.#options = options;
    this.#member = { groupId: options.groupId, memberId: '', groupGenerationId: -1 };
  }

  get isMember(): boolean {
    return this.#member.memberId !== '';
  }

  get hasCoordinator(): boolean {
    return this.#coordinator !== undefined;
  }

  /** Resolves to the partitions that this member may read. */
  async join(claim: Claim): Promise<Set<number>> {
    const { groupId, topic, sessionTimeoutMs: sessionTimeout } = this.#options;
    const groupProtocols = [{ name: ASSIGNOR, metadata: encodeClaim(claim) }];
    // No member waits for a handler before it joins, so one that is later than this is dead.
    const request = { ...this.#member, sessionTimeout, rebalanceTimeout: sessionTimeout, groupProtocols };
    const { memberId, generationId, members } = await this.#call((to) => to.joinGroup(request), sessionTimeout);
    Object.assign(this.#member, { memberId, groupGenerationId: generationId });
    const sync = { groupId, memberId, generationId, groupAssignment: assignmentsFor(members) };
    const { memberAssignment } = await this.#renew((to) => to.syncGroup(sync), sessionTimeout);
    return decodeAssignment(memberAssignment, topic);
  }

  async heartbeat(): Promise<void> {
    await this.#renew((to) => to.heartbeat(this.#member));
  }

  async committed(partitionCount: number): Promise<Committed> {
    const { groupId, topic } = this.#options;
    const topics = [{ topic, partitions: Array.from({ length: partitionCount }, (_, partition) => ({ partition })) }];
    const { responses } = await this.#call((to) => to.offsetFetch({ groupId, topics }));
    const found = responses[0]?.partitions.filter(({ offset }) => BigInt(offset) >= 0n) ?? [];
    return {
      offsets: new Map(found.map(({ partition, offset }) => [partition, BigInt(offset)])),
      isBegun: found.some(({ metadata }) => metadata === MARK),
    };
  }

  /** Whether it has an offset in any topic. */
  async isUsed(): Promise<boolean> {
    // With no topic named, it is asked about all.
    const { responses } = await this.#call((to) => to.offsetFetch({ groupId: this.#options.groupId, topics: [] }));
    return responses.length > 0;
  }

  async commit(offsets: ReadonlyMap<number, bigint>): Promise<void> {
    const partitions = [...offsets].map(([partition, offset]) => ({ partition, offset: `${offset}`, metadata: MARK }));
    await this.#call((to) =>
      to.offsetCommit({ ...this.#member, topics: [{ topic: this.#options.topic, partitions }] }),
    );
  }

  async leave(): Promise<void> {
    if (this.isMember) await this.#call((to) => to.leaveGroup(this.#member));
  }

  async #renew<T>(request: (protocol: Protocol) => Promise<T>, waitMs?: number): Promise<T> {
    const sentAt = this.#options.clock.now();
    const answer = await this.#call(request, waitMs);
    this.validUntil = sentAt + this.#options.sessionTimeoutMs;
    return answer;
  }

  async #call<T>(request: (protocol: Protocol) => Promise<T>, waitMs?: number): Promise<T> {
    const { cluster, groupId } = this.#options;
    if (!this.#coordinator || this.#coordinator.isClosed) this.#coordinator = await cluster.coordinator(groupId);
    try {
      return await this.#coordinator.call(request, waitMs);
    } catch (error) {
      const code = kafkaCode(error);
      if (code === 'UNKNOWN_MEMBER_ID') this.#member.memberId = '';
      if (code === 'NOT_COORDINATOR_FOR_GROUP' || code === 'GROUP_COORDINATOR_NOT_AVAILABLE')
        this.#coordinator = undefined;
      throw error;
    }
  }
}
