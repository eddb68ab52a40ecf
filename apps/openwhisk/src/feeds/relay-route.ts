import { timingSafeEqual } from 'node:crypto';
import type { Parameters } from '@isomer/protocol/openwhisk';
import type { TraceContext } from '@isomer/service/tracing';
import { hashKey, type Identity } from '../credentials/credential.ts';
import { deleteEntity } from '../entities/writer.ts';
import { unauthenticated } from '../http/errors.ts';
import { Gate, inFlightLimits } from '../http/gate.ts';
import { type Api, readObject } from '../http/request.ts';
import type { Services } from '../services.ts';
import { FEED_PATH, FEED_TOKEN_HEADER } from './mapping.ts';
import { feedNames, readFeed, removeFeed } from './store.ts';

/** Resolves once the rules' invocations are durable. */
export type Fire = (identity: Identity, trigger: string, payload: Parameters, trace?: TraceContext) => Promise<unknown>;

type Feed = NonNullable<Awaited<ReturnType<typeof readFeed>>>;

/** The timer's clock may be ahead of this one. */
const SKEW_MS = 5000;

/** Where a feed's relay hands over each tick or message. */
export function addRelayRoute(api: Api, services: Services, fire: Fire): void {
  const { keyring, catalog, clock, settings, tracer } = services;
  const gate = new Gate(inFlightLimits(settings), 'ticks and messages');
  api.post(`${FEED_PATH}/:namespace/:name{owf-[a-z0-9-]{1,59}}`, async (c) => {
    const { namespace, name } = c.req.param() as { namespace: string; name: string };
    const owner = keyring.ownerOfNamespace(namespace);
    // Anyone can send this, so a made-up name must not cost a read of its own.
    const names = owner && (await catalog.reused(`${namespace}/feeds`, () => feedNames(services, namespace)));
    const feed = names?.has(name)
      ? await catalog.reused(`${namespace}/feed/${name}`, () => readFeed(services, namespace, name))
      : undefined;
    const [given, expected] = [c.req.header(FEED_TOKEN_HEADER) ?? '', feed?.token ?? ''];
    if (!owner || !feed || !timingSafeEqual(Buffer.from(hashKey(given)), Buffer.from(hashKey(expected))))
      throw unauthenticated();
    const trace = tracer?.extract((header) => c.req.header(header), 'platform');
    await gate.pass(namespace, async () => deliver(owner, feed, await readObject(c), trace));
    return c.body(null, 204);
  });

  async function deliver(
    owner: Identity,
    { trigger, window }: Feed,
    payload: Parameters,
    trace?: TraceContext,
  ): Promise<void> {
    const { namespace } = owner;
    const { from = 0, until = Number.POSITIVE_INFINITY, thenDelete } = window;
    if (clock.now() < from - (thenDelete ? SKEW_MS : 0)) return;
    const isOver = clock.now() > until;
    if (!isOver) await fire(owner, trigger, payload, trace);
    if (isOver || thenDelete) await removeFeed(services, namespace, trigger);
    const rules = thenDelete === 'rules' ? await catalog.rulesOf(namespace, trigger) : [];
    const spent = thenDelete && thenDelete !== 'nothing' ? [...rules.map((rule) => rule.name), trigger] : [];
    for (const each of spent) await deleteEntity(services, namespace, await catalog.read(namespace, each));
  }
}
