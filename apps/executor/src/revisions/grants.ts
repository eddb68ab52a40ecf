import { addAbortListener } from 'node:events';
import type { FissionFunction } from '@isomer/api';
import type { Masters } from '@isomer/hmac-auth';
import type { ConditionUpdate } from '@isomer/k8s-conditions';
import { findCondition } from '@isomer/k8s-conditions';
import { invokeToken } from '@isomer/protocol/invoke-token';
import type { FunctionServices, Grants } from '@isomer/protocol/runtime';
import { keyspaceOf, STATE_FINALIZER, stateToken } from '@isomer/protocol/state-token';
import { mastersOf } from '@isomer/protocol/tenancy';
import { liveUidOf, type Runnable } from '@isomer/protocol/versions';
import type { ExecutorSettings } from '../settings.ts';
import { type ContainerRevision, hasCode, type Revision, type Template } from './revision.ts';

export interface GrantorDeps {
  masters: Masters | undefined;
  settings: Pick<ExecutorSettings, 'STATE_URL' | 'INVOKE_URL'>;
  functionServices?: Promise<FunctionServices> | undefined;
}

const STATE_AVAILABLE = 'StateAvailable';

/** Functions add their paths to these, so neither ends in a slash. */
export function servicesIn({ STATE_URL, INVOKE_URL }: GrantorDeps['settings']): FunctionServices {
  return { stateUrl: STATE_URL?.replace(/\/+$/, ''), invokeUrl: INVOKE_URL?.replace(/\/+$/, '') };
}

/** Makes each function's tokens, so that no master has to be where functions run. */
export class Grantor {
  /** Those of Fission's finalizers that one of these services sees to. */
  readonly finalizers: readonly string[];
  readonly #masters: Masters | undefined;
  readonly #services: Promise<FunctionServices>;

  constructor({ masters, settings, functionServices }: GrantorDeps, stopping: AbortSignal) {
    this.finalizers = functionServices || settings.STATE_URL ? [STATE_FINALIZER] : [];
    this.#masters = masters;
    // Services that fail to start, or never do, must not keep the executor from stopping.
    this.#services = new Promise((resolve) => {
      addAbortListener(stopping, () => resolve({}));
      (functionServices ?? Promise.resolve(servicesIn(settings))).then(resolve, () => resolve({}));
    });
  }

  async grantsFor(fn: Runnable, template: Template, keyGeneration = 0): Promise<Grants | undefined> {
    const { stateUrl, invokeUrl } = await this.#services;
    const { namespace } = fn.metadata;
    // Every function in a shared pod can read the others' files.
    const keyspace = template.pod?.mode === 'shared' ? undefined : keyspaceOf(fn);
    const grants: Grants = {};
    if (invokeUrl) grants.invoke = { url: invokeUrl, token: invokeToken(this.#masters, liveUidOf(fn)) };
    if (stateUrl && keyspace) {
      const token = stateToken(mastersOf(this.#masters, keyGeneration), namespace, keyspace);
      grants.state = { url: stateUrl, namespace, keyspace, token };
    }
    return grants.invoke || grants.state ? grants : undefined;
  }
}

function whyStateless(fn: FissionFunction, revision: Revision | ContainerRevision): [reason: string, message: string] {
  if (!fn.spec.state) return ['NotRequested', 'The Function has no spec.state.'];
  if (!hasCode(revision)) {
    return ['ContainerFunction', 'A container function gets no state token. Deploy its code with an Environment.'];
  }
  if (revision.template.pod?.mode === 'shared') {
    return [
      'SharedPod',
      `Environment "${revision.environmentName}" has allowedFunctionsPerContainer: infinite, so other functions could read a state token, and none is given. Use an Environment without that, or the newdeploy executor.`,
    ];
  }
  return ['NoStateService', 'This platform runs no state service. Its operator can turn on functionState.enabled.'];
}

/** Apart from `Ready`, since the function still runs, and its `spec.state` may be there only for sticky routing. */
export function stateConditions(fn: FissionFunction, revision: Revision | ContainerRevision): ConditionUpdate[] {
  if (!fn.spec.state && !findCondition(fn.status?.conditions, STATE_AVAILABLE)) return [];
  const keyspace = hasCode(revision) ? revision.grants?.state?.keyspace : undefined;
  const [reason, message] = keyspace ? ['Granted', `It has the keyspace "${keyspace}".`] : whyStateless(fn, revision);
  return [{ type: STATE_AVAILABLE, status: keyspace ? 'True' : 'False', reason, message }];
}
