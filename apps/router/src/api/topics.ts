import { type EgressJob, egressQueue, platformKafkaRefusal } from '@isomer/protocol/async-calls';
import { Counter, type Registry } from '@isomer/service';
import { endingWith, startPublishing, type Tracer } from '@isomer/service/tracing';
import type { Store } from '@isomer/statestore';
import { isTopicName, type NewTopicEvent, Topics } from '@isomer/topics';
import { Hono } from 'hono';
import { z } from 'zod';
import type { Backlogs } from '../async/backlogs.ts';
import { LIMIT_HEADER } from '../proxy/replies.ts';
import type { Quotas } from '../quotas/quotas.ts';
import { STORAGE_FULL } from '../quotas/refusals.ts';
import { limitUpTo, parse } from './input.ts';

const topicQuery = z.object({
  namespace: z.string('is required'),
  topic: z.string('is required').refine(isTopicName, 'must be 1 to 249 letters, digits, ".", "_" and "-"'),
  mqtype: z.literal('statestore', 'must be statestore: read a broker with its own tools').optional(),
  limit: limitUpTo(100, 10),
});
const publishQuery = topicQuery.extend({
  mqtype: z
    .enum(['statestore', 'kafka'], 'must be statestore or kafka: publish to other brokers with their own tools')
    .optional(),
});
const typeHeader = z.object({ 'content-type': z.string().max(256, 'may have 256 characters').default('') });
const NO_KAFKA =
  'The platform has no Kafka of its own. Set MESSAGE_QUEUE_URL or, in the chart, kafka.enabled and kafka.brokers. ' +
  "To a trigger's own Kafka, publish with Kafka's tools.";

export interface TopicRoutesDeps {
  store: Store;
  quotas: Quotas;
  backlogs: Backlogs | undefined;
  hasKafka: boolean;
  registry: Registry;
  tracer?: Tracer | undefined;
}

export function topicRoutes({ store, quotas, backlogs, hasKafka, registry, tracer }: TopicRoutesDeps): Hono {
  const topics = new Topics(store);
  const published = new Counter({
    name: 'fission_eventing_published_total',
    help: 'Events offered to the publish API',
    labelNames: ['provider', 'outcome'],
    registers: [registry],
  });

  /** As an async destination does: mq-trigger takes it to the operator's Kafka. Resolves to why it was not queued. */
  async function queueForKafka(job: EgressJob): Promise<string | undefined> {
    const { namespace, topic } = job;
    const limit = backlogs?.limitReached(namespace);
    if (limit)
      return `Queued messages and dead letters have reached their limit of ${limit}. Try later, or purge dead letters.`;
    const body = Buffer.from(JSON.stringify(job));
    await store.queues.enqueue({ queue: egressQueue('kafka'), namespace, lane: topic, body });
    backlogs?.addMessage(namespace, body.length);
    return undefined;
  }

  async function append(namespace: string, topic: string, event: NewTopicEvent) {
    return (await topics.publish(namespace, topic, event)) === 'full'
      ? topics.explainFull(namespace, topic)
      : undefined;
  }

  return new Hono()
    .post('/v1/eventing/topic/publish', async (c) => {
      const { namespace, topic, mqtype = 'statestore' } = parse(publishQuery, c.req.query());
      const contentType = parse(typeHeader, c.req.header())['content-type'];
      if (mqtype === 'kafka' && !hasKafka) return c.text(`${NO_KAFKA}\n`, 400);
      const gate = quotas.gateOf(namespace);
      if (gate?.tenant.isStorageFull) {
        const { text, limit, retryAfterSeconds } = gate.counted(STORAGE_FULL);
        return c.text(`${text}\n`, 429, { 'Retry-After': `${retryAfterSeconds}`, [LIMIT_HEADER]: `${limit}` });
      }
      const forbidden =
        mqtype === 'kafka' && gate?.tenant.isTrusted === false && platformKafkaRefusal(namespace, topic);
      if (forbidden) return c.text(`${forbidden}\n`, 403);
      const payload = Buffer.from(await c.req.arrayBuffer());
      const parent = tracer?.extract((name) => c.req.header(name), 'platform');
      const span = tracer && startPublishing(tracer, parent, { namespace, brokerType: mqtype, topic });
      const trace = span?.context;
      const storing =
        mqtype === 'kafka'
          ? queueForKafka({
              namespace,
              topic,
              ...(contentType && { contentType }),
              payload: payload.toString('base64'),
              trace,
            })
          : append(namespace, topic, { contentType, payload, trace });
      const refusal = await endingWith(span, storing, (full) => full && 'TopicFull');
      published.inc({ provider: mqtype, outcome: refusal ? 'capped' : 'published' });
      return refusal ? c.text(`${refusal}\n`, 429, { 'Retry-After': '2' }) : c.json({ published: true });
    })
    .get('/v1/eventing/topic/peek', async (c) => {
      const { namespace, topic, limit } = parse(topicQuery, c.req.query());
      const { head, events } = await topics.peek(namespace, topic, limit);
      const shown = events.map(({ seq, type, payload, at }) => ({
        seq,
        type: type || undefined,
        payload: Buffer.from(payload).toString('base64'),
        at: new Date(at).toISOString(),
      }));
      return c.json({ head, events: shown });
    });
}
