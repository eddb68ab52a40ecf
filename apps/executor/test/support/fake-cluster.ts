import { EventEmitter, on } from 'node:events';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { objectKey } from '@isomer/api';

/** Stores and watches, and has no controllers: for races that a real cluster cannot be made to lose on demand. */
export class FakeCluster {
  readonly #objects = new Map();
  readonly #events = new EventEmitter();
  #version = 0;

  all(plural) {
    return [...this.#of(plural).values()];
  }

  put(plural, object, type = 'MODIFIED') {
    const version = String(++this.#version);
    const metadata = { uid: `uid-${version}`, ...object.metadata, resourceVersion: version };
    const stored = { ...object, metadata };
    if (type === 'DELETED') this.#of(plural).delete(objectKey(stored));
    else this.#of(plural).set(objectKey(stored), stored);
    this.#events.emit(plural, { type, object: stored });
    return stored;
  }

  /** Makes the pod, or changes it, so that its containers run with these in their status. */
  run(pod, container = {}) {
    const status = { restartCount: 0, ready: false, state: { running: {} }, ...container };
    const containerStatuses = pod.spec.containers.map(({ name }) => ({ name, ...status }));
    const conditions = [{ type: 'Ready', status: status.ready ? 'True' : 'False' }];
    return this.put('pods', { ...pod, status: { podIP: 'pod.invalid', conditions, containerStatuses } });
  }

  evict(pod) {
    return this.put('pods', { ...pod, metadata: { ...pod.metadata, deletionTimestamp: '2026-01-01T00:00:00Z' } });
  }

  readonly client = {
    list: async () => [],
    snapshot: async ({ plural }) => ({ items: this.all(plural), resourceVersion: '1' }),
    watch: ({ plural }, { signal }) => this.#watch(plural, signal),
    async *stream() {},
    create: async (_, pod) => this.run(pod),
    apply: async ({ plural }, object) => {
      const replicas = this.#of(plural).get(objectKey(object))?.spec?.replicas ?? 1;
      return this.put(plural, plural === 'deployments' ? { ...object, spec: { replicas, ...object.spec } } : object);
    },
    patch: async ({ plural }, ref, { spec }) => {
      const object = this.#of(plural).get(objectKey(ref));
      return this.put(plural, { ...object, spec: { ...object.spec, ...spec } });
    },
    delete: async ({ plural }, ref) => {
      const object = this.#of(plural).get(objectKey(ref));
      if (object) this.put(plural, object, 'DELETED');
    },
  };

  async *#watch(plural, signal) {
    for await (const [event] of on(this.#events, plural, { signal })) yield event;
  }

  #of(plural) {
    if (!this.#objects.has(plural)) this.#objects.set(plural, new Map());
    return this.#objects.get(plural);
  }
}

/** Lets this much time go by, and the watches and queues run dry. */
export async function letPass(clock, ms = 0) {
  for (const step of [0, ms, 0]) {
    await clock.advance(step);
    for (let turn = 0; turn < 10; turn++) await nextTurn();
  }
}
