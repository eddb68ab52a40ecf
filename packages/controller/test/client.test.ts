import { configMaps, environments, namespaces, secrets } from '@isomer/api';
import { describeError } from '@isomer/service';
import { eventually } from '@isomer/service/testing';
import { describe, expect, test } from '@jest/globals';
import { clientFor, configMap, environment, ref, startCluster, startScriptedServer } from './support/fixtures.ts';

describe('against a real API server', () => {
  test('an object is created, read, changed and deleted', async () => {
    const { client } = await startCluster();
    const created = await client.create(configMaps, { metadata: { name: 'a' }, data: { x: '1', y: '2' } });
    expect(created).toMatchObject({ apiVersion: 'v1', kind: 'ConfigMap', metadata: ref('a') });
    expect(await client.get(configMaps, { name: 'a' })).toEqual(created);

    const patched = await client.patch(configMaps, ref('a'), { data: { x: null, z: 'é' } });
    expect(patched.data).toEqual({ y: '2', z: 'é' });
    expect((await client.replace(configMaps, { ...patched, data: { n: '0' } })).data).toEqual({ n: '0' });

    expect(await client.delete(configMaps, ref('a'))).toBe(true);
    expect(await client.delete(configMaps, ref('a'))).toBe(false);
    expect(await client.get(configMaps, ref('a'))).toBeUndefined();
  });

  test('each refusal has its own code', async () => {
    const { client, api } = await startCluster();
    const stale = await client.create(configMaps, configMap('a'));
    await client.patch(configMaps, ref('a'), { data: { value: '2' } });

    await expect(client.create(configMaps, configMap('a'))).rejects.toMatchObject({ code: 'ALREADY_EXISTS' });
    await expect(client.replace(configMaps, stale)).rejects.toMatchObject({ code: 'CONFLICT' });
    await expect(client.patch(configMaps, ref('b'), {})).rejects.toMatchObject({ code: 'NOT_FOUND' });
    await expect(client.delete(configMaps, ref('a'), { preconditions: { uid: 'another' } })).rejects.toMatchObject({
      code: 'CONFLICT',
    });
    await expect(client.create(configMaps, { metadata: { namespace: 'nowhere', name: 'a' } })).rejects.toMatchObject({
      code: 'NOT_FOUND',
      message: expect.stringContaining('nowhere'),
    });
    await expect(client.create(environments, environment('Not_Valid'))).rejects.toMatchObject({
      code: 'INVALID',
      problems: [expect.objectContaining({ field: 'metadata.name' })],
    });
    const stranger = clientFor({ server: api.url, ca: api.ca, token: 'wrong' });
    await expect(stranger.create(configMaps, configMap('c'))).rejects.toMatchObject({
      code: 'UNAUTHORIZED',
      hint: expect.stringContaining('kubeconfig'),
    });
  });

  test.each(['', '.', '..', 'a/status', '%2e'])('the name %j cannot address anything else', async (name) => {
    const { client } = await startCluster();
    await client.create(configMaps, configMap('a'));
    await expect(client.delete(configMaps, ref(name))).rejects.toMatchObject({ code: 'INVALID' });
    await expect(client.list(configMaps, { namespace: name })).rejects.toMatchObject({ code: 'INVALID' });
    expect(await client.get(configMaps, ref('a?watch=true'))).toBeUndefined();
    expect(await client.list(configMaps)).toHaveLength(1);
  });

  test('a list spans pages and namespaces, and obeys selectors', async () => {
    const { client } = await startCluster({ limits: { pageItems: 2 } });
    await client.create(namespaces, { metadata: { name: 'other' } });
    await client.create(configMaps, { metadata: { namespace: 'other', name: 'f', labels: { team: 'red' } } });
    for (const name of 'abcde') await client.create(configMaps, configMap(name));
    const names = async (options = {}) => (await client.list(configMaps, options)).map(({ metadata }) => metadata.name);

    expect(await names()).toEqual([...'abcdef']);
    expect(await names({ namespace: 'default' })).toEqual([...'abcde']);
    expect(await names({ labelSelector: 'team in (red, blue)' })).toEqual(['f']);
    expect(await names({ fieldSelector: 'metadata.name=c' })).toEqual(['c']);
  });

  test("a metadata-only list holds no Secret's value, not even in kubectl's annotation", async () => {
    const { client } = await startCluster();
    const data = { password: btoa('hunter2') };
    const annotations = { 'kubectl.kubernetes.io/last-applied-configuration': JSON.stringify({ data }), note: 'kept' };
    await client.create(secrets, { metadata: { ...ref('db'), annotations }, data });

    const listed = await client.list(secrets, { metadataOnly: true });
    expect(listed).toMatchObject([{ kind: 'Secret', metadata: { name: 'db', annotations: { note: 'kept' } } }]);
    expect(JSON.stringify(listed)).not.toContain(data.password);
  });

  test('connections are kept alive, and a read survives losing them', async () => {
    const { client, proxy } = await startCluster();
    for (let i = 0; i < 30; i++) await client.list(configMaps);
    expect(proxy.connections()).toBeLessThanOrEqual(2);
    proxy.cut();
    expect(await client.list(configMaps)).toEqual([]);
  });

  test('a request to a silent server ends at its deadline', async () => {
    const { proxy, access } = await startCluster();
    proxy.goSilent();
    const client = clientFor({ server: proxy.url, ...access, timeoutMs: 100 });
    await expect(client.list(configMaps)).rejects.toMatchObject({
      code: 'UNREACHABLE',
      message: expect.stringContaining('no answer within 0.1 s'),
    });
  });

  test("a request ends with its caller's reason, or when the client closes", async () => {
    const { client, proxy } = await startCluster();
    proxy.goSilent();
    const caller = new AbortController();
    const aborted = client.list(configMaps, { signal: caller.signal }).catch((error) => error);
    const closed = client.list(configMaps).catch((error) => error);
    await eventually(() => expect(proxy.connections()).toBe(2));

    caller.abort('enough');
    expect(await aborted).toBe('enough');
    await client.close();
    expect(await closed).toMatchObject({ code: 'CLIENT_CLOSED' });
    await expect(client.list(configMaps)).rejects.toMatchObject({ code: 'CLIENT_CLOSED' });
  });

  test('a server that is down, or not trusted, is named with what to check', async () => {
    const { api, admin } = await startCluster();
    const distrustful = clientFor({ server: api.url, token: api.token });
    expect(await distrustful.list(configMaps).catch(describeError)).toMatch(/self-signed.*certificates in your/);
    await api.close();
    expect(await admin.list(configMaps).catch(describeError)).toMatch(
      new RegExp(`^Cannot reach the API server at ${api.url}: .*ECONNREFUSED.* Check that it is running`),
    );
  });
});

