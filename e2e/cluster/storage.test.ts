import { createHash, randomBytes } from 'node:crypto';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { endpointSlices, packages, secrets } from '@isomer/api';
import { connect } from '@isomer/controller';
import { createSigningFetch } from '@isomer/hmac-auth';
import { NAMESPACE_KEYS_SECRET } from '@isomer/protocol/fetcher';
import { archiveIdOf } from '@isomer/protocol/storage';
import { createStorageClient } from '@isomer/protocol/storage-client';
import { listen } from '@isomer/service';
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { eventually } from '../support/patience.ts';
import { addEnvironment, addFunction, addRoutedFunction, prefixOf, readiness } from '../support/resources.ts';
import {
  hostAddress,
  imageOf,
  kubeconfig,
  kubectl,
  PLATFORM_NAMESPACE,
  readyPods,
  restart,
  serviceUrl,
  useNamespace,
} from './support/index.ts';

const TIMEOUT_MS = 300_000;
const [team, other] = [useNamespace('storage'), useNamespace('storage-other')];
const namespace = team.name;
const environment = { name: 'node', namespace };
const folder = mkdtempSync(join(tmpdir(), 'isomer-storage-'));
const downloads = [];
let [client, origin] = [];

const answering = (text) => `module.exports = async () => ({ status: 200, body: '${text}' });\n`;
const sha256 = (text) => createHash('sha256').update(text).digest('hex');
const answerOf = async (name) => (await team.call(prefixOf(client, name))).text();

function fileWith(name, content) {
  writeFileSync(join(folder, name), content);
  return join(folder, name);
}

/** Makes a Package with the CLI, of code too large to be a literal. Resolves to the archive's id. */
async function uploadPackage(where, name) {
  const file = fileWith(`${name}.js`, `${answering(name)}// ${randomBytes(400_000).toString('base64')}`);
  expect(await where.isomer(['pkg', 'create', '--name', name, '--env', 'node', '--code', file])).toMatchObject({
    code: 0,
  });
  return archiveIdOf((await client.get(packages, { namespace: where.name, name })).spec.deployment.url);
}

const addFunctionFor = (name, pkg) =>
  addRoutedFunction(client, name, {
    environment,
    package: { packageref: { namespace, name: pkg } },
    InvokeStrategy: {},
  });

/** A client with nothing but the key that the namespace's fetchers have. */
async function asFetcher() {
  const { data } = await eventually(async () => {
    const secret = await client.get(secrets, { namespace, name: NAMESPACE_KEYS_SECRET });
    expect(secret).toBeDefined();
    return secret;
  });
  const signed = createSigningFetch({ key: Buffer.from(atob(data.storageKey), 'hex'), namespace });
  // As each new pod and each command does, it connects afresh. It never retries.
  const fetch = (url, init) => signed(url, { ...init, headers: { ...init.headers, connection: 'close' } });
  return createStorageClient({ url: await serviceUrl('storagesvc'), fetch });
}

beforeAll(async () => {
  client = await connect({ kubeconfig: kubeconfig(), namespace });
  const server = createServer((request, response) => {
    downloads.push(request.url);
    response.end(answering('url'));
  });
  origin = await listen(server, { host: hostAddress(), port: 0 });
  await addEnvironment(client, 'node', { poolsize: 1, runtime: { image: imageOf('node-env') } });
});

afterAll(async () => {
  await Promise.all([client.close(), origin.close()]);
  rmSync(folder, { recursive: true });
});

