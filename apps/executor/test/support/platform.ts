import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { environments, functions, namespaces, packages, tenants } from '@isomer/api';
import { createClient } from '@isomer/controller';
import { startEmbeddedApi } from '@isomer/embedded-api';
import { deriveKey, signRequest } from '@isomer/hmac-auth';
import { LINK_PATH } from '@isomer/protocol/link';
import { parseSettings, Registry, silentLogger } from '@isomer/service';
import { eventually } from '@isomer/service/testing';
import { WebSocket } from 'ws';
import { executorSettings, start } from '../../src/index.ts';
import { OWN } from './objects.ts';

const CODE =
  "module.exports = async () => { console.log('called'); return { status: 200, body: process.env.WORD ?? 'hello' }; };";

/** A real API server, and what a tenant controller and a user would do to it. */
export async function openApi() {
  const directory = mkdtempSync(join(tmpdir(), 'isomer-tenants-'));
  const api = await startEmbeddedApi({ directory: join(directory, 'api'), log: silentLogger });
  const client = createClient({ server: api.url, ca: api.ca, token: api.token });
  const admitted = { type: 'Admitted', status: 'True', reason: 'Admitted', message: '' };
  return {
    ...{ client, directory, token: api.token },
    async addNamespace(namespace, poolsize = 0) {
      await client.create(namespaces, { metadata: { name: namespace } });
      const spec = { version: 3, poolsize, runtime: { image: OWN } };
      await client.create(environments, { metadata: { name: 'node', namespace }, spec });
      const deployment = { type: 'literal', literal: Buffer.from(CODE).toString('base64') };
      const environment = { name: 'node', namespace };
      await client.create(packages, { metadata: { name: 'code', namespace }, spec: { environment, deployment } });
    },
    async onboard(name, spec = {}, metadata = {}) {
      await client.create(tenants, { metadata: { name, ...metadata }, spec: { namespace: name, ...spec } });
      const conditions = [{ ...admitted, lastTransitionTime: '2026-01-01T00:00:00Z' }];
      await client.patchStatus(tenants, { name }, { status: { conditions } });
    },
    changeTenant: (name, spec) => client.patch(tenants, { name }, { spec }),
    addFunction: (namespace, name, spec = {}, strategy = {}, metadata = {}) =>
      client.create(functions, {
        metadata: { name, namespace, ...metadata },
        spec: {
          environment: { name: 'node', namespace },
          package: { packageref: { name: 'code', namespace } },
          InvokeStrategy: { StrategyType: 'execution', ExecutionStrategy: { ExecutorType: 'poolmgr', ...strategy } },
          ...spec,
        },
      }),
    /** Resolves to its `Ready` condition once that has this reason. */
    reaches: ({ metadata }, reason) =>
      eventually(async () => {
        const ready = (await client.get(functions, metadata)).status?.conditions?.find(({ type }) => type === 'Ready');
        if (ready?.reason !== reason) throw new Error(`${metadata.name}: ${JSON.stringify(ready)} is not ${reason}`);
        return ready;
      }),
    async close() {
      await client.close();
      await api.close();
      rmSync(directory, { recursive: true });
    },
  };
}

export const settingsWith = (variables) =>
  parseSettings(executorSettings, {
    ...{ EXECUTOR_HOST: '127.0.0.1', EXECUTOR_PORT: '0', EXECUTOR_STOP_SECONDS: '0', FISSION_TENANCY_MODE: 'dynamic' },
    ...variables,
  });

/** Real time, but a wait that outlasts the executor does not keep the test's process alive. */
const clock = {
  now: () => Date.now(),
  sleep: (ms, signal) => sleep(ms, undefined, { signal, ref: false }),
  after(ms, action) {
    const timer = setTimeout(action, ms).unref();
    return () => clearTimeout(timer);
  },
};

export const surroundings = { clock, log: silentLogger, storage: {} };

/** An executor, and a router's end of the link to it. */
export async function runExecutor(deps) {
  const executor = await start({ ...surroundings, registry: new Registry(), ...deps });
  const headers =
    deps.masters && signRequest(deriveKey(deps.masters.current, 'executor'), { method: 'GET', uri: LINK_PATH });
  const link = new WebSocket(executor.url + LINK_PATH, { headers });
  const heard = [];
  const send = (message) => link.send(JSON.stringify(message));
  link.on('message', (data) => {
    const message = JSON.parse(String(data));
    heard.push(message);
    if (message.type === 'barrier') send({ type: 'caught-up', barrier: message.barrier });
    for (const instanceId of message.draining ?? []) send({ type: 'released', instanceId });
  });
  await once(link, 'open');
  const about = ({ metadata }, wanted) =>
    heard.filter(({ type, functionUid }) => type === wanted && functionUid === metadata.uid);
  const serving = (fn) => about(fn, 'instances').at(-1)?.serving ?? [];
  const report = (fn, fields) => {
    const none = { waiting: 0, longestWaitMs: 0, finished: 0, finishedMs: 0, running: {} };
    send({ type: 'load', functionUid: fn.metadata.uid, ...none, ...fields });
  };
  return {
    ...{ ...executor, about, serving, report, send },
    /** Resolves to the instance for a call, or to the failure. The call claims to have waited for `waitedMs`. */
    async place(fn, waitedMs = 0) {
      const failures = about(fn, 'failure').length;
      const outcome = await eventually(() => {
        const found = serving(fn)[0] ?? about(fn, 'failure')[failures];
        if (found) return found;
        report(fn, { waiting: 1, longestWaitMs: waitedMs });
        throw new Error(`a call to ${fn.metadata.name} still waits`);
      });
      report(fn, { running: outcome.id ? { [outcome.id]: 0 } : {} });
      return outcome;
    },
  };
}
