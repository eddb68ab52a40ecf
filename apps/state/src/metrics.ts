import { collect, type Registry } from '@isomer/service';

export type Operation = 'get' | 'set' | 'delete' | 'list';

/** Fission's `fission_statestore_*` counters, for keys. A miss, a conflict or a quota is not an error. */
export class StateMetrics {
  readonly rejections = { keys: 0, value_bytes: 0, stored_bytes: 0 };
  readonly #operations = { get: 0, set: 0, delete: 0, list: 0 };
  readonly #errors = { ...this.#operations };

  constructor(registry: Registry) {
    const byOperation = (counts: Record<Operation, number>) => () =>
      Object.entries(counts).map(([op, value]) => ({ labels: { capability: 'kv', op }, value }));
    const counter = (name: string, help: string) =>
      ({ name: `fission_statestore_${name}`, help, type: 'counter' }) as const;
    collect(registry, counter('ops_total', 'Operations on the state store'), byOperation(this.#operations));
    collect(registry, counter('errors_total', 'Operations that the state store failed'), byOperation(this.#errors));
    collect(registry, counter('quota_rejections_total', 'Writes that a quota refused'), () =>
      Object.entries(this.rejections).map(([reason, value]) => ({ labels: { reason }, value })),
    );
  }

  async count<T>(operation: Operation, result: Promise<T>): Promise<T> {
    this.#operations[operation]++;
    try {
      return await result;
    } catch (error) {
      this.#errors[operation]++;
      throw error;
    }
  }
}
