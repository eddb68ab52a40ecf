import { writeFileSync } from 'node:fs';
import { createServer } from 'node:https';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { listen, silentLogger } from '@isomer/service';
import { loadCredentials } from '../../../packages/embedded-api/src/credentials.ts';
import { folderWith, isomer } from './support.ts';

export const listOf = (items) => ({ metadata: { resourceVersion: '1' }, items });
export const refusal = (code, message = 'refused') => ({ kind: 'Status', code, message, details: { name: 'x' } });

/** Stands in for what only a real cluster has. `answer` gets each request, and gives an object or a `refusal`. */
export async function startMockCluster(answer) {
  const folder = folderWith();
  const { token, certificate, privateKey } = await loadCredentials(folder, Date.now(), silentLogger);
  const server = createServer({ cert: certificate, key: privateKey }, async (request, response) => {
    const { pathname: path, searchParams: query } = new URL(request.url, 'https://mock');
    const body = JSON.parse((await text(request)) || 'null');
    const reply =
      (await answer({ method: request.method, headers: request.headers, path, query, body })) ?? refusal(404);
    response.writeHead(reply.kind === 'Status' ? reply.code : 200).end(JSON.stringify(reply));
  });
  const listener = await listen(server, { host: '127.0.0.1', port: 0 });
  const KUBECONFIG = join(folder, 'config');
  // Some tools keep a key in the same bundle.
  const cluster = { server: listener.url, 'certificate-authority-data': btoa(`${certificate}\n${privateKey}`) };
  const config = {
    'current-context': 'c',
    clusters: [{ name: 'c', cluster }],
    users: [{ name: 'u', user: { token } }],
    contexts: [{ name: 'c', context: { cluster: 'c', user: 'u', namespace: 'acme' } }],
  };
  writeFileSync(KUBECONFIG, JSON.stringify(config));
  const run = (line, variables = {}) => isomer(line, { KUBECONFIG, ...variables });
  return { server, token, certificate, run, close: () => listener.close(0) };
}
