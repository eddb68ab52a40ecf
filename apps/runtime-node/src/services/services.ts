import type { IncomingHttpHeaders } from 'node:http';
import type { Grants } from '@isomer/protocol/runtime';
import { libraries } from '../libraries.cjs';
import type { FunctionsClient, StateClient } from './clients.ts';
import type { InvocationStatus, InvokeOptions, State } from './types.ts';

/** What every call of an instance shares. Nothing behind it is loaded until a function first uses it. */
export interface Services {
  state: State;
  /** `parent` has the headers of the call that is making this one. */
  invoke(parent: IncomingHttpHeaders, name: string, options?: InvokeOptions): ReturnType<FunctionsClient['invoke']>;
  invocationStatus: InvocationStatus;
}

export function servicesFor(grants: Grants | undefined, timeoutMs: number): Services {
  let stateClient: StateClient | undefined;
  let functionsClient: FunctionsClient | undefined;
  const state = () => (stateClient ??= new (libraries.clients().StateClient)(grants?.state));
  const functions = () => (functionsClient ??= new (libraries.clients().FunctionsClient)(grants?.invoke, timeoutMs));
  return {
    // Frozen, so that nothing which one call puts on it can reach the next.
    state: Object.freeze<State>({
      get: (key, options) => state().get(key, options),
      getWithVersion: (key, options) => state().getWithVersion(key, options),
      set: (key, value, options) => state().set(key, value, options),
      delete: (key, options) => state().delete(key, options),
      list: (options) => state().list(options),
      update: (key, change, options) => state().update(key, change, options),
    }),
    invoke: (parent, name, options) => functions().invoke(parent, name, options),
    invocationStatus: (id) => functions().status(id),
  };
}
