import { createHash } from 'node:crypto';
import { readdirSync, readFileSync, statSync } from 'node:fs';
import { createServer } from 'node:http';
import { connect } from 'node:net';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import { accessSettings, start } from '@isomer/access';
import { ACCESS_PORTS } from '@isomer/protocol/access';
import { listen, parseSettings, silentLogger } from '@isomer/service';
import { afterAll, beforeAll, beforeEach, expect, jest, test } from '@jest/globals';
import * as fc from 'fast-check';
import { WebSocketServer } from 'ws';
import { parse } from 'yaml';
import { saveStoreData } from '../src/export/store-data.ts';
import { listOf, refusal, startMockCluster } from './mock-cluster.ts';
import { dry, folderWith } from './support.ts';

jest.setTimeout(60_000);

const ENDPOINTS = '/api/v1/namespaces/fission/configmaps/isomer-endpoints';
const TENANTS = '/apis/fission.io/v1/fissiontenants';
const SERVICES = {
  routerUrl: 'router',
  routerInternalUrl: 'router-internal',
  executorUrl: 'executor',
  storageUrl: 'storagesvc',
  tenantsUrl: 'tenant-controller',
};
const urls = Object.fromEntries(Object.entries(SERVICES).map(([key, name]) => [key, `http://${name}.fission`]));
const condition = (type, status = 'True', reason = 'Fine') => ({
  type,
  status,
  reason,
  message: `${reason}.`,
  lastTransitionTime: '2026-01-31T09:00:00Z',
});
const tenantWith = (...conditions) => ({
  metadata: { name: 'acme-corp' },
  spec: { namespace: 'acme' },
  status: { conditions },
});
const fails = (message) => ({ code: 1, stderr: expect.stringMatching(message) });

function exportOf(records) {
  const text = [{ type: 'start' }, ...records].map((line) => `${JSON.stringify(line)}\n`).join('');
  const sha256 = createHash('sha256').update(text).digest('hex');
  return `${text}${JSON.stringify({ type: 'end', records: { state: records.length, event: 0, message: 0 }, sha256 })}\n`;
}

let [cluster, platform, access, answers, writes, storeData, relayPods] = [];

/** What a tenant's developer may do, and whatever the test adds. */
function answer(request) {
  const { method, path, query, body } = request;
  if (method !== 'GET' && !query.has('dryRun')) writes.push({ path, body });
  const given = answers[`${method} ${path}`] ?? (method === 'GET' ? answers[path] : undefined);
  if (given) return typeof given === 'function' ? given(request) : given;
  if (path.endsWith('/selfsubjectaccessreviews')) {
    const { namespace, name } = body.spec.resourceAttributes;
    return { status: { allowed: namespace === 'acme' || /^isomer-(access-[01]|endpoints)$/.test(name) } };
  }
  if (!path.includes('/namespaces/acme/')) return refusal(403, `${path} is forbidden`);
  return query.has('limit') ? listOf([]) : undefined;
}

/** The kubelet's part of a port-forward, to the real relay. */
function forwardToRelay(server) {
  const sockets = new WebSocketServer({ noServer: true });
  server.on('upgrade', (request, socket, head) => {
    const [, pod, port] = /pods\/(.+)\/portforward\?ports=(\d+)/.exec(request.url);
    if (relayPods[pod] !== 'running') {
      const status = refusal(relayPods[pod] ? 404 : 403);
      return socket.end(`HTTP/1.1 ${status.code} No\r\nConnection: close\r\n\r\n${JSON.stringify(status)}`);
    }
    sockets.handleUpgrade(request, socket, head, (far) => {
      const endpoint = Object.keys(ACCESS_PORTS).find((key) => ACCESS_PORTS[key] === Number(port));
      const relay = connect(access.ports[endpoint], '127.0.0.1').on('error', () => {});
      far.send(Buffer.of(0, 0, 0));
      far.on('message', (message) => relay.write(message.subarray(1))).on('close', () => relay.destroy());
      relay.on('data', (bytes) => far.send(Buffer.concat([Buffer.of(0), bytes]))).on('close', () => far.close());
    });
  });
}

beforeAll(async () => {
  cluster = await startMockCluster(answer);
  forwardToRelay(cluster.server);
  const services = createServer(({ url, headers }, response) => {
    if (url === '/_version') return response.end(JSON.stringify({ Build: { Version: 'v1.2.3' } }));
    if (headers['x-isomer-token'] !== cluster.token) return response.writeHead(401).end();
    response.end(url.endsWith('/export') ? storeData : '[]');
  });
  platform = await listen(services, { host: '127.0.0.1', port: 0 });
  const names = ['ROUTER', 'ROUTER_INTERNAL', 'EXECUTOR', 'STORAGE', 'TENANTS'];
  const settings = parseSettings(
    accessSettings,
    Object.fromEntries(names.map((name) => [`ACCESS_${name}_URL`, platform.url])),
  );
  access = await start({ settings, log: silentLogger, portOf: () => 0 });
});
afterAll(() => Promise.all([cluster.close(), platform.close(0), access.stop()]));
beforeEach(() => {
  writes = [];
  relayPods = { 'isomer-access-0': 'running', 'isomer-access-1': 'deleted' };
  answers = { [ENDPOINTS]: { data: { ...urls, accessPods: 'isomer-access-0,isomer-access-1' } } };
});

