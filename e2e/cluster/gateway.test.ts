// infra/gateway. Traefik runs here with its real settings, before stand-ins for APISIX and Let's Encrypt.

import { once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createServer, get as plainGet } from 'node:http';
import { get as secureGet } from 'node:https';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { parseEnv } from 'node:util';
import { listen } from '@isomer/service';
import { afterAll, beforeAll, describe, expect, test } from '@jest/globals';
import { parse, parseAllDocuments, stringify } from 'yaml';
import { eventually } from '../support/patience.ts';
import { freePort } from '../support/services.ts';
import { find, render } from './support/chart.ts';
import { apply, CHART, CHECKOUT, kubectl, PLATFORM_NAMESPACE, run, useNamespace } from './support/index.ts';
import { spawnTraefik } from './support/traefik.ts';
import { kubeconfigFor } from './support/users.ts';

const GATEWAY = `${CHECKOUT}infra/gateway`;
const read = (file) => readFileSync(join(GATEWAY, file), 'utf8');
const namespace = useNamespace('gateway', { 'pod-security.kubernetes.io/enforce': 'restricted' });
const manifests = async () =>
  parseAllDocuments(
    (await kubectl('kustomize', GATEWAY)).replaceAll('namespace: gateway', `namespace: ${namespace.name}`),
  ).map((document) => document.toJS());

test("the API server takes the gateway's objects, and its pods pass the restricted standard", async () => {
  const objects = await manifests();
  const pods = objects
    .filter(({ kind }) => kind === 'Deployment')
    .map(({ metadata, spec }) => ({
      apiVersion: 'v1',
      kind: 'Pod',
      metadata,
      spec: { ...spec.template.spec, serviceAccountName: 'default' },
    }));
  const items = [...objects, ...pods];
  const input = JSON.stringify({ apiVersion: 'v1', kind: 'List', items });
  const created = await run('kubectl', ['create', '--dry-run=server', '--output=name', '--filename=-'], { input });
  expect(created.trim().split('\n')).toHaveLength(items.length);
});

