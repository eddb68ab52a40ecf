import { stripVTControlCharacters } from 'node:util';
import { readLogs } from '@isomer/platform-client/services';
import { Hono } from 'hono';
import { z } from 'zod';
import type { LogEntry, LogEvent, LogPage } from '../contract/index.ts';
import { foreseen } from '../http/failures.ts';
import { nameIn, queryOf } from '../http/input.ts';
import type { UserEnv } from '../user.ts';

/** Then the page asks again, and its session and its user's rights are checked anew. */
const STREAM_MS = 5 * 60_000;
const HEARTBEAT_MS = 15_000;

const logQuery = z.object({
  tail: z.coerce.number().int().min(0).max(2000).default(200),
  callId: z.string().max(128).optional(),
});

export const withoutColours = <Line extends { text: string }>(line: Line): Line => ({
  ...line,
  text: stripVTControlCharacters(line.text),
});

async function* eventsOf(lines: AsyncIterable<LogEntry>, ended: AbortSignal): AsyncGenerator<LogEvent> {
  try {
    for await (const line of lines) yield { line: withoutColours(line) };
  } catch (error) {
    if (!ended.aborted) yield { failure: foreseen(error) };
  }
}

export const logRoutes = new Hono<UserEnv>()
  .get('/functions/:name/logs', async (c) => {
    const lines = readLogs(c.var.platform, nameIn(c, 'name'), queryOf(c, logQuery), c.req.raw.signal);
    return c.json({ lines: await Array.fromAsync(lines, withoutColours) } satisfies LogPage);
  })
  .get('/functions/:name/logs/follow', (c) => {
    const { platform, clock, stopping } = c.var;
    const [name, query] = [nameIn(c, 'name'), queryOf(c, logQuery)];
    // Hono answers HEAD from this handler and drops the body unread, which would leave a follower behind.
    if (c.req.method === 'HEAD') return c.body(null);
    const held = new DisposableStack();
    held.use(c.var.take('logStreams'));
    const ended = held.adopt(new AbortController(), (controller) => controller.abort()).signal;
    const end = () => held.dispose();
    held.defer(clock.after(STREAM_MS, end));
    for (const signal of [stopping, c.req.raw.signal]) signal.addEventListener('abort', end, { signal: ended });

    // A line is fetched only when the last has been taken, so a slow reader holds up the executor, which skips lines.
    const events = eventsOf(readLogs(platform, name, { ...query, follow: true }, ended), ended);
    const encoder = new TextEncoder();
    const body = new ReadableStream<Uint8Array>({
      start(stream) {
        const beat = () => stream.desiredSize && stream.desiredSize > 0 && stream.enqueue(encoder.encode('\n'));
        held.adopt(setInterval(beat, HEARTBEAT_MS), clearInterval);
        beat();
      },
      async pull(stream) {
        const { value } = await events.next().catch((error: unknown) => {
          end();
          throw error;
        });
        if (value) return stream.enqueue(encoder.encode(`${JSON.stringify(value)}\n`));
        end();
        stream.close();
      },
      cancel: end,
    });
    return c.body(body, 200, { 'content-type': 'application/x-ndjson', 'x-accel-buffering': 'no' });
  });
