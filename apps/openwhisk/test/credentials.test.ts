import { namespaces, secrets } from '@isomer/api';
import { parseSettings, Registry, silentLogger, systemClock } from '@isomer/service';
import { eventually } from '@isomer/service/testing';
import { openStore } from '@isomer/statestore';
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { credentialObject, newAuth, revokeCredential, saveCredential } from '../src/credentials/index.ts';
import { Keyring } from '../src/credentials/keyring.ts';
import { openwhiskSettings, start } from '../src/index.ts';
import { basic, createWorld, HOME } from './entity-world.ts';

let world;
beforeAll(async () => {
  world = await createWorld();
});
afterAll(() => world.close());

test('the running service follows the credentials of its own namespace, and no others', async () => {
  const { client } = world;
  // Nothing is invoked or uploaded, so these name only a server of this test.
  const urls = { ROUTER_INTERNAL_URL: world.server.url, STORAGE_URL: world.server.url, EXECUTOR_URL: world.server.url };
  const settings = parseSettings(openwhiskSettings, {
    ...urls,
    OPENWHISK_HOST: '127.0.0.1',
    OPENWHISK_PORT: '0',
    FISSION_RESOURCE_NAMESPACES: 'shop,other',
  });
  const store = openStore({ driver: 'memory' });
  const context = { log: silentLogger, clock: systemClock, registry: new Registry() };
  const service = await start({ ...context, client, settings, store, home: HOME, masters: undefined });
  const answers = (auth, expected) =>
    eventually(async () => {
      const response = await fetch(`${service.url}/v1/namespaces/`, { headers: { authorization: basic(auth) } });
      expect(response.ok ? await response.json() : response.status).toEqual(expected);
    });
  try {
    for (const name of ['shop', 'other']) await client.create(namespaces, { metadata: { name } });
    const [auth, selfMade] = [newAuth(), newAuth()];
    const name = 'Ann@example.com';
    await client.create(secrets, credentialObject({ auth: selfMade, name, namespace: 'shop', home: 'other' }));
    const { uuid } = await saveCredential(client, { auth, name, namespace: 'shop', home: HOME, subject: 'ann' });
    await answers(auth, [name]);
    await answers(selfMade, 401);
    await answers(`${uuid}:${'x'.repeat(64)}`, 401);
    const [{ data }] = await client.list(secrets, { namespace: HOME });
    expect(Object.values(data).map(atob).join()).not.toContain(auth.split(':')[1]);

    const setBlocked = (blocked) =>
      saveCredential(client, { auth, namespace: 'shop', home: HOME, subject: 'ann', blocked });
    await setBlocked(true);
    await answers(auth, 401);
    await setBlocked(false);
    await answers(auth, [name]);
    for (const clash of [
      { name, namespace: 'other' },
      { name: 'bob', namespace: 'shop' },
      { auth, namespace: 'other' },
    ])
      await expect(saveCredential(client, { auth: newAuth(), home: HOME, ...clash })).rejects.toMatchObject({
        code: 'CREDENTIAL_CLASH',
      });
    await revokeCredential(client, HOME, uuid);
    await answers(auth, 401);
  } finally {
    await service.stop();
    await store.close();
  }
});

test('the oldest credential owns a name, and none outlives its tenant', () => {
  let generation = 0;
  const keyring = new Keyring({
    serves: () => true,
    keyGenerationOf: (namespace) => (namespace === 'a' ? generation : 0),
  });
  const [first, second] = ['a', 'b'].map((namespace, index) => {
    const auth = newAuth();
    const object = credentialObject({ auth, name: 'acme', namespace, home: HOME });
    keyring.set(object.metadata.name, {
      ...object,
      metadata: { ...object.metadata, creationTimestamp: `202${index}` },
    });
    return () => keyring.authenticate(basic(auth))?.namespace;
  });
  expect([first(), second(), keyring.ownerOfName('acme').namespace]).toEqual(['a', undefined, 'a']);
  generation++;
  expect([first(), second(), keyring.ownerOfNamespace('a')]).toEqual([undefined, 'b', undefined]);
});
