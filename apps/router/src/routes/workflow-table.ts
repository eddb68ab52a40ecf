import type { KubeObject } from '@isomer/api';
import { NO_WORKFLOW_SERVICE } from '@isomer/protocol/workflow-triggers';
import type { Rejection } from './route.ts';

/** The Workflows' metadata. */
export class WorkflowTable {
  readonly #hasService: boolean;
  readonly #byKey = new Map<string, KubeObject>();

  constructor(hasService: boolean) {
    this.#hasService = hasService;
  }

  get(namespace: string, name: string): KubeObject | undefined {
    return this.#byKey.get(`${namespace}/${name}`);
  }

  set(key: string, workflow: KubeObject | undefined): void {
    if (workflow) this.#byKey.set(key, workflow);
    else this.#byKey.delete(key);
  }

  /** Why no route can lead to it. */
  rejectionOf(namespace: string, name: string): Rejection | undefined {
    if (!this.#hasService) return { reason: 'WorkflowsDisabled', message: NO_WORKFLOW_SERVICE };
    if (this.get(namespace, name)) return undefined;
    const message = `Namespace "${namespace}" has no workflow "${name}". Create it, or correct the name.`;
    return { reason: 'WorkflowNotFound', message };
  }
}
