/** Runs an OpenWhisk action as a function. Nothing here is loaded for any other function. */
import type { IncomingHttpHeaders } from 'node:http';
import { ACTION_VARIABLES, argumentsFor, type Envelope, type Outcome } from '@isomer/protocol/openwhisk';
import type { LoadedHandler } from '../calls/instance.ts';
import type { Context } from '../calls/invoke.ts';
import { scopes } from '../calls/scope.ts';
import type { Mounts } from '../settings.ts';
import type { Specialization } from '../specialize.ts';
import { type Action, defaultsOf, initVariables, takeAction } from './action.ts';
import { Activations } from './activations.ts';
import { answer } from './callers.ts';
import { ActionCode, type Main } from './code.ts';
import { callMain, developerError, type Verdict } from './results.ts';

const DEFAULT_TIMEOUT_MS = 60_000;

export function adapt(specialization: Specialization, mounts: Mounts, environment: NodeJS.ProcessEnv): LoadedHandler {
  const action = takeAction(environment);
  const code = new ActionCode(specialization.filepath, action.main || 'main', mounts);
  const runner = new Runner(action, code, environment, specialization.isomer?.slots !== 1);
  return async (context) => {
    const { request, response } = context as Context;
    // The global, since a bundler would move an import of `node:crypto` to the start of every runtime.
    const id = (scopes.getStore()?.callId ?? crypto.randomUUID()).replaceAll('-', '');
    const { status, headers, body } = await answer(request, action, id, (envelope) =>
      runner.run(envelope, id, request.headers),
    );
    response.statusCode = status;
    for (const [name, value] of headers) response.appendHeader(name, value);
    response.end(body);
    return response;
  };
}

class Runner {
  readonly #action: Action;
  readonly #code: ActionCode;
  readonly #activations: Activations;
  readonly #apiHost: string | undefined;
  #main: Promise<Main> | undefined;

  constructor(action: Action, code: ActionCode, environment: NodeJS.ProcessEnv, mayOverlap: boolean) {
    this.#action = action;
    this.#code = code;
    this.#activations = new Activations(environment, mayOverlap);
    this.#apiHost = environment[ACTION_VARIABLES.apiHost];
  }

  run(envelope: Envelope, callId: string, headers: IncomingHttpHeaders): Promise<Outcome> {
    const { name, version = '0.0.1', timeoutMs = DEFAULT_TIMEOUT_MS } = this.#action;
    const { value, activationId = callId } = envelope;
    const start = Date.now();
    const defaults = defaultsOf(this.#action, envelope.binding);
    const variables = {
      // An action sees no headers, and these are OpenTelemetry's names for them in an environment.
      TRACEPARENT: headers.traceparent?.toString(),
      TRACESTATE: headers.tracestate?.toString(),
      ...initVariables(defaults),
      __OW_API_HOST: envelope.apiHost ?? this.#apiHost,
      __OW_NAMESPACE: envelope.namespace ?? name.split('/')[1],
      __OW_ACTION_NAME: name,
      __OW_ACTION_VERSION: version,
      __OW_ACTIVATION_ID: activationId,
      __OW_TRANSACTION_ID: envelope.transactionId ?? activationId,
      __OW_DEADLINE: `${start + timeoutMs}`,
    };
    // A copy, since an action may change its argument.
    const argument = Array.isArray(value) ? value : structuredClone(argumentsFor(defaults, value));
    return this.#activations.run(variables, async () => {
      const { initTime, ...verdict } = await this.#call(argument);
      const end = Date.now();
      const isLate = end - start - (initTime ?? 0) > timeoutMs;
      const timeout = `The action exceeded its time limits of ${timeoutMs} milliseconds.`;
      return {
        activationId,
        start,
        end,
        initTime,
        ...(isLate ? { ...developerError(timeout), timedOut: true } : verdict),
      };
    });
  }

  async #call(argument: unknown): Promise<Verdict & Pick<Outcome, 'initTime'>> {
    const start = Date.now();
    const isFirst = !this.#main;
    this.#main ??= this.#code.load();
    const main = await this.#main.catch((error: Error) => error);
    const initTime = isFirst ? Date.now() - start : undefined;
    if (typeof main === 'function') return { ...(await callMain(main, argument)), initTime };
    this.#main = undefined;
    const message = `The action could not be loaded: ${main.message}`;
    console.error(message);
    return { ...developerError(message), initTime };
  }
}