test("APISIX's rules have all their variables, and lead to the chart's services", async () => {
  const variables = { ...parseEnv(read('gateway.env')), INGEST_TOKEN: 'token' };
  const rules = read('apisix.yaml').replace(/\$\{\{(\w+)(?::=(.*?))?\}\}/g, (_, name, fallback) => {
    expect([name, variables[name] ?? fallback]).toEqual([name, expect.any(String)]);
    return variables[name] ?? fallback;
  });
  // Without this, APISIX loads none of the file.
  expect(rules).toMatch(/\n#END\n$/);
  const [{ upstream, plugins }, openwhisk] = parse(rules).routes;
  const objects = await render({ openwhisk: { enabled: true } }, `--values=${CHART}/values-gateway.yaml`);
  const addressOf = (name) => `${name}.fission.svc.cluster.local:${find(objects, 'Service', name).spec.ports[0].port}`;
  expect(upstream).toMatchObject({ retries: 0 });
  expect(Object.keys(upstream.nodes)).toEqual([addressOf('router')]);
  expect(plugins['http-logger'].uri).toBe(`http://${addressOf('billing-ingest')}/ingest`);
  expect(Object.keys(openwhisk.upstream.nodes)).toEqual([addressOf('openwhisk')]);
  expect(openwhisk.plugins).toEqual({ 'limit-count': plugins['limit-count'] });
});

describe('Traefik', () => {
  const folder = mkdtempSync(join(tmpdir(), 'isomer-gateway-'));
  const ports = {};
  let [apisix, authority, traefik, granted] = [];
  let timesAuthorityWasDialled = 0;

  async function call(host, path, { secure = true, headers = {} } = {}) {
    const options = { host: '127.0.0.1', path, headers: { host, ...headers }, agent: false };
    const request = secure
      ? secureGet({ ...options, port: ports.websecure, servername: host, rejectUnauthorized: false })
      : plainGet({ ...options, port: ports.web });
    const [response] = await once(request, 'response');
    return { status: response.statusCode, location: response.headers.location, text: await text(response) };
  }

  beforeAll(async () => {
    const loopback = { host: '127.0.0.1', port: 0 };
    const echo = createServer(({ url, headers }, response) => response.end(JSON.stringify({ url, ...headers })));
    const refuser = createServer().on('connection', (socket) => {
      timesAuthorityWasDialled++;
      socket.destroy();
    });
    [apisix, authority] = await Promise.all([listen(echo, loopback), listen(refuser, loopback)]);

    const settings = parse(read('traefik.yaml'));
    for (const [name, entryPoint] of Object.entries(settings.entryPoints)) {
      ports[name] = await freePort();
      entryPoint.address = `127.0.0.1:${ports[name]}`;
    }
    const caServer = `${authority.url.replace('http:', 'https:')}/directory`;
    Object.assign(settings.certificatesResolvers.letsencrypt.acme, { caServer, storage: join(folder, 'acme.json') });
    settings.providers.file.filename = join(folder, 'routes.yaml');
    writeFileSync(join(folder, 'traefik.yaml'), stringify(settings));
    writeFileSync(join(folder, 'routes.yaml'), read('traefik-routes.yaml').replace(/http:\/\/apisix[^"]+/, apisix.url));

    // It gets the rights that the manifests give it, and no more.
    granted = (await manifests()).filter(({ kind }) => /^(Role|RoleBinding|ServiceAccount)$/.test(kind));
    const backend = { service: { name: 'router', port: { number: 80 } } };
    const paths = ['/router-healthz', '/v1/shadowed'].map((path) => ({ path, pathType: 'Prefix', backend }));
    granted.push({
      apiVersion: 'networking.k8s.io/v1',
      kind: 'Ingress',
      metadata: { name: namespace.name, namespace: PLATFORM_NAMESPACE },
      spec: { rules: [{ host: 'fn.example.com', http: { paths } }] },
    });
    await apply(granted);
    const token = (await namespace.kubectl('create', 'token', 'traefik')).trim();
    traefik = await spawnTraefik(
      [`--configFile=${join(folder, 'traefik.yaml')}`],
      await kubeconfigFor(folder, { token }),
    );
    await eventually(async () => expect(await call('fn.example.com', '/v1/a')).toMatchObject({ status: 200 }), 20_000);
  });
  afterAll(async () => {
    await Promise.all([traefik?.[Symbol.asyncDispose](), apisix.close(), authority.close()]);
    const input = JSON.stringify({ apiVersion: 'v1', kind: 'List', items: granted });
    await run('kubectl', ['delete', '--filename=-', '--ignore-not-found'], { input });
    rmSync(folder, { recursive: true });
  });

  test("serves triggers' Ingresses with its own rights", async () => {
    await eventually(async () => expect((await call('fn.example.com', '/router-healthz')).status).toBe(200), 20_000);
    expect(traefik.log()).not.toMatch(/forbidden/);
  });

  test.each(['/fission-function/acme/app?a=1', '/v1/acme/app', '/v1/shadowed/app', '/api/v1', '/api/v1/namespaces'])(
    "gives %s to APISIX, with the caller's true address",
    async (url) => {
      const headers = { 'x-real-ip': '203.0.113.9', 'x-forwarded-for': '203.0.113.9' };
      expect(JSON.parse((await call('fn.example.com', url, { headers })).text)).toMatchObject({
        url,
        host: 'fn.example.com',
        'x-real-ip': '127.0.0.1',
        'x-forwarded-for': '127.0.0.1',
        'x-forwarded-proto': 'https',
      });
    },
  );

  test('serves no other path or host, and sends plain HTTP to HTTPS', async () => {
    expect(
      await Promise.all([
        call('fn.example.com', '/ingest'),
        call('other.example.com', '/v1/acme/app'),
        call('fn.example.com', '/v1/acme/app', { secure: false }),
      ]),
    ).toMatchObject([{ status: 404 }, { status: 404 }, { location: 'https://fn.example.com/v1/acme/app' }]);
  });

  test('asks the certificate authority for its host', async () => {
    await eventually(() => expect(traefik.log()).toMatch(/ACME certificate.*fn\.example\.com/), 20_000);
    expect(timesAuthorityWasDialled).toBeGreaterThan(0);
  });
});
