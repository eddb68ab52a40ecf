import { createHash } from 'node:crypto';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { configMaps, functions, messageQueueTriggers, namespaces, packages, secrets, timeTriggers } from '@isomer/api';
import { createClient } from '@isomer/controller';
import { startEmbeddedApi } from '@isomer/embedded-api';
import { archiveIdOf, archiveUrl } from '@isomer/protocol/storage';
import { parseSettings, silentLogger } from '@isomer/service';
import { ManualClock } from '@isomer/service/testing';
import { expect } from '@jest/globals';
import { credentialObject, newAuth } from '../src/credentials/index.ts';
import { Keyring } from '../src/credentials/keyring.ts';
import { Catalog } from '../src/entities/catalog.ts';
import { addRelayRoute } from '../src/feeds/relay-route.ts';
import { withAliases } from '../src/http/app.ts';
import { createEntityApi } from '../src/routes/index.ts';
import { openwhiskSettings } from '../src/settings.ts';

export const HOME = 'platform';
export const basic = (auth) => `Basic ${Buffer.from(auth).toString('base64')}`;
export const pairs = (object) => Object.entries(object).map(([key, value]) => ({ key, value }));
export const script = (code = 'function main() {}') => ({ exec: { kind: 'nodejs:default', code } });
export const sequence = (...names) => ({ exec: { kind: 'sequence', components: names.map((name) => `/_/${name}`) } });

function memoryStorage() {
  const archives = new Map();
  return {
    async upload(file, namespace) {
      const bytes = readFileSync(file);
      const sha256 = createHash('sha256').update(bytes).digest('hex');
      archives.set(`${namespace}/${sha256}`, bytes);
      return { url: archiveUrl(`${namespace}/${sha256}`), sha256 };
    },
    importUrl: async ({ url }) => ({ size: archives.get(archiveIdOf(url)).length }),
    download: async (id, file) => writeFileSync(file, archives.get(id)),
  };
}

/** The entity routes on an embedded API server. Each test takes a namespace of its own. */
export async function createWorld() {
  const [clock, log] = [new ManualClock(), silentLogger];
  const directory = mkdtempSync(join(tmpdir(), 'isomer-openwhisk-test-'));
  const server = await startEmbeddedApi({ directory, log, clock: { now: () => clock.now(), after: () => () => {} } });
  const client = createClient({ server: server.url, ca: server.ca, token: server.token });
  await client.create(namespaces, { metadata: { name: HOME } });
  const quotas = new Map();
  const tenancy = { serves: () => true, keyGenerationOf: () => 0, tenantOf: (name) => quotas.get(name) };
  const keyring = new Keyring(tenancy);
  const [storage, fired] = [memoryStorage(), []];
  const stopping = new AbortController();
  let count = 0;

  function replica(variables = {}, more = {}) {
    const settings = parseSettings(openwhiskSettings, { OPENWHISK_READY_SECONDS: '0', ...variables });
    const catalog = new Catalog(more.client ?? client, clock, settings.OPENWHISK_CACHE_MS);
    const shared = { client, clock, log, settings, tenancy, keyring, catalog, storage, home: HOME, isAlone: true };
    const services = { ...shared, signal: stopping.signal, apiHost: () => 'http://openwhisk.test', ...more };
    const api = createEntityApi(services);
    addRelayRoute(api, services, async (identity, trigger, payload) => fired.push([identity.name, trigger, payload]));
    const app = withAliases(api);
    async function send(method, path, body?, headers = {}) {
      const text = typeof body === 'object' ? JSON.stringify(body) : body;
      const usual = text && { 'content-type': 'application/json', 'content-length': String(Buffer.byteLength(text)) };
      const response = await app.request(path, { method, body: text, headers: { ...usual, ...headers } });
      return { status: response.status, body: await response.json().catch(() => undefined) };
    }
    return { services, send };
  }

  const main = replica();
  return {
    ...{ client, clock, fired, replica, send: main.send, services: main.services, server },
    async tenant(quota?) {
      const [namespace, name, auth] = [`t${++count}`, `user${count}@example.com`, newAuth()];
      await client.create(namespaces, { metadata: { name: namespace } });
      const credential = await client.create(secrets, credentialObject({ auth, name, namespace, home: HOME }));
      keyring.set(credential.metadata.name, credential);
      if (quota) quotas.set(namespace, { quotas: quota });
      const on = ({ send }) => {
        const verb = (method) => (path, body?) =>
          send(method, path.startsWith('/') ? path : `/api/v1/namespaces/_/${path}`, body, {
            authorization: basic(auth),
          });
        return { get: verb('GET'), put: verb('PUT'), post: verb('POST'), delete: verb('DELETE') };
      };
      /** The kinds of its resources, apart from those that outlast every entity. */
      async function kinds() {
        const all = [configMaps, functions, messageQueueTriggers, packages, secrets, timeTriggers];
        const found = (await Promise.all(all.map((resource) => client.list(resource, { namespace })))).flat();
        return found.filter(({ metadata }) => metadata.name !== 'openwhisk-api').map(({ kind }) => kind);
      }
      return { namespace, name, auth, on, kinds, ...on(main) };
    },
    async close() {
      stopping.abort();
      await client.close();
      await server.close();
      rmSync(directory, { recursive: true });
    },
  };
}

export const refusal = (status, error) => ({
  status,
  body: { error: expect.stringContaining(error), code: expect.stringMatching(/^[0-9a-f]{32}$/) },
});
