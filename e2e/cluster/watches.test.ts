// The watch cache against a real API server, through a connection that the test breaks.
import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { connect, WatchCache } from '@isomer/controller';
import { silentLogger } from '@isomer/service';
import { eventually, ManualClock } from '@isomer/service/testing';
import { afterAll, afterEach, beforeAll, beforeEach, expect, test } from '@jest/globals';
import { apply, kubeconfig, kubectl, useNamespace } from './support/index.ts';
import { Relay } from './support/relay.ts';

const namespace = useNamespace('watches');
const group = `${namespace.name}.isomer.dev`;
const notes = { apiVersion: `${group}/v1`, group, version: 'v1', kind: 'Note', plural: 'notes', namespaced: true };

/** A change to the definition makes the server start the kind's history afresh, as a restart would for every kind. */
const define = (description) =>
  apply({
    apiVersion: 'apiextensions.k8s.io/v1',
    kind: 'CustomResourceDefinition',
    metadata: { name: `notes.${group}` },
    spec: {
      group,
      scope: 'Namespaced',
      names: { kind: 'Note', plural: 'notes' },
      versions: [
        {
          name: 'v1',
          served: true,
          storage: true,
          schema: { openAPIV3Schema: { type: 'object', description, properties: { text: { type: 'string' } } } },
        },
      ],
    },
  });

let direct;
let cleanUp;
let relay;
let clock;
let cache;
let changes;
/** The code of each error that ended one of the cache's watches. */
let endings;

const write = (name, text) => direct.apply(notes, { metadata: { name }, text }, { manager: 'test' });
const cached = () => Object.fromEntries([...cache.values()].map(({ metadata, text }) => [metadata.name, text]));

/** Time passes for the cache, so that its pauses between attempts end. */
const expectCached = (expected) =>
  eventually(async () => {
    await clock.advance(500);
    expect(cached()).toEqual(expected);
  }, 45_000);

async function connectThroughRelay() {
  const config = JSON.parse(await kubectl('config', 'view', '--minify', '--flatten', '--output=json'));
  const { cluster } = config.clusters[0];
  relay = cleanUp.use(new Relay(cluster.server));
  cluster.server = `https://127.0.0.1:${await relay.listen()}`;
  cluster['tls-server-name'] = 'kubernetes.default.svc';
  const folder = await mkdtemp(join(tmpdir(), 'isomer-watches-'));
  cleanUp.defer(() => rm(folder, { recursive: true }));
  await writeFile(join(folder, 'kubeconfig'), JSON.stringify(config));
  return cleanUp.adopt(await connect({ kubeconfig: join(folder, 'kubeconfig') }), (client) => client.close());
}

const notingEndings = (client) => ({
  snapshot: (...args) => client.snapshot(...args),
  async *watch(...args) {
    try {
      yield* client.watch(...args);
    } catch (error) {
      endings.push(error.code);
      throw error;
    }
  },
});

beforeAll(async () => {
  direct = await connect({ kubeconfig: kubeconfig(), namespace: namespace.name });
  await define('first');
  await eventually(() => direct.list(notes));
});
afterAll(async () => {
  await direct?.close();
  await kubectl('delete', 'crd', `notes.${group}`, '--wait=false', '--ignore-not-found');
});

beforeEach(async () => {
  cleanUp = new AsyncDisposableStack();
  clock = new ManualClock();
  [changes, endings] = [[], []];
  await direct.delete(notes, { name: 'added' });
  await Promise.all([write('kept', 'same'), write('changed', 'listed'), write('deleted', 'doomed')]);
  cache = new WatchCache(notingEndings(await connectThroughRelay()), notes, { log: silentLogger, clock });
  const stop = cleanUp.adopt(new AbortController(), (controller) => controller.abort());
  await cache.start(stop.signal);
  await write('changed', 'watched');
  await expectCached({ kept: 'same', changed: 'watched', deleted: 'doomed' });
  cache.onChange((key, current, previous) => changes.push([key.split('/')[1], previous?.text, current?.text]));
});
afterEach(() => cleanUp.disposeAsync());

async function changeEverything() {
  await write('changed', 'missed');
  await direct.delete(notes, { name: 'deleted' });
  await write('added', 'new');
}

async function expectEachChangeOnce() {
  await expectCached({ kept: 'same', changed: 'missed', added: 'new' });
  await write('changed', 'watched again');
  await expectCached({ kept: 'same', changed: 'watched again', added: 'new' });
  expect(changes.toSorted()).toEqual([
    ['added', undefined, 'new'],
    ['changed', 'missed', 'watched again'],
    ['changed', 'watched', 'missed'],
    ['deleted', 'doomed', undefined],
  ]);
}

test('after 410 Gone, the cache catches up and watches again', async () => {
  const { resourceVersion } = await direct.snapshot(notes);
  relay.cut();
  await changeEverything();
  await define('second');
  await eventually(() =>
    expect(direct.watch(notes, { resourceVersion }).next()).rejects.toMatchObject({ code: 'EXPIRED' }),
  );
  expect(changes).toEqual([]);

  relay.restore();
  await expectEachChangeOnce();
  expect(endings).toContain('EXPIRED');
});

test('a connection that goes silent is given up after a minute, and nothing is missed', async () => {
  relay.goSilent();
  await changeEverything();
  expect([changes, endings]).toEqual([[], []]);

  await clock.advance(60_000);
  await expectEachChangeOnce();
  expect(endings).toContain('UNREACHABLE');
});
