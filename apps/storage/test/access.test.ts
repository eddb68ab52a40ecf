import { json } from 'node:stream/consumers';
import { createClient } from '@isomer/controller';
import { expect, test } from '@jest/globals';
import { api, defer, filesIn, fileWith, masters, read, serverWith, startStorage } from './support.ts';

const failsWith = (code, promise) => expect(promise).rejects.toMatchObject({ code });

test('callers without good credentials are refused', async () => {
  const { clientWith, signed, withToken, directory } = await startStorage();
  for (const send of [fetch, signed(undefined, 'another master'), withToken('wrong'), withToken('')]) {
    await failsWith('UNAUTHORIZED', clientWith(send).upload(fileWith('code'), 'team'));
    await failsWith('UNAUTHORIZED', clientWith(send).list('team'));
  }
  expect(filesIn(directory)).toEqual([]);
  expect(await clientWith(signed('team', masters.previous)).list('team')).toEqual([]);
});

test("no caller that acts for one namespace sees another's archives", async () => {
  const { service, user, clientWith, signed } = await startStorage();
  const { id, url } = await service.upload(fileWith('code'), 'team');
  for (const client of [service, user, clientWith(signed('other'))]) {
    expect(await client.list('other')).toEqual([]);
    await failsWith('ARCHIVE_NOT_FOUND', read(client, id, 'other'));
    await failsWith('ARCHIVE_NOT_FOUND', read(client, `other/../${id}`, 'other'));
    await failsWith('ARCHIVE_NOT_FOUND', client.importUrl({ url, namespace: 'other' }));
    await failsWith('ARCHIVE_NOT_FOUND', client.remove(id, 'other'));
  }
  await failsWith('FORBIDDEN', read(clientWith(signed('other')), id, 'team'));
  await failsWith('BAD_REQUEST', service.upload(fileWith('code'), '../team'));
  expect(String(await read(clientWith(signed('team')), id))).toBe('code');
});

test('with no namespace named, the service key sees all, a namespace key its own, and a token nothing', async () => {
  const { url, service, signed, withToken } = await startStorage();
  const ids = [(await service.upload(fileWith('a'), 'a')).id, (await service.upload(fileWith('b'), 'b')).id];
  const list = async (send) => (await send(`${url}/v1/archive`)).json();
  expect(await list(signed())).toEqual(ids);
  expect(await list(signed('b'))).toEqual([ids[1]]);
  expect(await list(withToken(api.token))).toMatchObject({ code: 'BAD_REQUEST' });
});

test('an archive uploaded for no namespace can be read by its id, but not listed or removed', async () => {
  const { url, service, signed } = await startStorage();
  const body = new FormData();
  body.set('uploadfile', new Blob(['code']));
  const { id } = await (
    await signed()(`${url}/v1/archive`, { method: 'POST', body, headers: { 'x-file-size': '4' } })
  ).json();
  await failsWith('ARCHIVE_NOT_FOUND', service.remove(id, 'team'));
  expect(await service.list('team')).toEqual([]);
  expect(String(await read(service, id))).toBe('code');
});

test('a user may do with archives what they may do with Packages', async () => {
  const { url } = await serverWith(async (request, response) => {
    const { verb, resource, namespace } = (await json(request)).spec.resourceAttributes;
    const allowed = verb === 'get' && resource === 'packages' && namespace === 'team';
    response.writeHead(201, { 'content-type': 'application/json' }).end(JSON.stringify({ status: { allowed } }));
  });
  const client = createClient({ server: url });
  defer(() => client.close());
  const { service, user } = await startStorage({}, { client });
  const { id } = await service.upload(fileWith('code'), 'team');
  expect(String(await read(user, id))).toBe('code');
  await expect(user.upload(fileWith('code'), 'team')).rejects.toThrow(
    'You may not create packages in namespace "team".',
  );
  await failsWith('FORBIDDEN', user.importUrl({ url, namespace: 'team' }));
  await failsWith('FORBIDDEN', user.remove(id, 'team'));
  await failsWith('FORBIDDEN', user.list('team'));
  await failsWith('FORBIDDEN', read(user, id, 'other'));
});

test('without masters anybody is let in, and namespaces still hold', async () => {
  const client = (await startStorage({}, { masters: undefined })).clientWith(fetch);
  const { id } = await client.upload(fileWith('code'), 'team');
  expect([await client.list('team'), await client.list('other')]).toEqual([[id], []]);
});
