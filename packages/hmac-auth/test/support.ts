import { once } from 'node:events';
import { mkdtempSync, readdirSync, readlinkSync, realpathSync, rmSync } from 'node:fs';
import { createServer, request } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { setTimeout } from 'node:timers/promises';
import { afterAll, afterEach } from '@jest/globals';
import { createNodeVerifier, deriveKey, keysFromMasters } from '../src/index.ts';

export const masters = { current: 'the current master', previous: 'the previous master' };
export const key = deriveKey(masters.current, 'storagesvc');
export const keys = keysFromMasters(masters, 'storagesvc', { namespaced: true });

export const spoolDirectory = realpathSync(mkdtempSync(join(tmpdir(), 'hmac-auth-')));
afterAll(() => rmSync(spoolDirectory, { recursive: true }));

const servers = [];
afterEach(() =>
  Promise.all(servers.splice(0).map((server) => new Promise((done) => server.close(done).closeAllConnections()))),
);

export async function serve(listener) {
  const server = createServer(listener);
  servers.push(server);
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return `http://127.0.0.1:${server.address().port}`;
}

/** Echoes the body, with the proven namespace and the content type in headers. */
export function nodeEcho(options, refusals = []) {
  const verify = createNodeVerifier({ keys, spoolDirectory, ...options });
  return async (incoming, response) => {
    const result = await verify(incoming);
    if (!result.ok) {
      refusals.push(result.reason);
      return response.writeHead(result.status).end();
    }
    const body = await buffer(result.body.stream());
    await result.body.dispose();
    const type = incoming.headers['content-type'] ?? '';
    response.writeHead(200, { namespace: result.namespace ?? '', 'content-type': type }).end(body);
  };
}

/** Unlike `fetch`, this sends the URI untouched. The caller writes the body. */
export function open(url, { method = 'POST', uri = '/', headers }) {
  const outgoing = request(url, { method, path: uri, headers, agent: false }).on('error', () => {});
  const answer = new Promise((resolve) => outgoing.on('response', resolve)).then(async (response) => ({
    status: response.statusCode,
    namespace: response.headers.namespace,
    body: await buffer(response),
  }));
  return { outgoing, answer };
}

export function send(url, options) {
  const { outgoing, answer } = open(url, options);
  outgoing.end(options.body);
  return answer;
}

/** Spool files have no name, so only this process's descriptors show them. Needs Linux. */
function openSpoolFiles() {
  return readdirSync('/proc/self/fd').filter((descriptor) => {
    try {
      return readlinkSync(`/proc/self/fd/${descriptor}`).startsWith(spoolDirectory);
    } catch {
      return false; // Closed since it was listed.
    }
  }).length;
}

export async function until(condition) {
  for (const deadline = Date.now() + 20_000; !condition(); await setTimeout(5)) {
    if (Date.now() > deadline) throw new Error(`Still not true: ${condition}`);
  }
}

export const untilSpoolFiles = (count) => until(() => openSpoolFiles() === count);
