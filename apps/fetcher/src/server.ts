import { once } from 'node:events';
import type { IncomingMessage, ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { buffer } from 'node:stream/consumers';
import { createNodeVerifier } from '@isomer/hmac-auth';
import {
  AWAIT_RELEASE_PATH,
  CLAIM_PATH,
  LIVENESS_PATH,
  PROBE_RUNTIME_PATH,
  READINESS_PATH,
  RELEASE_PATH,
} from '@isomer/protocol/fetcher';
import { limitConnections } from '@isomer/service/connection-limits';
import { http } from './builtins.ts';
import { parseClaim } from './claim.ts';
import { type Answer, asFailure, Failure } from './failure.ts';
import type { Log } from './log.ts';
import type { Pod } from './pod.ts';
import type { Settings } from './settings.ts';

/** Room for inline code and a dozen Secrets of the largest size, each encoded twice. */
const MAX_CLAIM_BYTES = 32 * 1024 * 1024;
/** Until its signature has been checked, a larger body waits on the disk. */
const MAX_UNVERIFIED_BYTES = 512 * 1024;
const MAX_CONNECTIONS = 256;

export interface FetcherServer {
  port: number;
  close(): void;
}

function hangUpOf(response: ServerResponse): AbortSignal {
  const controller = new AbortController();
  response.once('close', () => controller.abort());
  return controller.signal;
}

function send(response: ServerResponse, { status, body }: Answer): void {
  response.statusCode = status;
  if (body) response.setHeader('content-type', 'application/json');
  response.end(body && JSON.stringify(body));
}

/** `warm` settles when the claim path has been rehearsed. Readiness waits for that; a claim does not. */
export async function serve(pod: Pod, settings: Settings, log: Log, warm?: Promise<void>): Promise<FetcherServer> {
  const keys = settings.fetcherKeys.map((key) => ({ key }));
  const verify = createNodeVerifier({
    keys: () => keys,
    maxBodyBytes: MAX_CLAIM_BYTES,
    maxMemoryBytes: MAX_UNVERIFIED_BYTES,
    maxSpoolBytes: 2 * MAX_CLAIM_BYTES,
    spoolDirectory: settings.folders.state,
  });

  async function answer(request: IncomingMessage, response: ServerResponse): Promise<Answer> {
    const [path, query] = (request.url ?? '').split('?', 2);
    const route = `${request.method} ${path}`;
    switch (route) {
      // Fission's runtimes report WebSockets here, and tell their client of any failure. Our routers count them anyway.
      case 'GET /wsevent/start':
      case 'GET /wsevent/end':
      case `GET ${LIVENESS_PATH}`:
        return { status: 200 };
      case `GET ${READINESS_PATH}`:
        await warm;
        return { status: (await pod.isReady()) ? 200 : 503 };
      case `GET ${AWAIT_RELEASE_PATH}`:
        await pod.untilFreeToStop(hangUpOf(response));
        return { status: 200 };
    }
    if (!path?.startsWith('/v1/')) throw new Failure('NotFound', 'The fetcher has no such route.');
    const verified = await verify(request);
    if (!verified.ok) {
      const code = { 401: 'Unauthorized', 413: 'TooLarge', 503: 'Busy' }[verified.status];
      return { status: verified.status, body: { code, message: verified.reason } };
    }
    const { body } = verified;
    const bytes = body.bytes ?? (await buffer(body.stream()).finally(() => body.dispose()));
    const podUid = query && new URLSearchParams(query).get('podUid');
    if (podUid && podUid !== settings.podUid) throw new Failure('Gone', 'Another pod has this address now.');
    return answerExecutor(route, bytes, response);
  }

  async function answerExecutor(route: string, body: Buffer, response: ServerResponse): Promise<Answer> {
    switch (route) {
      case `POST ${CLAIM_PATH}`:
        return pod.claim(parseClaim(body));
      case `POST ${RELEASE_PATH}`:
        pod.release();
        return { status: 204 };
      case `GET ${PROBE_RUNTIME_PATH}`:
        if (await pod.probe(hangUpOf(response))) return { status: 204 };
        throw new Failure('Gone', 'No process in this pod holds the function.');
      default:
        throw new Failure('NotFound', 'The fetcher has no such route.');
    }
  }

  const server = http.createServer({ keepAliveTimeout: 120_000, requestTimeout: 60_000 }, (request, response) => {
    answer(request, response).then(
      (result) => send(response, result),
      (error: unknown) => {
        const failure = asFailure(error, 'InternalError', 'The fetcher failed');
        if (failure !== error && !response.closed) log('error', failure.message);
        send(response, failure.answer);
      },
    );
  });
  limitConnections(server, { maxConnections: MAX_CONNECTIONS });
  await once(server.listen({ port: settings.port, host: settings.host }), 'listening');
  return { port: (server.address() as AddressInfo).port, close: () => server.close().closeAllConnections() };
}
