import { mkdir, readFile, writeFile } from 'node:fs/promises';
import { createServer } from 'node:https';
import { delimiter, dirname, join } from 'node:path';
import type { TLSSocket } from 'node:tls';
import { configMaps } from '@isomer/api';
import { describeError, listen } from '@isomer/service';
import { expect, test } from '@jest/globals';
import { generate } from 'selfsigned';
import { type ConnectOptions, connect, createAuthorizer } from '../src/index.ts';
import { defer, ref, startCluster, startScriptedServer, temporaryDirectory } from './support/fixtures.ts';

async function folderWith(files: Record<string, unknown>) {
  const directory = await temporaryDirectory();
  for (const [name, content] of Object.entries(files)) {
    await mkdir(dirname(join(directory, name)), { recursive: true });
    const text = typeof content === 'string' ? content : JSON.stringify(content);
    await writeFile(join(directory, name), text, { mode: 0o700 });
  }
  return (name = 'config') => join(directory, name);
}

async function open(options: ConnectOptions) {
  const client = await connect({ variables: { HOME: await temporaryDirectory() }, ...options });
  defer(() => client.close());
  return client;
}

const kubeconfig = (cluster: object, user: object = {}, name = 'main') => ({
  'current-context': name,
  contexts: [{ name, context: { cluster: 'cluster', user: 'user', namespace: `of-${name}` } }],
  clusters: [{ name: 'cluster', cluster }],
  users: [{ name: 'user', user }],
});
const trusting = (api: { url: string; ca: string }) => ({
  server: api.url,
  'certificate-authority-data': btoa(api.ca),
});
const unused = { server: 'https://127.0.0.1:1' };

test("standalone's kubeconfig works from ~/.kube, even saved with a BOM and CRLF", async () => {
  const { api } = await startCluster();
  const path = await folderWith({ '.kube/config': `\uFEFF${api.kubeconfig.replaceAll('\n', '\r\n')}` });
  const client = await open({ variables: { HOME: path('') } });
  expect(await client.list(configMaps)).toEqual([]);
  expect(client).toMatchObject({ server: api.url, contextName: 'isomer-standalone', defaultNamespace: 'default' });
  expect(await client.bearerToken()).toBe(api.token);
});

test('the files in KUBECONFIG merge as in kubectl: the first name wins, and missing or empty files are fine', async () => {
  const path = await folderWith({
    empty: '',
    first: kubeconfig(unused, {}, 'one'),
    second: kubeconfig({ server: 'https://127.0.0.1:2' }, {}, 'two'),
  });
  const variables = { KUBECONFIG: ['missing', 'empty', 'first', 'second'].map(path).join(delimiter) };
  expect(await open({ variables })).toMatchObject({ contextName: 'one', defaultNamespace: 'of-one', ...unused });
  expect(await open({ variables, context: 'two' })).toMatchObject({ defaultNamespace: 'of-two', ...unused });
});

test('a token file and an authority are found relative to the kubeconfig', async () => {
  const { api } = await startCluster();
  const config = kubeconfig({ server: api.url, 'certificate-authority': 'ca.pem' }, { tokenFile: 'token' });
  const path = await folderWith({ config, 'ca.pem': api.ca, token: `${api.token}\n` });
  expect(await (await open({ kubeconfig: path() })).list(configMaps)).toEqual([]);
});

test('a credential plugin is told its API version, and runs once for many requests', async () => {
  const { api } = await startCluster();
  const apiVersion = 'client.authentication.k8s.io/v1';
  const exec = { apiVersion, command: './login', args: null, env: [{ name: 'TOKEN', value: api.token }] };
  const login = `#!/bin/sh\necho "$KUBERNETES_EXEC_INFO" >>"$0.runs"\nprintf '{"status":{"token":"%s"}}' "$TOKEN"\n`;
  const path = await folderWith({ config: kubeconfig(trusting(api), { exec }), login });
  const client = await open({ kubeconfig: path() });

  await Promise.all([client.list(configMaps), client.list(configMaps), client.list(configMaps)]);
  expect(await client.bearerToken()).toBe(api.token);
  expect(JSON.parse(await readFile(path('login.runs'), 'utf8'))).toMatchObject({ apiVersion, kind: 'ExecCredential' });
});

