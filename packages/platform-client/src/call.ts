import type { IncomingMessage } from 'node:http';
import { type FissionFunction, functionSettings } from '@isomer/api';
import { FUNCTION_NAMESPACE_HEADER, functionPath } from '@isomer/protocol/discovery';
import { INVOKE_MODE_HEADER } from '@isomer/protocol/function-calls';
import { calleeName } from '@isomer/protocol/versions';
import { MAX_TIMER_MS } from '@isomer/service/clock';
import { PlatformError } from '@isomer/service/errors';
import { send } from './http.ts';
import type { Platform } from './platform.ts';
import { credentials } from './services.ts';

export interface FunctionCall {
  /** An alias or a version. */
  release?: string | undefined;
  method?: string | undefined;
  /** From `escapePath`, with any query. */
  path: string;
  /** With names in lower case. A name may repeat. */
  headers: Iterable<readonly [string, string]>;
  body?: Buffer | undefined;
  isAsync?: boolean | undefined;
  signal?: AbortSignal | undefined;
}

/** Escapes what a request line cannot hold, and leaves the user's own escapes alone. */
export function escapePath(subpath: string): string {
  const below = subpath === '' || subpath.startsWith('/') ? subpath : `/${subpath}`;
  return below.toWellFormed().replace(/[^!-~]|#|%(?![0-9a-f]{2})/giu, encodeURIComponent);
}

/** Calls a function on the router's internal listener, so it needs no route. */
export async function callFunction(
  platform: Platform,
  fn: FissionFunction,
  call: FunctionCall,
): Promise<IncomingMessage> {
  const headers = new Map<string, string | string[]>();
  for (const [name, value] of call.headers) {
    const earlier = headers.get(name);
    headers.set(name, earlier === undefined ? value : [earlier, value].flat());
  }
  if (Array.isArray(headers.get('host'))) throw new PlatformError('USAGE', 'A call can have only one Host header.');
  headers.set(FUNCTION_NAMESPACE_HEADER, platform.namespace);
  if (call.isAsync) headers.set(INVOKE_MODE_HEADER, 'async');
  // The router enforces the function's limits. This one is only for a router that has gone silent.
  const { specializationSeconds, timeoutSeconds, streaming } = functionSettings(fn);
  const idleSeconds = specializationSeconds + 2 * timeoutSeconds + (streaming?.idleSeconds ?? 0);
  return send(await platform.addressOf('routerInternalUrl'), {
    method: call.method,
    path: functionPath(platform.namespace, calleeName(fn.metadata.name, call.release)) + call.path,
    headers: { ...Object.fromEntries(headers), ...(await credentials(platform)) },
    body: call.body,
    idleMs: Math.min(idleSeconds * 1000, MAX_TIMER_MS),
    signal: call.signal,
  });
}
