import { once } from 'node:events';
import { mkdtemp, rm } from 'node:fs/promises';
import { createServer, request } from 'node:http';
import { connect } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { functions, httpTriggers, namespaces, TENANT_CONDITIONS, tenants } from '@isomer/api';
import { createClient } from '@isomer/controller';
import { startEmbeddedApi } from '@isomer/embedded-api';
import { findCondition } from '@isomer/k8s-conditions';
import { listen, parseSettings, Registry, silentLogger, systemClock } from '@isomer/service';
import { eventually } from '@isomer/service/testing';
import { expect } from '@jest/globals';
import { WebSocketServer } from 'ws';
import { routerSettings, start } from '../../src/index.ts';

export const MASTER = 'a-master-for-tests';
const LOOPBACK = { host: '127.0.0.1', port: 0 };

/** Answers with what it was sent. */
export async function echo(req, res) {
  const body = (await buffer(req)).toString('base64');
  res.end(JSON.stringify({ method: req.method, url: req.url, headers: req.headers, body }));
}

/** One request, with its path sent byte for byte. */
export function send(base, path, { body, ...options } = {}) {
  return new Promise((resolve, reject) => {
    const outgoing = request(base, { path, agent: false, ...options }, (res) =>
      buffer(res).then((bytes) => {
        const { statusCode: status, headers, trailers } = res;
        resolve({ status, headers, trailers, bytes, text: bytes.toString(), json: () => JSON.parse(bytes) });
      }, reject),
    );
    outgoing.on('error', reject).end(body);
  });
}

/** Everything that the server sends in answer to these bytes, until it closes. */
export async function sendRaw(base, text) {
  const socket = connect(Number(new URL(base).port), '127.0.0.1');
  socket.write(text);
  return (await buffer(socket)).toString('latin1');
}

/** The executor's end of the link, scripted by the test. */
async function startExecutor() {
  const server = createServer();
  const sockets = new WebSocketServer({ server });
  const announced = new Map();
  const heard = [];
  const tell = (message) => {
    for (const socket of sockets.clients) socket.send(JSON.stringify(message));
  };
  sockets.on('connection', (socket) => {
    for (const message of [...announced.values(), { type: 'listed' }]) socket.send(JSON.stringify(message));
    socket.on('message', (data) => heard.push(JSON.parse(data)));
  });
  const listener = await listen(server, LOOPBACK);
  let barriers = 0;
  return {
    url: listener.url,
    heard,
    tell,
    async announce(fn, serving, draining = []) {
      const message = { type: 'instances', functionUid: fn.metadata.uid, serving, draining };
      const barrier = ++barriers;
      announced.set(fn.metadata.uid, message);
      tell(message);
      tell({ type: 'barrier', barrier });
      await eventually(() => expect(heard).toContainEqual({ type: 'caught-up', barrier }));
    },
    close: () => listener.close(0),
  };
}

