import { type EndpointSlice, LABELS } from '@isomer/api';
import { instancesIn } from '@isomer/protocol/endpoint-slices';
import type { InstanceAddress } from '@isomer/protocol/link';
import { failures } from '../failures.ts';
import type { FunctionTable, Target } from '../routes/function-table.ts';
import type { LinkListener } from './executor-link.ts';
import type { ExecutorChannel } from './slots.ts';

/**
 * Tells each function's queue which instances it has. The executor's word counts while the link is up, because it
 * comes without a trip through the API server. EndpointSlices stand in for it otherwise.
 */
export class InstanceDirectory implements LinkListener {
  readonly #functions: FunctionTable;
  readonly #executor: ExecutorChannel;
  /** Both by function UID. Either may speak of a function before the router has seen it. */
  readonly #announced = new Map<string, InstanceAddress[]>();
  readonly #slices = new Map<string, Map<string, EndpointSlice>>();

  constructor(functions: FunctionTable, executor: ExecutorChannel) {
    this.#functions = functions;
    this.#executor = executor;
  }

  /** For a function that the router has just learnt of. */
  introduce(target: Target): void {
    target.queue.slots.set(this.#announced.get(target.uid) ?? this.#fromSlices(target));
  }

  forget(target: Target): void {
    this.#announced.delete(target.uid);
  }

  onSlice(key: string, current: EndpointSlice | undefined, previous: EndpointSlice | undefined): void {
    const before = previous?.metadata.labels?.[LABELS.functionUid];
    const now = current?.metadata.labels?.[LABELS.functionUid];
    if (before) this.#slices.get(before)?.delete(key);
    if (now) this.#slices.set(now, (this.#slices.get(now) ?? new Map()).set(key, current));
    if (before && this.#slices.get(before)?.size === 0) this.#slices.delete(before);
    for (const uid of new Set([before, now])) {
      const target = uid === undefined ? undefined : this.#functions.withUid(uid);
      if (target && !this.#announced.has(target.uid)) this.introduce(target);
    }
  }

  onLinkMessage(message: Parameters<LinkListener['onLinkMessage']>[0]): void {
    if (message.type === 'listed') {
      for (const target of this.#functions.values()) {
        if (!this.#announced.has(target.uid)) this.introduce(target);
        target.queue.slots.onLinkUp();
      }
      return;
    }
    const queue = this.#functions.queueOf(message.functionUid);
    if (message.type === 'doubted') return queue?.slots.doubt(message.instanceId, message.patienceMs);
    if (message.type === 'vouch') return queue?.slots.vouch(message.instanceId);
    if (message.type === 'failure') {
      const { message: text, quota: limit } = message;
      const failure = limit ? { ...failures.quotaExceeded(text), limit } : failures.specializationFailed(text);
      return queue?.failWaiting(failure);
    }

    const { functionUid, serving, draining } = message;
    const isLive = this.#functions.withUid(functionUid) !== undefined;
    if (isLive || serving.length > 0) this.#announced.set(functionUid, serving);
    else this.#announced.delete(functionUid);
    if (queue) queue.slots.set(isLive ? serving : [], draining);
    else for (const instanceId of draining) this.#executor.send({ type: 'released', instanceId });
  }

  /** Queues keep what they were last told, which is newer than any slice, until a slice changes. */
  onLinkDown(): void {
    this.#announced.clear();
    for (const { queue } of this.#functions.values()) queue.slots.onLinkDown();
  }

  #fromSlices(target: Target): InstanceAddress[] {
    return [...(this.#slices.get(target.uid)?.values() ?? [])].flatMap((slice) => instancesIn(slice, target.resource));
  }
}