test.each([
  [{ exec: { command: './fail' } }, /credentials of user "user" from .*fail: session expired\. Log in again/],
  [{ exec: { command: './absent', installHint: 'Install it with brew.' } }, /ENOENT\. Install it with brew\.$/],
  [{ token: 'first\nhalf' }, /^The token of user "user" has a line break/],
])('the credentials %j fail with their cause', async (user, expected) => {
  const fail = '#!/bin/sh\necho session expired >&2\nexit 1\n';
  const path = await folderWith({ config: kubeconfig(unused, user), fail });
  expect(await (await open({ kubeconfig: path() })).list(configMaps).catch(describeError)).toMatch(expected);
});

test("a client certificate is presented, renewed from its file, and withheld from a caller's access review", async () => {
  const [server, alice, bob] = await Promise.all(
    ['localhost', 'alice', 'bob'].map((value) =>
      generate([{ name: 'commonName', value }], { keyType: 'ec', algorithm: 'sha256' }),
    ),
  );
  const seen: unknown[] = [];
  const tls = { key: server.private, cert: server.cert, requestCert: true, rejectUnauthorized: false };
  const recorder = createServer(tls, ({ socket, headers }, response) => {
    seen.push([(socket as TLSSocket).getPeerCertificate().subject?.CN, headers['impersonate-user']]);
    response.end('{}');
  });
  const { url, close } = await listen(recorder, { host: '127.0.0.1', port: 0 });
  defer(() => close(0));
  const user = { 'client-certificate': 'cert.pem', 'client-key': 'key.pem', as: 'root' };
  const config = kubeconfig({ server: url, 'insecure-skip-tls-verify': true }, user);
  const path = await folderWith({ config, 'cert.pem': alice.cert, 'key.pem': alice.private });
  const client = await open({ kubeconfig: path() });

  await client.get(configMaps, ref('a'));
  await createAuthorizer(client)('token', { namespace: 'default', verb: 'get', resource: 'functions' });
  await Promise.all([writeFile(path('cert.pem'), bob.cert), writeFile(path('key.pem'), bob.private)]);
  await client.get(configMaps, ref('a'));
  expect(seen).toEqual([
    ['alice', 'root'],
    [undefined, undefined],
    ['bob', 'root'],
  ]);
  expect(await client.bearerToken()).toBeUndefined();
});

test('no credentials are sent over plain HTTP', async () => {
  const server = await startScriptedServer((request, response) => response.end(JSON.stringify(request.headers)));
  const path = await folderWith({ config: kubeconfig({ server }, { token: 'secret' }) });
  const headers = await (await open({ kubeconfig: path() })).get(configMaps, ref('a'));
  expect(Object.keys(headers)).toEqual(expect.arrayContaining(['host']));
  expect(headers).not.toHaveProperty('authorization');
});

test('without a kubeconfig, the error says where it looked', async () => {
  expect(await open({}).catch(describeError)).toMatch(/^There is no kubeconfig at .*\.kube\/config\. Set KUBECONFIG/);
  await expect(open({ kubeconfig: '/no/such/file' })).rejects.toMatchObject({ code: 'NO_KUBECONFIG' });
});

test.each([
  [kubeconfig(unused), 'other', /no context "other"\. Choose one of: main\.$/],
  ['', undefined, /no current context\. Add one/],
  [{ ...kubeconfig(unused), clusters: [] }, undefined, /names cluster "cluster", which is not defined/],
  [{ ...kubeconfig(unused), users: [] }, undefined, /names user "user", which is not defined/],
  [kubeconfig({ server: 'localhost:6443' }), undefined, /localhost:6443, is not an https:\/\/ URL/],
  [kubeconfig({ ...unused, 'certificate-authority': 'gone.pem' }), undefined, /ENOENT.*gone\.pem/],
  ['just text', undefined, /Cannot read the kubeconfig .*not a YAML mapping/],
  ['users: [token: hunter2', undefined, /^(?!.*hunter2)Cannot read the kubeconfig/s],
])('a bad kubeconfig is explained (%#)', async (config, context, expected) => {
  const path = await folderWith({ config });
  expect(await open({ kubeconfig: path(), context }).catch(describeError)).toMatch(expected);
});
