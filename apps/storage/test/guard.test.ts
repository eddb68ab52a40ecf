// Every address here leads to a server that the test has started, which shows whether anything connected.
import { endpointSlices, namespaces } from '@isomer/api';
import { expect, jest, test } from '@jest/globals';
import { request } from 'undici';
import { guardedAgent } from '../src/imports/guard.ts';
import { api, defer, filesIn, kube, serverWith, startStorage } from './support.ts';

const namespace = 'team';
const serving = (host, port) => serverWith((_, response) => response.end('code'), { host, port });
const refused = (pattern) => ({ code: 'ADDRESS_FORBIDDEN', message: expect.stringMatching(pattern) });
const failureOf = (promise) => promise.catch((error) => error);

test('by default no spelling of loopback is dialled, for a URL or for an image', async () => {
  const { port, connections } = await serving();
  const strict = await startStorage({ STORAGE_IMPORT_ALLOW_LOOPBACK: '', STORAGE_IMPORT_ALLOW: '*' });
  const hosts = ['127.0.0.1', 'localhost', 'LOCALHOST', '127.1', '2130706433', '0x7f.1', '0177.0.0.1', '127.0.0.1.'];
  for (const host of [...hosts, '[::ffff:127.0.0.1]', '[::ffff:7f00:1]']) {
    const oci = { image: `${host}:${port}/app` };
    expect(await failureOf(strict.user.importImage({ oci, namespace }))).toMatchObject(refused('loopback'));
  }
  const urls = [...hosts, '①②⑦.0.0.1', '%31%32%37.0.0.1', 'files.example@127.0.0.1'].map(
    (host) => `http://${host}:${port}`,
  );
  for (const url of urls) {
    expect(await failureOf(strict.user.importUrl({ url, namespace }))).toMatchObject(refused('loopback'));
  }
  expect(connections).toEqual([]);
  expect(filesIn(strict.directory)).toEqual([]);

  const { user } = await startStorage();
  for (const url of urls) expect(await user.importUrl({ url, namespace })).toMatchObject({ size: 4 });
});

test("a redirect, a registry's redirect and its token server cannot lead to a service of the platform", async () => {
  const own = await serving();
  const { user } = await startStorage({}, { platformUrls: () => [own.url] });
  const location = `http://localhost:${own.port}/`;
  const redirecting = await serverWith((_, response) => response.writeHead(302, { location }).end());
  const challenging = await serverWith((_, response) =>
    response.writeHead(401, { 'www-authenticate': `Bearer realm="${location}"` }).end(),
  );
  expect(await failureOf(user.importUrl({ url: redirecting.url, namespace }))).toMatchObject(refused('own services'));
  for (const { port, requests } of [redirecting, challenging]) {
    const oci = { image: `127.0.0.1:${port}/app` };
    expect(await failureOf(user.importImage({ oci, namespace }))).toMatchObject(refused('own services'));
    expect(requests.at(-1).url).toBe('/v2/app/manifests/latest');
  }
  expect(own.connections).toEqual([]);
});

test('storage itself and its API server are refused even where loopback is allowed', async () => {
  const { user, url } = await startStorage();
  for (const own of [`${url}/healthz`, `${api.url}/version`]) {
    expect(await failureOf(user.importUrl({ url: own, namespace }))).toMatchObject(refused('own services'));
  }
});

test('a name is resolved once for each connection, and only its permitted addresses are dialled', async () => {
  const own = await serving();
  const origin = await serving('127.0.0.2', own.port);
  const answers = [['127.0.0.1', '127.0.0.2'], ['127.0.0.1']];
  const resolve = async () => answers.shift().map((address) => ({ address, family: 4 }));
  const policy = { allow: [], deny: [], allowLoopback: true, platform: [{ address: '127.0.0.1' }], local: [] };
  const dispatcher = guardedAgent(policy, resolve);
  defer(() => dispatcher.destroy());
  const get = () => request(`http://rebinding.test:${own.port}`, { dispatcher, reset: true });
  expect(await (await get()).body.text()).toBe('code');
  expect(await failureOf(get())).toMatchObject(refused('own services'));
  expect(origin.requests.map(({ headers }) => headers.host)).toEqual([`rebinding.test:${own.port}`]);
  expect(own.connections).toEqual([]);
});

test("on a cluster, the platform's Services, their pods and the API server's port are learnt from the API", async () => {
  const hosts = ['127.0.0.2', '127.0.0.3', '127.0.0.4', '127.0.0.4'];
  const [service, pod, apiServer, neighbour] = await Promise.all(hosts.map((host) => serving(host)));
  const slice = (metadata, address, port) =>
    kube.create(endpointSlices, {
      metadata,
      addressType: 'IPv4',
      endpoints: [{ addresses: [address] }],
      ports: [{ port }],
    });
  await kube.create(namespaces, { metadata: { name: 'platform' } });
  await slice({ namespace: 'platform', name: 'router' }, '127.0.0.3', 1);
  await slice({ namespace: 'default', name: 'kubernetes' }, '127.0.0.4', apiServer.port);
  // The embedded API has no Services.
  const list = kube.list.bind(kube);
  const services = [{ spec: { clusterIPs: ['127.0.0.2'] } }, { spec: { clusterIPs: ['None'] } }];
  const listing = jest.spyOn(kube, 'list');
  listing.mockImplementation(async (kind, options) => (kind.kind === 'Service' ? services : list(kind, options)));
  defer(() => listing.mockRestore());

  const { user } = await startStorage({}, { platformNamespace: 'platform' });
  for (const { url, connections } of [service, pod, apiServer]) {
    expect(await failureOf(user.importUrl({ url, namespace }))).toMatchObject(refused('own services'));
    expect(connections).toEqual([]);
  }
  await user.importUrl({ url: neighbour.url, namespace });

  listing.mockRejectedValue(new Error('The API server is down.'));
  expect(await failureOf(user.importUrl({ url: neighbour.url, namespace }))).toMatchObject({ code: 'STORAGE_BUSY' });
  expect(neighbour.requests).toHaveLength(1);
});
