// What storage promises whatever it keeps archives in. Every case runs two replicas, as a rolling update does.
import { randomBytes, randomUUID } from 'node:crypto';
import { packages } from '@isomer/api';
import { archiveUrl } from '@isomer/protocol/storage';
import { eventually } from '@isomer/service/testing';
import { describe, expect, jest, test } from '@jest/globals';
import { defer, filesIn, fileWith, kube, MIB, read, serverWith, sha256, startStorage } from './support.ts';

const namespace = 'default';
const notFound = { code: 'ARCHIVE_NOT_FOUND' };

/**
 * `newPlace` gives the settings for an empty place, and `leaveAsFission(key, content)`, which stores an archive there
 * as Fission's storagesvc does and resolves to its id.
 */
export function backendConformance(name, newPlace) {
  async function startReplicas(variables = {}) {
    const place = await newPlace();
    // A bucket stamps objects with the real time.
    const start = (replica) => startStorage({ ...place.variables, ...variables }, { replica }, Date.now());
    return { ...place, start, one: await start('one'), two: await start('two') };
  }

  /** Runs that many of a replica's pruning passes to their end. */
  async function passes({ clock }, count) {
    const sleep = jest.spyOn(clock, 'sleep');
    for (let pass = 0; pass < count; pass++) {
      sleep.mockClear();
      await clock.advance(10 * 60_000);
      await eventually(() => expect(sleep).toHaveBeenCalled());
    }
  }

  describe(`the ${name} backend`, () => {
    test.each([0, 1, 20 * MIB])(
      '%d bytes that one replica stores, the other serves, lists and deletes',
      async (size) => {
        const { one, two } = await startReplicas();
        const content = randomBytes(size);
        const { id, url, ...summary } = await one.service.upload(fileWith(content), namespace);
        expect(summary).toEqual({ sha256: sha256(content), size });
        expect(await two.service.importUrl({ url, namespace })).toEqual({ id, ...summary });
        expect(sha256(await read(two.service, id, namespace))).toBe(sha256(content));
        expect(await two.service.list(namespace)).toEqual([id]);
        expect(await two.registry.metrics()).toMatch(`fission_archive_memory_bytes ${size}\n`);
        await two.service.remove(id, namespace);
        await expect(read(one.service, id, namespace)).rejects.toMatchObject(notFound);
        await expect(one.service.remove(id, namespace)).rejects.toMatchObject(notFound);
        expect(await one.service.list(namespace)).toEqual([]);
      },
    );

    test("a namespace's key reaches its own archives alone, however an id is written", async () => {
      const { one, two } = await startReplicas();
      const fetcher = two.clientWith(two.signed('team'));
      const own = await one.service.upload(fileWith('own'), 'team');
      const { id } = await one.service.upload(fileWith('theirs'), 'team-b');
      expect(String(await read(fetcher, own.id))).toBe('own');
      expect(await fetcher.list('team')).toEqual([own.id]);
      for (const form of [
        id,
        `team/../${id}`,
        `/${id}`,
        `team/..%2F${id}`,
        `${own.id}/..`,
        'team/',
        'team',
        '_partial/of-one',
      ]) {
        await expect(read(fetcher, form)).rejects.toMatchObject(notFound);
        await expect(fetcher.remove(form, 'team')).rejects.toMatchObject(notFound);
      }
      await expect(read(fetcher, id, 'team-b')).rejects.toMatchObject({ code: 'FORBIDDEN' });
      expect(String(await read(one.service, id, 'team-b'))).toBe('theirs');
    });

    test('what is refused or cut short leaves nothing', async () => {
      const { one, two } = await startReplicas();
      const whole = await serverWith((_, response) => response.end('code'));
      const cut = await serverWith((_, response) => response.write('half', () => response.destroy()));
      await expect(one.service.importUrl({ url: whole.url, sha256: sha256('x'), namespace })).rejects.toThrow(
        'SHA-256',
      );
      await expect(one.service.importUrl({ url: cut.url, namespace })).rejects.toThrow('Cannot download');
      expect(await two.service.list(namespace)).toEqual([]);
      expect(filesIn(one.directory)).toEqual([]);
    });

    test('replicas that import one URL at once, and get different bytes, agree on the first', async () => {
      const { one, two } = await startReplicas();
      const held = [];
      const origin = await serverWith((_, response) => held.push(response));
      const request = { url: origin.url, refreshKey: 'a', namespace };
      const racing = [one, two].map(({ service }) => service.importUrl(request));
      await eventually(() => expect(held).toHaveLength(2));
      held[0].end('first');
      const first = await Promise.race(racing);
      held[1].end('second');
      expect(await Promise.all(racing)).toEqual([first, first]);
      expect(String(await read(two.service, first.id, namespace))).toBe('first');
    });

    test("a replica that starts leaves another's unfinished file alone", async () => {
      const { one, start } = await startReplicas();
      const held = [];
      const origin = await serverWith((_, response) => held.push(response));
      const importing = one.service.importUrl({ url: origin.url, namespace });
      await eventually(() => expect([held.length, filesIn(one.directory).length]).toEqual([1, 1]));
      const three = await start('three');
      held[0].end('code');
      expect(String(await read(three.service, (await importing).id, namespace))).toBe('code');
    });

    test('pruning spares what a Package names and what another replica was just asked for', async () => {
      const { one, two } = await startReplicas({ PRUNE_GRACE_MINUTES: '1' });
      const upload = () => two.service.upload(fileWith('code'), namespace);
      const [named, asked] = [await upload(), await upload(), await upload()];
      const metadata = { name: 'named', namespace };
      await kube.create(packages, { metadata, spec: { environment: { namespace }, deployment: { url: named.url } } });
      defer(() => kube.delete(packages, metadata));
      await Promise.all([passes(one, 1), passes(two, 1)]);
      await two.service.importUrl({ url: asked.url, namespace });
      await passes(one, 1);
      expect(await one.service.list(namespace)).toEqual([named.id, asked.id].sort());
      await Promise.all([passes(one, 1), passes(two, 2)]);
      expect(await one.service.list(namespace)).toEqual([named.id]);
    });

    test("Fission's archives keep their ids and owners, and are never pruned", async () => {
      const { one, two, leaveAsFission } = await startReplicas({ PRUNE_GRACE_MINUTES: '1' });
      const shared = await leaveAsFission(randomUUID(), 'shared');
      const scoped = await leaveAsFission(`_tenant_/team/${randomUUID()}`, 'scoped');
      const stranger = await leaveAsFission('notes.txt', 'not an archive');
      await passes(one, 3);
      const [team, other] = ['team', 'other'].map((name) => two.clientWith(two.signed(name)));
      const request = { url: archiveUrl(scoped), sha256: sha256('scoped'), namespace: 'team' };
      expect(await one.service.importUrl(request)).toEqual({ id: scoped, sha256: sha256('scoped'), size: 6 });
      expect(String(await read(team, scoped))).toBe('scoped');
      expect(String(await read(other, shared, 'other'))).toBe('shared');
      for (const id of [scoped, scoped.replace('/team/', '/other/../team/'), stranger]) {
        await expect(read(other, id, 'other')).rejects.toMatchObject(notFound);
      }
      await expect(team.remove(shared, 'team')).rejects.toMatchObject(notFound);
      expect(await team.list('team')).toEqual([scoped]);
      expect(await (await two.signed()(`${two.url}/v1/archive`)).json()).toEqual([shared, scoped].sort());
      await team.remove(scoped, 'team');
      await expect(read(one.service, scoped)).rejects.toMatchObject(notFound);
    });
  });
}