describe('against a server in trouble', () => {
  async function answering(...answers: ([status: number, body: unknown] | 'hang up')[]) {
    const seen: string[] = [];
    const server = await startScriptedServer((request, response) => {
      const answer = answers[Math.min(seen.push(String(request.url)), answers.length) - 1];
      if (!answer || answer === 'hang up') return void request.socket.destroy();
      response.writeHead(answer[0]).end(typeof answer[1] === 'string' ? answer[1] : JSON.stringify(answer[1]));
    });
    return { client: clientFor({ server: `${server}/prefix/` }), seen };
  }

  test('a read is retried, a bounded number of times', async () => {
    const recovering = await answering([500, ''], 'hang up', [200, configMap('a')]);
    expect(await recovering.client.get(configMaps, ref('a'))).toEqual(configMap('a'));
    expect(recovering.seen).toEqual(Array(3).fill('/prefix/api/v1/namespaces/default/configmaps/a'));

    const broken = await answering([502, '<h1>Bad\n\u001b[31mGateway</h1>']);
    await expect(broken.client.list(configMaps)).rejects.toMatchObject({
      code: 'SERVER_ERROR',
      message: expect.stringContaining('answered 502: <h1>Bad [31mGateway</h1>'),
    });
    expect(broken.seen).toHaveLength(4);
  });

  test('a create is repeated only if it cannot have been applied', async () => {
    const throttled = await answering([429, ''], [201, configMap('a')]);
    await throttled.client.create(configMaps, configMap('a'));
    expect(throttled.seen).toHaveLength(2);

    const uncertain = await answering('hang up');
    await expect(uncertain.client.create(configMaps, configMap('a'))).rejects.toMatchObject({ code: 'UNREACHABLE' });
    expect(uncertain.seen).toHaveLength(1);
  });

  test.each([
    ['an unknown group', '404 page not found\n'],
    ['an unknown kind', { kind: 'Status', reason: 'NotFound', message: 'could not find the resource', details: {} }],
  ])('%s means missing CRDs, not a missing object', async (_, body) => {
    const { client } = await answering([404, body]);
    expect(await client.get(environments, ref('a')).catch(describeError)).toMatch(
      /does not serve environments\.fission\.io\. Install the platform's CRDs/,
    );
  });

  test('a list whose next page has expired starts again', async () => {
    const { client } = await answering(
      [200, { metadata: { resourceVersion: '1', continue: 'more' }, items: [configMap('old')] }],
      [410, { kind: 'Status', reason: 'Expired' }],
      [200, { metadata: { resourceVersion: '2' }, items: [configMap('new')] }],
    );
    expect(await client.snapshot(configMaps)).toMatchObject({ resourceVersion: '2', items: [configMap('new')] });
  });

  test.each(['<html>Welcome</html>', '{}', 'null'])('%s is not taken for an empty list', async (body) => {
    const { client } = await answering([200, body]);
    await expect(client.list(configMaps)).rejects.toMatchObject({ code: 'BAD_RESPONSE' });
  });
});
