import { timingSafeEqual } from 'node:crypto';
import type { Parameters } from '@isomer/protocol/openwhisk';
import { hashKey, type Identity } from '../credentials/credential.ts';
import { deleteEntity } from '../entities/writer.ts';
import { unauthenticated } from '../http/errors.ts';
import { type Api, readObject } from '../http/request.ts';
import type { Services } from '../services.ts';
import { FEED_PATH, FEED_TOKEN_HEADER } from './mapping.ts';
import { readFeed, removeFeed } from './store.ts';

/** Resolves once the rules' invocations are durable. */
export type Fire = (identity: Identity, trigger: string, payload: Parameters) => Promise<unknown>;

/** The timer's clock may be ahead of this one. */
const SKEW_MS = 5000;

/** Where a feed's relay hands over each tick or message. */
export function addRelayRoute(api: Api, services: Services, fire: Fire): void {
  const { keyring, catalog, clock } = services;
  api.post(`${FEED_PATH}/:namespace/:name{owf-[a-z0-9-]{1,59}}`, async (c) => {
    const { namespace, name } = c.req.param() as { namespace: string; name: string };
    const owner = keyring.ownerOfNamespace(namespace);
    const feed =
      owner && (await catalog.reused(`${namespace}/feed/${name}`, () => readFeed(services, namespace, name)));
    const [given, expected] = [c.req.header(FEED_TOKEN_HEADER) ?? '', feed?.token ?? ''];
    if (!owner || !feed || !timingSafeEqual(Buffer.from(hashKey(given)), Buffer.from(hashKey(expected))))
      throw unauthenticated();
    const { trigger, window } = feed;
    const { from = 0, until = Number.POSITIVE_INFINITY, thenDelete } = window;
    const payload = await readObject(c);
    if (clock.now() < from - (thenDelete ? SKEW_MS : 0)) return c.body(null, 204);
    const isOver = clock.now() > until;
    if (!isOver) await fire(owner, trigger, payload);
    if (isOver || thenDelete) await removeFeed(services, namespace, trigger);
    const rules = thenDelete === 'rules' ? await catalog.rulesOf(namespace, trigger) : [];
    const spent = thenDelete && thenDelete !== 'nothing' ? [...rules.map((rule) => rule.name), trigger] : [];
    for (const each of spent) await deleteEntity(services, namespace, await catalog.read(namespace, each));
    return c.body(null, 204);
  });
}
