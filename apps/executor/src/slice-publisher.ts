import { type EndpointSlice, endpointSlices, LABELS, objectKey } from '@isomer/api';
import { type KubeClient, WorkQueue } from '@isomer/controller';
import { OWN_SLICES_SELECTOR, sliceFor } from '@isomer/protocol/endpoint-slices';
import type { Runnable } from '@isomer/protocol/versions';
import { errorCode, type ServiceContext } from '@isomer/service';
import type { Member } from './fleet/member.ts';
import { fixedStandings, isShutOut, type Standings } from './tenants/namespaces.ts';

/** Routers have the news over their links already, so the write can wait until the first call has been served. */
export const WRITE_DELAY_MS = 25;

/** Keeps one EndpointSlice for each serving instance. */
export class SlicePublisher {
  readonly #client: KubeClient;
  readonly #queue: WorkQueue;
  readonly #createDelayMs: number;
  readonly #standings: Standings;
  /** The keys of each function's slices, by its UID. */
  readonly #byFunction = new Map<string, Set<string>>();
  /** By key: the slices that have yet to be created, or with `undefined`, deleted. */
  readonly #due = new Map<string, EndpointSlice | undefined>();
  /** The due slices that the API server cannot have heard of, and so need no deleting. */
  readonly #unsent = new Set<string>();

  constructor(
    client: KubeClient,
    { log, clock }: ServiceContext,
    createDelayMs = WRITE_DELAY_MS,
    standings = fixedStandings(),
  ) {
    this.#standings = standings;
    this.#createDelayMs = createDelayMs;
    this.#client = client;
    this.#queue = new WorkQueue((key) => this.#write(key), { name: 'slices', log, clock });
  }

  /** Processes do not outlive their executor, so its slices then lead nowhere. */
  async removeAll(): Promise<void> {
    const slices = await this.#client.list(endpointSlices, { labelSelector: OWN_SLICES_SELECTOR });
    for (const { metadata } of slices) await this.#client.delete(endpointSlices, metadata);
  }

  /** Pods do. Each function's slices stand until its instances are first published. */
  async inherit(): Promise<void> {
    for (const slice of await this.#client.list(endpointSlices, { labelSelector: OWN_SLICES_SELECTOR })) {
      const { namespace } = slice.metadata;
      if (!this.#standings.serves(namespace) && !this.#standings.hasLeft(namespace)) continue;
      const uid = slice.metadata.labels?.[LABELS.functionUid] ?? '';
      this.#byFunction.set(uid, (this.#byFunction.get(uid) ?? new Set<string>()).add(objectKey(slice)));
    }
  }

  keepOnly(functionUids: ReadonlySet<string>): void {
    for (const uid of this.#byFunction.keys()) if (!functionUids.has(uid)) this.#replace(uid, []);
  }

  publish(fn: Runnable, members: readonly Member[]): void {
    const slices = members.map(({ address, instance }) => sliceFor(fn, address, instance.owner));
    this.#replace(fn.metadata.uid, slices);
  }

  /** Makes one try at the writes that are due, and stops. */
  async flush(): Promise<void> {
    await this.#queue.stop();
    await Promise.allSettled([...this.#due.keys()].map((key) => this.#write(key)));
  }

  /** A router that starts while there is no executor must not be sent to instances that have ended. */
  async stop(): Promise<void> {
    await this.#queue.stop();
    await this.removeAll().catch(() => {}); // The next executor removes what is left.
  }

  #replace(uid: string, wanted: readonly EndpointSlice[]): void {
    const slices = new Map(wanted.map((slice) => [objectKey(slice), slice]));
    const now = new Set(slices.keys());
    for (const key of now.symmetricDifference(this.#byFunction.get(uid) ?? new Set<string>())) {
      const slice = slices.get(key);
      if (slice && !this.#due.has(key)) this.#unsent.add(key);
      if (!slice && this.#unsent.delete(key)) this.#due.delete(key);
      else {
        this.#due.set(key, slice);
        this.#queue.addAfter(key, slice ? this.#createDelayMs : WRITE_DELAY_MS);
      }
    }
    if (now.size > 0) this.#byFunction.set(uid, now);
    else this.#byFunction.delete(uid);
  }

  async #write(key: string): Promise<void> {
    if (!this.#due.has(key)) return;
    this.#unsent.delete(key);
    const slice = this.#due.get(key);
    const [namespace = '', name = ''] = key.split('/');
    const writing = slice
      ? this.#client.create(endpointSlices, slice)
      : this.#client.delete(endpointSlices, { namespace, name });
    await writing.catch((error: unknown) => {
      if (errorCode(error) !== 'ALREADY_EXISTS' && !isShutOut(error, this.#standings, namespace)) throw error;
    });
    if (this.#due.get(key) === slice) this.#due.delete(key);
  }
}