test(
  'literal, uploaded and URL packages run, and a rolling restart of storage fails no transfer and loses nothing',
  async () => {
    const checksum = { type: 'sha256', sum: sha256(answering('url')) };
    await Promise.all([
      addFunction(client, 'literal', answering('literal')),
      addFunction(client, 'url', { type: 'url', url: `${origin.url}/code.js`, checksum }),
      uploadPackage(team, 'uploaded').then(() => addFunctionFor('uploaded', 'uploaded')),
    ]);
    for (const name of ['literal', 'url', 'uploaded']) expect(await answerOf(name)).toBe(name);

    const storage = await asFetcher();
    const stored = await storage.list(namespace);
    expect(stored).toHaveLength(2);
    const [{ name: oldPod }] = await readyPods('svc=storagesvc');
    let isRestarting = true;
    async function restartStorage() {
      await restart('storagesvc');
      await kubectl('wait', '--for=delete', `pod/${oldPod}`, '--namespace', PLATFORM_NAMESPACE, '--timeout=90s');
    }
    async function keepTransferring() {
      while (isRestarting) {
        const { id, sha256: sent } = await storage.upload(fileWith('up', randomBytes(1000)), namespace);
        expect(await storage.download(id, join(folder, 'down'), { namespace })).toEqual({ sha256: sent, size: 1000 });
        stored.push(id);
        await delay(100);
      }
    }
    await Promise.all([keepTransferring(), restartStorage().finally(() => (isRestarting = false))]);
    expect(await storage.list(namespace)).toEqual(stored.sort());

    await Promise.all(['url', 'uploaded'].map((name) => addFunctionFor(`${name}-again`, name)));
    for (const name of ['url', 'uploaded']) expect(await answerOf(`${name}-again`)).toBe(name);
    expect(downloads).toEqual(['/code.js']);
    for (const id of stored) await storage.remove(id, namespace);
  },
  TIMEOUT_MS,
);

test(
  "another namespace's archive is reached neither by a Package nor with the fetchers' key",
  async () => {
    const spec = { version: 3, poolsize: 0, runtime: { image: imageOf('node-env') } };
    await other.apply({ apiVersion: 'fission.io/v1', kind: 'Environment', metadata: { name: 'node' }, spec });
    const id = await uploadPackage(other, 'theirs');
    await addFunction(client, 'borrowed', { url: `http://storagesvc.fission/v1/archive?id=${id}` });
    expect((await readiness(client, 'borrowed')).message).toContain('has no archive');
    const storage = await asFetcher();
    const download = (namespace) => storage.download(id, join(folder, 'theirs'), { namespace });
    await expect(download(namespace)).rejects.toMatchObject({ code: 'ARCHIVE_NOT_FOUND' });
    await expect(download(other.name)).rejects.toMatchObject({ code: 'FORBIDDEN' });
  },
  TIMEOUT_MS,
);

test(
  "a pod is refused as a private address, and as the platform's own once it backs one of its Services",
  async () => {
    const counter = `let count = 0;
      http.createServer((_, response) => response.end(String(count))).on('connection', () => count++).listen(8080);`;
    const container = { name: 'counter', image: imageOf('node-env'), command: ['node', '-e', counter] };
    const spec = { containers: [container], terminationGracePeriodSeconds: 0 };
    await team.apply({
      apiVersion: 'v1',
      kind: 'Pod',
      metadata: { name: 'counter', labels: { app: 'counter' } },
      spec,
    });
    const ip = await eventually(async () => (await readyPods('app=counter', namespace))[0].ip);
    const url = `http://${ip}:8080/`;
    const connections = async () => Number(await (await fetch(url, { headers: { connection: 'close' } })).text());
    const before = await eventually(connections);

    await addFunction(client, 'private', { url });
    expect((await readiness(client, 'private')).message).toMatch(/a private address.*storagesvc\.imports\.allow/);
    const metadata = { namespace: PLATFORM_NAMESPACE, name: namespace };
    await client.create(endpointSlices, { metadata, addressType: 'IPv4', endpoints: [{ addresses: [ip] }] });
    try {
      await addFunction(client, 'platform', { oci: { image: `${ip}:8080/code` } });
      expect((await readiness(client, 'platform')).message).toContain("the platform's own services");
    } finally {
      await client.delete(endpointSlices, metadata);
    }
    expect(await connections()).toBe(before + 1);
  },
  TIMEOUT_MS,
);
