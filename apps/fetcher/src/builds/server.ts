import { createReadStream } from 'node:fs';
import { stat } from 'node:fs/promises';
import { createServer, type IncomingMessage, type Server, type ServerResponse } from 'node:http';
import { text } from 'node:stream/consumers';
import { pipeline } from 'node:stream/promises';
import { DEFAULT_LIMITS } from '@isomer/archive';
import { createNodeVerifier } from '@isomer/hmac-auth';
import { RESULT_PATH, SOURCE_PATH } from '@isomer/protocol/builder-pod';
import { type FetcherFailure, LIVENESS_PATH } from '@isomer/protocol/fetcher';
import { limitConnections } from '@isomer/service/connection-limits';
import { describeError, errorCode } from '@isomer/service/errors';
import { type Folders, packResult, placeSource } from './files.ts';

const MAX_CONNECTIONS = 16;
/** Until its signature has been checked, a larger body waits on the disk. */
const MAX_UNVERIFIED_BYTES = 512 * 1024;

function refuse(response: ServerResponse, status: number, failure: FetcherFailure): void {
  if (response.headersSent) response.destroy();
  else response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(failure));
}

export function createBuildsServer(key: Uint8Array, folders: Folders): Server {
  const verify = createNodeVerifier({
    keys: () => [{ key }],
    maxBodyBytes: DEFAULT_LIMITS.maxBytes,
    maxMemoryBytes: MAX_UNVERIFIED_BYTES,
    maxSpoolBytes: DEFAULT_LIMITS.maxBytes,
    spoolDirectory: folders.state,
  });

  async function answer(request: IncomingMessage, response: ServerResponse): Promise<unknown> {
    const [path, query] = (request.url ?? '').split('?', 2);
    const route = `${request.method} ${path}`;
    if (route === `GET ${LIVENESS_PATH}`) return response.end();
    const verified = await verify(request);
    if (!verified.ok) return refuse(response, verified.status, { code: 'Refused', message: verified.reason });
    const { body } = verified;
    try {
      if (route === `PUT ${SOURCE_PATH}`) {
        await placeSource(body.stream(), new URLSearchParams(query).get('program') ?? '', folders);
        return response.writeHead(204).end();
      }
      if (route === `POST ${RESULT_PATH}`) {
        const file = await packResult(JSON.parse(await text(body.stream())), folders);
        response.writeHead(200, { 'content-length': (await stat(file)).size });
        return await pipeline(createReadStream(file), response);
      }
      return refuse(response, 404, { code: 'NotFound', message: 'The fetcher has no such route.' });
    } finally {
      await body.dispose();
    }
  }

  const server = createServer((request, response) => {
    answer(request, response).catch((error: unknown) => {
      refuse(response, 422, { code: errorCode(error) ?? 'BUILD_FAILED', message: describeError(error) });
    });
  });
  limitConnections(server, { maxConnections: MAX_CONNECTIONS });
  return server;
}