test("a tenant's developer reaches the services through the relay, and `check` skips what they may not see", async () => {
  Object.assign(answers, {
    '/version': { gitVersion: 'v1.34.0' },
    '/apis/fission.io/v1': refusal(403),
    'POST /apis/fission.io/v1/namespaces/acme/functions': ({ body }) =>
      body.spec.secrets[0].namespace === 'acme' ? body : refusal(422),
  });
  expect(await cluster.run('version')).toMatchObject({ code: 0, stdout: expect.stringMatching(/server: +1.2.3/) });
  const { code, stdout } = await cluster.run('check -o json');
  const verdicts = Object.fromEntries(JSON.parse(stdout).findings.map(({ check, status }) => [check, status]));
  expect(verdicts).toMatchObject({ router: 'ok', executor: 'ok', storagesvc: 'ok', rights: 'ok', tenants: 'skipped' });
  expect(code).toBe(0);
  expect(await cluster.run('fn list -A')).toMatchObject(fails('Leave out -A'));
});

test('without a way through the relay, the command says what is missing', async () => {
  relayPods = { 'isomer-access-0': 'deleted' };
  expect((await cluster.run('version')).stderr).toContain('No pod of the access relay');
  relayPods = {};
  expect((await cluster.run('version')).stderr).toContain('isomer-tenant-cli');
  answers[ENDPOINTS] = { data: urls };
  expect((await cluster.run('version')).stderr).toMatch(/services\/router is forbidden.*--role isomer-cli/);
});

test('no tenant is made in the static mode, nor where the CRD would drop its quotas', async () => {
  Object.assign(answers, {
    [TENANTS]: listOf([]),
    [`${TENANTS}/acme`]: refusal(404),
    [`POST ${TENANTS}`]: ({ body }) => ({ ...body, spec: { namespace: body.spec.namespace } }),
  });
  expect(await cluster.run('tenant enable acme --instances 3 --hosts a.example')).toMatchObject(
    fails(/would drop hosts, quotas.instances.*crds.takeOver/),
  );
  answers[ENDPOINTS] = { data: { routerUrl: urls.routerUrl } };
  expect(await cluster.run('tenant enable acme')).toMatchObject(fails(/static.*tenancy.mode to dynamic/));
  expect(writes).toEqual([]);
});

test('`enable` changes only what it is given, in a tenant of any name, and says why that is not ready', async () => {
  const tenant = tenantWith(condition('Ready', 'False', 'SystemNamespace'));
  Object.assign(tenant.spec, { hosts: ['a.example'], quotas: { instances: 3, functions: 5 } });
  Object.assign(answers, {
    [TENANTS]: listOf([tenant]),
    [`${TENANTS}/acme-corp`]: tenant,
    [`PUT ${TENANTS}/acme-corp`]: ({ body }) => body,
  });
  expect(await cluster.run('tenant enable -n acme --instances none --stored-bytes 1Gi')).toMatchObject(
    fails('SystemNamespace'),
  );
  expect(writes.map(({ body }) => body.spec)).toEqual([
    { namespace: 'acme', hosts: ['a.example'], quotas: { functions: 5, storedBytes: '1Gi' } },
  ]);
});

test.each([
  ['tenant suspend', 'Which tenant'],
  ['tenant disable acme -n other', 'only one of them'],
  ['tenant enable acme --memory-per-function 512', 'with its unit'],
  ['tenant enable acme --stored-bytes 512m', 'with its unit'],
  ['tenant enable acme --instances 0', 'from 1'],
  ['tenant kubeconfig acme --duration 5m', '10m or more'],
  ['tenant purge acme', '--confirm acme'],
  ['tenant purge acme --confirm acne', 'nothing was erased'],
])('`%s` is refused: %s', async (line, message) => {
  expect(await cluster.run(line, { FISSION_DEFAULT_NAMESPACE: 'acme' })).toMatchObject(fails(message));
  expect(writes).toEqual([]);
});

