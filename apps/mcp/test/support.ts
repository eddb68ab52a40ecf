import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { configMaps, functions, namespaces } from '@isomer/api';
import { createClient } from '@isomer/controller';
import { startEmbeddedApi } from '@isomer/embedded-api';
import { findCondition } from '@isomer/k8s-conditions';
import { createApiKey } from '@isomer/protocol/api-keys';
import { parseSettings, Registry, silentLogger } from '@isomer/service';
import { eventually, ManualClock } from '@isomer/service/testing';
import { expect } from '@jest/globals';
import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { SignJWT } from 'jose';
import { NOTICE_DELAY_MS } from '../src/http/exchanges.ts';
import { mcpSettings, start } from '../src/index.ts';

export const SIGNING_KEY = 's'.repeat(32);
/** Those with sessions, and the one without. */
export const REVISIONS = ['2025-11-25', '2026-07-28'];

/** It echoes the body, unless that has `reply: [status, body, headers]`, or `hang`. */
async function startRouter() {
  const calls = [];
  const server = createServer(async (request, response) => {
    const call = { url: request.url, headers: request.headers, body: await text(request), isClosed: false, response };
    calls.push(call);
    response.once('close', () => Object.assign(call, { isClosed: true }));
    const { hang, size, reply = [200, size ? 'x'.repeat(size) : call.body] } = JSON.parse(call.body);
    if (!hang) response.writeHead(reply[0], { 'x-isomer-call-id': 'c1', ...reply[2] }).end(reply[1]);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return { calls, url: `http://127.0.0.1:${server.address().port}`, close: () => server.close().closeAllConnections() };
}

/** An API server and a router. Each test takes namespaces of its own. */
export async function createWorld() {
  const [clock, log] = [new ManualClock(), silentLogger];
  const directory = mkdtempSync(join(tmpdir(), 'isomer-mcp-'));
  let seconds = 0;
  // Each object is younger than the one before.
  const apiClock = { now: () => Date.UTC(2026, 0, 1, 0, 0, seconds++), after: () => () => {} };
  const api = await startEmbeddedApi({ directory, log, clock: apiClock });
  const client = createClient({ server: api.url, ca: api.ca, token: api.token });
  const router = await startRouter();
  const toClose = [];
  let count = 0;

  /** Lets notices and retries fall due until `check` holds. */
  const until = (check) =>
    eventually(async () => {
      await clock.advance(NOTICE_DELAY_MS);
      return check();
    });

  const world = {
    ...{ clock, client, router, until },
    async replica(variables = {}, more = {}) {
      const given = { ROUTER_INTERNAL_URL: router.url, MCP_HOST: '127.0.0.1', MCP_PORT: '0', MCP_DRAIN_SECONDS: '0' };
      const settings = parseSettings(mcpSettings, { ...given, JWT_SIGNING_KEY: SIGNING_KEY, ...variables });
      const registry = new Registry();
      const service = await start({
        client,
        masters: { current: 'm'.repeat(32) },
        settings,
        log,
        registry,
        clock,
        ...more,
      });
      toClose.push(service.stop);
      const open = async (kind) => Number(new RegExp(`_open{kind="${kind}"} (\\d+)`).exec(await registry.metrics())[1]);
      return { ...service, open };
    },
    /** A namespace with an API key, and a function for each of `tools`. */
    async tenant(tools = {}) {
      const namespace = `t${++count}`;
      await client.create(namespaces, { metadata: { name: namespace } });
      const tenant = {
        namespace,
        async newKey(name, expiresAt?, use = 'mcp') {
          const { key, configMap } = createApiKey({ namespace, name, expiresAt, use });
          await client.create(configMaps, configMap);
          return key;
        },
        revoke: (name) => client.delete(configMaps, { namespace, name: `isomer-api-key-${name}` }),
        async set(name, tool) {
          const spec = { environment: { name: 'node', namespace }, package: {}, InvokeStrategy: {} };
          const metadata = { namespace, name };
          const wanted = { ...spec, ...(tool && { tool: { description: name, ...tool } }) };
          for (;;) {
            const old = await client.get(functions, metadata);
            if (!old) return client.create(functions, { metadata, spec: wanted });
            const saved = await client.replace(functions, { ...old, spec: wanted }).catch((error) => {
              if (error.code !== 'CONFLICT') throw error;
            });
            if (saved) return saved;
          }
        },
        shows: (name, expected) =>
          until(async () => {
            const { metadata, status } = await client.get(functions, { namespace, name });
            const condition = findCondition(status?.conditions, 'ToolExposed');
            if (!expected) return expect(condition).toBeUndefined();
            expect(condition).toMatchObject({ ...expected, observedGeneration: metadata.generation });
            return condition;
          }),
      };
      for (const [name, tool] of Object.entries(tools)) await tenant.set(name, tool);
      return { ...tenant, key: await tenant.newKey('main') };
    },
    jwt: (claims, { key = SIGNING_KEY, alg = 'HS256' } = {}) =>
      new SignJWT({ sub: 'agent', exp: Math.floor(clock.now() / 1000) + 3600, ...claims })
        .setProtectedHeader({ alg })
        .sign(Buffer.from(key)),
    /** The SDK's client. With `listens`, it returns once the replica has its stream. */
    async connect(replica, token, { revision = REVISIONS[0], listens = false, ...options } = {}) {
      const versionNegotiation = { mode: revision === REVISIONS[0] ? 'legacy' : { pin: revision } };
      const mcp = new Client({ name: 'test', version: '1' }, { versionNegotiation });
      const requestInit = { headers: token ? { authorization: `Bearer ${token}` } : {} };
      const transport = new StreamableHTTPClientTransport(new URL(replica.url), { requestInit, ...options });
      const agent = {
        ...{ mcp, transport, notices: 0 },
        names: async () => (await mcp.listTools(undefined, { cacheMode: 'bypass' })).tools.map(({ name }) => name),
        async call(name, args?, more?) {
          const { content, isError } = await mcp.callTool({ name, arguments: args }, more);
          expect(content).toEqual([{ type: 'text', text: expect.any(String) }]);
          return isError ? { error: content[0].text } : content[0].text;
        },
      };
      mcp.setNotificationHandler('notifications/tools/list_changed', () => void agent.notices++);
      const streams = listens && (await replica.open('streams'));
      await mcp.connect(transport);
      toClose.push(() => mcp.close());
      if (listens && revision !== REVISIONS[0]) await mcp.listen({ toolsListChanged: true });
      if (listens) await eventually(async () => expect(await replica.open('streams')).toBe(streams + 1));
      return agent;
    },
    /** After each test. */
    async reset() {
      for (const close of toClose.splice(0).reverse()) await close();
      router.calls.length = 0;
    },
    async close() {
      router.close();
      await client.close();
      await api.close();
      rmSync(directory, { recursive: true });
    },
  };
  return world;
}

/** One request without the SDK. */
export function send({ url }, token, message, headers = {}) {
  const body = typeof message === 'object' ? JSON.stringify({ jsonrpc: '2.0', id: 1, ...message }) : message;
  const usual = { accept: 'application/json, text/event-stream', 'content-type': 'application/json' };
  return fetch(url, {
    method: body === undefined ? 'GET' : 'POST',
    headers: { ...usual, ...(token && { authorization: `Bearer ${token}` }), ...headers },
    body,
  });
}
