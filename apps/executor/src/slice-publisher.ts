import { type EndpointSlice, endpointSlices, type FissionFunction, objectKey, type Stored } from '@isomer/api';
import { type KubeClient, WorkQueue } from '@isomer/controller';
import { OWN_SLICES_SELECTOR, sliceFor } from '@isomer/protocol/endpoint-slices';
import type { InstanceAddress } from '@isomer/protocol/link';
import { errorCode, type ServiceContext } from '@isomer/service';

/** Routers have the news over their links already, so the write can wait until the first call has been served. */
export const WRITE_DELAY_MS = 25;

/** Keeps one EndpointSlice for each serving instance. */
export class SlicePublisher {
  readonly #client: KubeClient;
  readonly #queue: WorkQueue;
  /** By function UID and then by the slice's key. */
  readonly #byFunction = new Map<string, Set<string>>();
  readonly #wanted = new Map<string, EndpointSlice>();

  constructor(client: KubeClient, { log, clock }: ServiceContext) {
    this.#client = client;
    this.#queue = new WorkQueue((key) => this.#write(key), { name: 'slices', log, clock });
  }

  /** Processes do not outlive their executor, so its slices then lead nowhere. */
  async removeAll(): Promise<void> {
    const slices = await this.#client.list(endpointSlices, { labelSelector: OWN_SLICES_SELECTOR });
    for (const { metadata } of slices) await this.#client.delete(endpointSlices, metadata);
  }

  publish(fn: Stored<FissionFunction>, instances: readonly InstanceAddress[]): void {
    const { uid } = fn.metadata;
    const before = this.#byFunction.get(uid) ?? new Set<string>();
    const slices = new Map(
      instances.map((instance) => sliceFor(fn, instance)).map((slice) => [objectKey(slice), slice]),
    );
    const now = new Set(slices.keys());
    for (const key of before.symmetricDifference(now)) {
      const slice = slices.get(key);
      if (slice) this.#wanted.set(key, slice);
      else this.#wanted.delete(key);
      this.#queue.addAfter(key, WRITE_DELAY_MS);
    }
    if (now.size > 0) this.#byFunction.set(uid, now);
    else this.#byFunction.delete(uid);
  }

  /** A router that starts while there is no executor must not be sent to instances that have ended. */
  async stop(): Promise<void> {
    await this.#queue.stop();
    await this.removeAll().catch(() => {}); // The next executor removes what is left.
  }

  async #write(key: string): Promise<void> {
    const slice = this.#wanted.get(key);
    const [namespace = '', name = ''] = key.split('/');
    if (!slice) return void (await this.#client.delete(endpointSlices, { namespace, name }));
    await this.#client.create(endpointSlices, slice).catch((error: unknown) => {
      if (errorCode(error) !== 'ALREADY_EXISTS') throw error;
    });
  }
}
