import type { Authorize } from '@isomer/controller';
import type { BuildOutput } from '@isomer/protocol/builder-api';
import { USER_TOKEN_HEADER } from '@isomer/protocol/discovery';
import { describeError, type HttpMetrics, MultiMap } from '@isomer/service';
import { Hono } from 'hono';
import type { Build } from './build.ts';
import { TAIL_LENGTH } from './build-log.ts';

export interface BuilderApiDeps {
  authorize: Authorize;
  buildOf(packageKey: string): Pick<Build, 'id' | 'log' | 'state'> | undefined;
  metrics: HttpMetrics;
}

/** Only running builds have readers, so the total is bounded too. */
export const MAX_READERS_PER_NAMESPACE = 32;
/** A reader that is this far behind misses output, and is told how much. */
const MAX_UNREAD_BYTES = 1024 * 1024;
const HEARTBEAT_MS = 15_000;

const encoder = new TextEncoder();

function streamLog({ id, log }: Pick<Build, 'id' | 'log'>, onClose: () => void): ReadableStream<Uint8Array> {
  let cleanUp = onClose;

  function start(controller: ReadableStreamDefaultController<Uint8Array>): void {
    const sendLine = (line: string) => controller.enqueue(encoder.encode(`${line}\n`));
    const send = (text: string) => sendLine(JSON.stringify({ build: id, text } satisfies BuildOutput));
    let missed = 0;
    const unfollow = log.follow((text) => {
      if (text !== undefined && (controller.desiredSize ?? 0) <= 0) {
        missed += text.length;
        return;
      }
      // The end says how the build went, so that is sent however far behind the reader is.
      const ending = text === undefined && missed > 0 ? log.text().slice(-Math.min(missed, TAIL_LENGTH)) : '';
      if (missed > ending.length) send(`\n[${missed - ending.length} characters came too fast to be sent]\n`);
      if (ending) send(ending);
      missed = 0;
      if (text !== undefined) return send(text);
      cleanUp();
      controller.close();
    });
    const heartbeat = setInterval(() => sendLine(''), HEARTBEAT_MS);
    cleanUp = () => {
      unfollow();
      clearInterval(heartbeat);
      onClose();
    };
    send(log.text());
  }

  const strategy = new ByteLengthQueuingStrategy({ highWaterMark: MAX_UNREAD_BYTES });
  return new ReadableStream<Uint8Array>({ start, cancel: () => cleanUp() }, strategy);
}

/** What users may ask of the builder, with their own Kubernetes credentials. */
export function createBuilderApi(deps: BuilderApiDeps): Hono {
  const readersIn = new MultiMap<object>();
  return new Hono()
    .use(deps.metrics.middleware())
    .get('/healthz', (c) => c.body(null, 200))
    .get('/readyz', (c) => c.body(null, 200))
    .get('/v1/namespaces/:namespace/packages/:name/log', async (c) => {
      const { namespace, name } = c.req.param();
      const token = c.req.header(USER_TOKEN_HEADER);
      const verdict = token && (await deps.authorize(token, { namespace, verb: 'get', resource: 'packages' }));
      if (verdict === 'forbidden')
        return c.json(
          { code: 'FORBIDDEN', message: `You may not read the packages of namespace "${namespace}".` },
          403,
        );
      if (verdict !== 'allowed')
        return c.json({ code: 'UNAUTHORIZED', message: `Send a valid Kubernetes token in ${USER_TOKEN_HEADER}.` }, 401);
      const build = deps.buildOf(`${namespace}/${name}`);
      if (build?.state !== 'running' || build.log.isEnded) {
        const message = `No build of package "${name}" is running here. The last one's log is in its status.`;
        return c.json({ code: 'NO_BUILD', message }, 404);
      }
      if (readersIn.get(namespace).size >= MAX_READERS_PER_NAMESPACE) {
        const message = `${MAX_READERS_PER_NAMESPACE} clients are following this namespace's builds. End one.`;
        return c.json({ code: 'TOO_MANY_READERS', message }, 429);
      }
      // Hono answers HEAD from this handler and drops the body unread, which would leave a follower behind.
      if (c.req.method === 'HEAD') return c.body(null, 200);
      readersIn.add(namespace, c);
      const body = streamLog(build, () => readersIn.delete(namespace, c));
      return c.body(body, 200, { 'Content-Type': 'application/x-ndjson' });
    })
    .onError((error, c) => c.json({ code: 'UNAVAILABLE', message: describeError(error) }, 503));
}
