import { Counter, type Registry } from '@isomer/service';
import { isTopicName, type Topics } from '@isomer/topics';
import { Hono } from 'hono';
import { z } from 'zod';
import { LIMIT_HEADER } from '../proxy/replies.ts';
import type { Quotas } from '../quotas/quotas.ts';
import { STORAGE_FULL } from '../quotas/refusals.ts';
import { limitUpTo, parse } from './input.ts';

const topicQuery = z.object({
  namespace: z.string('is required'),
  topic: z.string('is required').refine(isTopicName, 'must be 1 to 249 letters, digits, ".", "_" and "-"'),
  mqtype: z.literal('statestore', 'must be statestore: publish to a broker with its own tools').optional(),
  limit: limitUpTo(100, 10),
});
const typeHeader = z.object({ 'content-type': z.string().max(256, 'may have 256 characters').default('') });

export function topicRoutes(topics: Topics, quotas: Quotas, registry: Registry): Hono {
  const published = new Counter({
    name: 'fission_eventing_published_total',
    help: 'Events offered to the publish API',
    labelNames: ['provider', 'outcome'],
    registers: [registry],
  });
  return new Hono()
    .post('/v1/eventing/topic/publish', async (c) => {
      const { namespace, topic } = parse(topicQuery, c.req.query());
      const contentType = parse(typeHeader, c.req.header())['content-type'];
      const gate = quotas.gateOf(namespace);
      if (gate?.tenant.isStorageFull) {
        const { text, limit, retryAfterSeconds } = gate.counted(STORAGE_FULL);
        return c.text(`${text}\n`, 429, { 'Retry-After': `${retryAfterSeconds}`, [LIMIT_HEADER]: `${limit}` });
      }
      const payload = new Uint8Array(await c.req.arrayBuffer());
      const outcome = await topics.publish(namespace, topic, { contentType, payload });
      published.inc({ provider: 'statestore', outcome: outcome === 'full' ? 'capped' : outcome });
      if (outcome === 'published') return c.json({ published: true });
      return c.text(`${await topics.explainFull(namespace, topic)}\n`, 429, { 'Retry-After': '2' });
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
