import type { Tenancy } from '@isomer/controller';
import type { WorkflowSettings } from '../settings.ts';

/** How much history each namespace has: as last measured, and what this replica has added since. */
export class Room {
  readonly #settings: WorkflowSettings;
  readonly #tenancy: Tenancy;
  readonly #bytes = new Map<string, number>();

  constructor(settings: WorkflowSettings, tenancy: Tenancy) {
    this.#settings = settings;
    this.#tenancy = tenancy;
  }

  set(namespace: string, bytes: number): void {
    if (bytes > 0) this.#bytes.set(namespace, bytes);
    else this.#bytes.delete(namespace);
  }

  add(namespace: string, bytes: number): void {
    this.set(namespace, (this.#bytes.get(namespace) ?? 0) + bytes);
  }

  /** Why no run may start. `isFull` is whether the namespace has as many unfinished ones as it may. */
  refusalOf(namespace: string, isFull: boolean): string | undefined {
    if (isFull) {
      return `Namespace "${namespace}" has its limit of ${this.#settings.WORKFLOW_MAX_UNFINISHED_RUNS} unfinished runs. Let some end, or cancel them.`;
    }
    if (this.#tenancy.tenantOf(namespace)?.isStorageFull) {
      return `Namespace "${namespace}" has used up its quota storedBytes. Delete finished runs or other data, or have it raised.`;
    }
    return this.#excess(namespace, 1);
  }

  /** Why the runs that have started must end. They get as much room again, so that most can finish. */
  shortageOf(namespace: string): string | undefined {
    return this.#excess(namespace, 2);
  }

  #excess(namespace: string, factor: number): string | undefined {
    const limit = this.#settings.WORKFLOW_MAX_NAMESPACE_BYTES;
    if ((this.#bytes.get(namespace) ?? 0) < limit * factor) return undefined;
    return `The runs of namespace "${namespace}" have more history than its limit of ${limit} bytes. Delete some, or keep their documents smaller.`;
  }
}
