import { once } from 'node:events';
import { createServer } from 'node:http';
import { buffer } from 'node:stream/consumers';
import { STATE_ERRORS } from '@isomer/protocol/state-api';
import { afterAll, expect } from '@jest/globals';

const servers = [];
afterAll(() => {
  for (const server of servers) server.close().closeAllConnections();
});

/** Records each request, with its `body`, in `seen`. A test may replace `answer`. */
export async function stubServer(answer) {
  const server = createServer(async (request, response) => {
    const { method, url, headers } = request;
    const seen = { method, url, headers, body: await buffer(request) };
    stub.seen.push(seen);
    stub.answer(seen, response);
  });
  server.on('connection', () => stub.connections++);
  servers.push(server);
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const stub = { server, answer, seen: [], connections: 0, url: `http://127.0.0.1:${server.address().port}` };
  return stub;
}

export const refuseState = (response, code) =>
  response.writeHead(STATE_ERRORS[code]).end(JSON.stringify({ code, error: `It was ${code}` }));

/** The state service's reads and conditional writes, on `entries`. */
export async function stubState() {
  const entries = new Map();
  const stub = await stubServer(({ method, url, headers, body }, response) => {
    const key = decodeURIComponent(url.slice('/v1/state/'.length));
    const { value, version = 0 } = entries.get(key) ?? {};
    if (method === 'GET' && !value) return refuseState(response, 'not_found');
    if (method === 'GET') return response.setHeader('x-fission-state-version', version).end(value);
    if (Number(headers['if-match'] ?? version) !== version) return refuseState(response, 'version_conflict');
    if (method === 'DELETE') entries.delete(key);
    else entries.set(key, { value: body, version: version + 1 });
    response.writeHead(204, { 'x-fission-state-version': version + 1 }).end();
  });
  return Object.assign(stub, {
    entries,
    grant: { url: stub.url, namespace: 'shop', keyspace: 'carts', token: 'secret' },
  });
}

/** Matches a rejection. */
export const failure = (code, words = '') => ({ code, message: expect.stringContaining(words) });