/** A real router on a real API server. The test plays the executor, and its servers play the instances. */
export async function startHarness(variables = {}, { store, ...deps } = {}) {
  const stack = new AsyncDisposableStack();
  const directory = await mkdtemp(join(tmpdir(), 'isomer-router-'));
  stack.defer(() => rm(directory, { recursive: true }));
  const api = await startEmbeddedApi({ directory, log: silentLogger });
  const closeApi = onlyOnce(() => api.close());
  stack.defer(closeApi);
  const client = stack.adopt(createClient({ server: api.url, ca: api.ca, token: api.token }), (open) => open.close());
  const executor = stack.adopt(await startExecutor(), (running) => running.close());
  const instances = [];
  stack.defer(() => Promise.all(instances.map((listener) => listener.close(0))));
  let names = 0;

  async function startRouter(more = {}, clock = deps.clock ?? systemClock) {
    const registry = new Registry();
    const settings = parseSettings(routerSettings, {
      ROUTER_HOST: '127.0.0.1',
      ROUTER_PORT: '0',
      ROUTER_INTERNAL_HOST: '127.0.0.1',
      ROUTER_INTERNAL_PORT: '0',
      ROUTER_DRAIN_SECONDS: '1',
      EXECUTOR_URL: executor.url,
      ...variables,
      ...more,
    });
    const masters = { current: MASTER, previous: 'the-master-before' };
    const router = await start({
      ...deps,
      client,
      settings,
      masters,
      store,
      registry,
      clock,
      log: deps.log ?? silentLogger,
    });
    stack.defer(() => router.stop());
    return { ...router, metrics: () => registry.metrics(), call: (path, options) => send(router.url, path, options) };
  }

  async function instance(handler, overrides = {}) {
    const server = typeof handler === 'function' ? createServer(handler) : handler;
    const listener = await listen(server, LOOPBACK);
    instances.push(listener);
    const address = {
      id: `i-${++names}`,
      host: '127.0.0.1',
      port: listener.port,
      slots: 100,
      onceOnly: false,
      refuses: false,
    };
    return Object.defineProperty({ ...address, ...overrides }, 'close', { value: () => listener.close(0) });
  }

  async function addFunction({ name = `fn-${++names}`, namespace = 'default', annotations, ...spec } = {}) {
    if (!(await client.get(namespaces, { name: namespace })))
      await client.create(namespaces, { metadata: { name: namespace } });
    return client.create(functions, {
      metadata: { name, namespace, annotations },
      spec: { environment: { name: 'node', namespace }, package: {}, InvokeStrategy: {}, ...spec },
    });
  }

  /** Makes or replaces a tenant as its controller would leave it. Routers hear of it a moment later, unless `static`. */
  async function setTenant(namespace, spec = {}, conditions = []) {
    if (!(await client.get(namespaces, { name: namespace })))
      await client.create(namespaces, { metadata: { name: namespace } });
    const known = await client.get(tenants, { name: namespace });
    const wanted = { metadata: { name: namespace }, ...known, spec: { namespace, ...spec } };
    const tenant = await (known ? client.replace(tenants, wanted) : client.create(tenants, wanted));
    const holds = { status: 'True', reason: 'Test', message: '', lastTransitionTime: '2026-01-01T00:00:00Z' };
    const status = { conditions: [TENANT_CONDITIONS.admitted, ...conditions].map((type) => ({ type, ...holds })) };
    return client.patchStatus(tenants, tenant.metadata, { status });
  }

  /** Resolves to the trigger's `RouteAdmitted` condition, once the router has written it for the current spec. */
  function verdictOn({ metadata }, reason) {
    return eventually(async () => {
      const current = await client.get(httpTriggers, metadata);
      const condition = findCondition(current.status?.conditions, 'RouteAdmitted');
      expect(condition).toMatchObject({ observedGeneration: current.metadata.generation, reason });
      return condition;
    });
  }

  async function addTrigger(fn, { name = `route-${++names}`, ...spec }, reason = 'RouteAdmitted') {
    const trigger = await client.create(httpTriggers, {
      metadata: { name, namespace: fn.metadata.namespace },
      spec: { methods: ['GET', 'POST'], functionref: { type: 'name', name: fn.metadata.name }, ...spec },
    });
    await verdictOn(trigger, reason);
    return trigger;
  }

  /** A function with one instance and one trigger. */
  async function serve(route, handler = echo, spec = {}, overrides = {}) {
    const fn = await addFunction(spec);
    const address = await instance(handler, overrides);
    await executor.announce(fn, [address]);
    return { fn, address, trigger: await addTrigger(fn, route) };
  }

  const router = await startRouter();
  const parts = { api, closeApi, client, executor, startRouter, instance, addFunction, addTrigger, verdictOn, serve };
  const close = () => stack.disposeAsync();
  return { ...router, ...parts, setTenant, close, [Symbol.asyncDispose]: close };
}

function onlyOnce(action) {
  let result;
  return () => {
    result ??= action();
    return result;
  };
}

/** Opens a request and resolves at the head of its response, leaving the body to the test. */
export async function open(base, path, options = {}) {
  const outgoing = request(base, { path, agent: false, ...options }).end();
  const [response] = await once(outgoing, 'response');
  return response;
}
