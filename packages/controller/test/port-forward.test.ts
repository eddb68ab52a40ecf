import { once } from 'node:events';
import { createServer } from 'node:http';
import { buffer } from 'node:stream/consumers';
import { listen } from '@isomer/service';
import { expect, test } from '@jest/globals';
import * as fc from 'fast-check';
import { WebSocketServer } from 'ws';
import { forwardPort } from '../src/port-forward.ts';
import { clientFor, defer, startScriptedServer } from './support/fixtures.ts';

const pod = { namespace: 'fission', name: 'router-1', port: 8889 };
const PORT = [0xb9, 0x22];
const onChannel = (channel, ...parts) => Buffer.concat([[channel], ...parts].map((part) => Buffer.from(part)));

/** Plays the kubelet's part. `open` gives both ends of a new tunnel. */
async function startKubelet() {
  const server = createServer();
  const sockets = new WebSocketServer({ server });
  const listener = await listen(server, { host: '127.0.0.1', port: 0 });
  defer(() => listener.close(0));
  const client = clientFor({ server: listener.url, token: 'mine' });
  return async function open() {
    const [[far, request], tunnel] = await Promise.all([once(sockets, 'connection'), forwardPort(client, pod)]);
    defer(() => tunnel.destroy());
    return { far, request, tunnel };
  };
}

test('bytes arrive unchanged, however they are cut into messages', async () => {
  const open = await startKubelet();
  await fc.assert(
    fc.asyncProperty(fc.array(fc.uint8Array({ size: 'medium' })), async ([first = [], ...rest]) => {
      const { far, tunnel } = await open();
      far.send(onChannel(1, PORT));
      far.send(onChannel(0, PORT, first));
      for (const chunk of rest) far.send(onChannel(0, chunk));
      far.close();
      expect([...(await buffer(tunnel))]).toEqual([first, ...rest].flatMap((chunk) => [...chunk]));
    }),
    { numRuns: 25 },
  );
});

test("it asks for the pod's port with the client's credentials, and writes to the data channel", async () => {
  const { far, request, tunnel } = await (await startKubelet())();
  expect(request.url).toBe('/api/v1/namespaces/fission/pods/router-1/portforward?ports=8889');
  expect(request.headers.authorization).toBe('Bearer mine');
  tunnel.write('GET');
  expect(String((await once(far, 'message'))[0])).toBe('\0GET');
});

test("the kubelet's error is reported, unless an answer came before it", async () => {
  const open = await startKubelet();
  const ending = async (answer) => {
    const { far, tunnel } = await open();
    far.send(onChannel(0, PORT, answer));
    far.send(onChannel(1, PORT, 'connection refused'));
    far.close();
    return String(await buffer(tunnel));
  };
  await expect(ending('')).rejects.toMatchObject({ message: 'connection refused' });
  expect(await ending('403')).toBe('403');
});

test('a silent tunnel times out', async () => {
  const { tunnel } = await (await startKubelet())();
  expect(await once(tunnel.setTimeout(10), 'timeout')).toEqual([]);
});

test("a refusal has the API server's words, and a wait for it can be given up", async () => {
  const status = { kind: 'Status', message: 'cannot get resource "pods/portforward"' };
  const refusing = await startScriptedServer((_, response) => response.writeHead(403).end(JSON.stringify(status)));
  await expect(forwardPort(clientFor({ server: refusing }), pod)).rejects.toMatchObject({
    code: 'FORBIDDEN',
    message: expect.stringContaining('pods/portforward'),
  });
  const impatience = new AbortController();
  const silent = await startScriptedServer(() => impatience.abort('enough'));
  await expect(forwardPort(clientFor({ server: silent }), pod, impatience.signal)).rejects.toBe('enough');
});
