import type { ServerResponse } from 'node:http';
import type { Logger } from '@isomer/service';
import { REQUEST_ID_HEADER, requestIdsIn } from '@isomer/service/request-ids';
import { CLIENT_DISCONNECT } from '../failures.ts';
import type { Call } from '../proxy/call.ts';

const PROBES = new Set(['/router-healthz', '/healthz', '/readyz']);

/** One line for each request, as it ends. It exists only if it is asked for. */
export class AccessLog {
  readonly #log: Logger;
  readonly #calls = new WeakMap<ServerResponse, Call>();

  constructor(log: Logger) {
    this.#log = log;
  }

  watch(response: ServerResponse): void {
    const { method, url = '', headers, socket } = response.req;
    // A query is the caller's own business, and often holds a token.
    const [path = ''] = url.split('?', 1);
    if (PROBES.has(path)) return;
    const { remoteAddress: client, localPort: port } = socket;
    const startedAt = performance.now();
    const sent = watchHeaders(response);
    response.once('close', () => {
      const call = this.#calls.get(response);
      const status = call?.status ?? (response.headersSent ? response.statusCode : CLIENT_DISCONNECT);
      const ms = Math.round((performance.now() - startedAt) * 10) / 10;
      const given = requestIdsIn(headers);
      const ids = call?.logFields ?? {
        ...given,
        requestId: sent(REQUEST_ID_HEADER) ?? given.requestId,
        callId: sent('x-isomer-call-id'),
        invocationId: sent('x-fission-invocation-id'),
      };
      this.#log.info({ method, path, status, ms, client, port, ...ids }, 'request');
    });
  }

  becameCall(response: ServerResponse, call: Call): void {
    this.#calls.set(response, call);
  }
}

/** Node does not keep the headers that `writeHead` is given as a list, which is how the router gives its own. */
function watchHeaders(response: ServerResponse): (lowerName: string) => unknown {
  const { writeHead } = response;
  let list: unknown[] = [];
  response.writeHead = (...given: unknown[]) => {
    list = given.find(Array.isArray) ?? [];
    return Reflect.apply(writeHead, response, given);
  };
  return (lowerName) => {
    const at = list.findIndex((name, index) => index % 2 === 0 && String(name).toLowerCase() === lowerName);
    return at < 0 ? response.getHeader(lowerName) : list[at + 1];
  };
}