test("a tenant's kubeconfig is private, and has the authority's certificate and nothing of the operator's", async () => {
  const expirationTimestamp = new Date(Date.now() + 3_600_000).toISOString();
  Object.assign(answers, {
    [TENANTS]: listOf([tenantWith(condition('Admitted'))]),
    'POST /api/v1/namespaces/acme/serviceaccounts/isomer-developer/token': {
      status: { token: 'theirs', expirationTimestamp },
    },
  });
  const file = join(folderWith({ old: 'precious' }), 'old');
  const line = `tenant kubeconfig acme --duration 48h --server https://me:pw@k8s.example/ -o ${file}`;
  expect(await cluster.run(line)).toMatchObject(fails('--force'));
  expect(await cluster.run(`${line} --force`)).toMatchObject({
    code: 0,
    stderr: expect.stringContaining('allows less'),
  });
  const name = 'isomer-acme';
  expect(parse(readFileSync(file, 'utf8'))).toEqual({
    apiVersion: 'v1',
    kind: 'Config',
    'current-context': name,
    clusters: [
      {
        name,
        cluster: {
          server: 'https://k8s.example',
          'certificate-authority-data': btoa(`${cluster.certificate.trim()}\n`),
        },
      },
    ],
    users: [{ name, user: { token: 'theirs' } }],
    contexts: [{ name, context: { cluster: name, user: name, namespace: 'acme' } }],
  });
  expect(statSync(file).mode & 0o777).toBe(0o600);
  expect(writes.map(({ body }) => body.spec)).toEqual([{ expirationSeconds: 48 * 3600 }]);
});

test('an export is whole or leaves nothing behind', async () => {
  const folder = folderWith();
  const line = `tenant export acme -o ${folder}/out.zip`;
  storeData = exportOf([{ type: 'state' }]).slice(0, -20);
  expect(await cluster.run(line)).toMatchObject(fails('stops before its end'));
  storeData = exportOf([{ type: 'state' }]);
  answers['/api/v1/namespaces/acme/secrets'] = refusal(403, 'secrets are forbidden');
  expect(await cluster.run(line)).toMatchObject(fails('secrets are forbidden'));
  expect(readdirSync(folder)).toEqual([]);
  delete answers['/api/v1/namespaces/acme/secrets'];
  expect(await cluster.run(line)).toMatchObject({ code: 0 });
  expect([readdirSync(folder), statSync(`${folder}/out.zip`).mode & 0o777]).toEqual([['out.zip'], 0o600]);
});

test("the store's data is accepted however it is cut into chunks, and never with a byte lost", async () => {
  const file = join(folderWith(), 'store.ndjson');
  const sizes = fc.array(fc.nat(30_000), { maxLength: 4 });
  await fc.assert(
    fc.asyncProperty(sizes, fc.integer({ min: 500, max: 40_000 }), fc.nat(), async (lengths, chunkSize, place) => {
      const whole = Buffer.from(exportOf(lengths.map((length) => ({ type: 'state', key: 'é'.repeat(length) }))));
      const save = (bytes) => {
        const count = Math.ceil(bytes.length / chunkSize);
        const chunks = Array.from({ length: count }, (_, at) => bytes.subarray(at * chunkSize, (at + 1) * chunkSize));
        return saveStoreData(Readable.from(chunks), file);
      };
      expect((await save(whole)).records.state).toBe(lengths.length);
      expect(readFileSync(file).equals(whole)).toBe(true);
      const lost = place % whole.lastIndexOf('{"type":"end"');
      for (const damaged of [
        whole.subarray(0, lost),
        Buffer.concat([whole.subarray(0, lost), whole.subarray(lost + 1)]),
      ]) {
        await expect(save(damaged)).rejects.toMatchObject({ code: 'EXPORT_INCOMPLETE' });
      }
    }),
    { numRuns: 20 },
  );
});

test('`check` names the tenants that are not ready, and a namespace that lacks one', async () => {
  const env = [{ name: 'FISSION_TENANCY_MODE', value: 'dynamic' }];
  Object.assign(answers, {
    '/version': { gitVersion: 'v1.34.0' },
    '/apis/apps/v1/namespaces/fission/deployments/executor': {
      metadata: {},
      spec: { replicas: 0, template: { spec: { containers: [{ env }] } } },
    },
    '/apis/apps/v1/namespaces/fission/deployments/tenant-controller': refusal(404),
    [TENANTS]: listOf([tenantWith(condition('Ready', 'False', 'ProvisioningFailed'))]),
  });
  const findingsIn = async (namespace) => {
    const { findings } = JSON.parse((await cluster.run(`check -n ${namespace} -o json`)).stdout);
    return Object.fromEntries(findings.map((finding) => [finding.check, finding]));
  };
  expect(await findingsIn('shop')).toMatchObject({
    'tenant-controller': { status: 'failed' },
    tenants: { status: 'warning', message: expect.stringContaining('ProvisioningFailed') },
    namespace: { status: 'failed', fix: expect.stringContaining('isomer tenant enable shop') },
  });
  expect((await findingsIn('acme')).tenants.status).toBe('failed');
});

test('a route and a function can require an API key', async () => {
  const code = join(folderWith({ 'a.js': 'x' }), 'a.js');
  const required = { metadata: { annotations: { 'isomer.dev/require-api-key': 'true' } } };
  expect((await dry('route create --function a --url /a --require-api-key')).HTTPTrigger).toMatchObject(required);
  expect((await dry(`fn create a --env node --code ${code} --require-api-key`)).Function).toMatchObject(required);
});
