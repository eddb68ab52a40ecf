import { shrinkWhenSpare } from '@isomer/service/memory';
import { tagOutput } from './calls/output.ts';
import { catchStrayErrors } from './calls/scope.ts';
import { redirectMounts } from './mounts.ts';
import { RuntimeServer } from './server.ts';
import type { Settings } from './settings.ts';
import { specialize } from './specialize.ts';
import { warmUp } from './warm-up.ts';

export type { Callback, Context, Handler, Result } from './calls/invoke.ts';
export type { FunctionRequest } from './http/request.ts';
export type { FunctionResponse } from './http/response.ts';
export type { Answer } from './services/answer.ts';
export type { ServiceError, ServiceErrorCode } from './services/errors.ts';
export type { Invocation, Invoke, InvokeOptions, State } from './services/types.ts';

export interface RunningRuntime {
  port: number;
  /** Refuses new calls, and resolves when the running ones and their `waitUntil` work are over. */
  drain(): Promise<void>;
}

/** Takes over the process: its output, its uncaught errors and, at specialization, its directory and variables. */
export async function start(deps: { settings: Settings; environment: NodeJS.ProcessEnv }): Promise<RunningRuntime> {
  const { settings, environment } = deps;
  tagOutput();
  redirectMounts(settings.mounts);
  await warmUp(settings);
  const server = new RuntimeServer(settings, (request) => specialize(request, settings, environment));
  const port = await server.listen(settings.host, settings.port);
  catchStrayErrors();
  shrinkWhenSpare(() => server.isSpare);
  return { port, drain: () => server.drain() };
}
