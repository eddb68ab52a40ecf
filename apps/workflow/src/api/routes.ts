import { isDnsLabel, isDnsSubdomain, objectKey, workflowRuns } from '@isomer/api';
import { keysFromMasters } from '@isomer/hmac-auth';
import { hmacAuth } from '@isomer/hmac-auth/hono';
import { USER_TOKEN_HEADER } from '@isomer/protocol/discovery';
import { TRIGGER_HEADER } from '@isomer/protocol/usage';
import { type Answer, CALLBACK_PREFIX, STEP_HEADERS } from '@isomer/protocol/workflow-api';
import { HttpMetrics, PlatformError } from '@isomer/service';
import { traceContextOf } from '@isomer/service/tracing';
import { type Context, Hono, type MiddlewareHandler } from 'hono';
import { bodyLimit } from 'hono/body-limit';
import { z } from 'zod';
import { idOf, type RunId } from '../identity.ts';
import { answer, callBack, resume } from './actions.ts';
import { answerIn, documentIn, failureIn, parse, resultIn } from './bodies.ts';
import type { ApiContext } from './context.ts';
import { failureOf } from './failures.ts';
import { historyOf } from './history.ts';
import { startRun } from './start-run.ts';

const MAX_BODY_BYTES = 1024 * 1024;

const runQuery = z.object({
  uid: z.string("is required: give the run's metadata.uid"),
  io: z.stringbool().default(false),
  after: z.coerce.number().int().min(0).default(0),
});

export function createApi(context: ApiContext): Hono {
  const { masters, clock, log, registry, cache, client, tenancy, authorize, events } = context;
  const verify = masters && hmacAuth({ keys: keysFromMasters(masters, 'workflow'), now: () => clock.now() });
  const unauthenticated = (message: string) => new PlatformError('UNAUTHENTICATED', message);
  const signed: MiddlewareHandler = async (c, next) => {
    if (!verify) return next();
    const refusal = await verify(c, next);
    if (refusal?.status !== 401) return refusal;
    throw unauthenticated(`Sign the request, or send a Kubernetes token in ${USER_TOKEN_HEADER} where one is taken.`);
  };
  const signedOrMay =
    (verb: string): MiddlewareHandler =>
    async (c, next) => {
      const token = c.req.header(USER_TOKEN_HEADER);
      if (!token) return signed(c, next);
      const namespace = c.req.param('namespace') ?? '';
      const verdict = await authorize(token, { namespace, verb, resource: workflowRuns.plural });
      if (verdict === 'allowed') return next();
      if (verdict === 'unauthenticated') throw unauthenticated(`The token in ${USER_TOKEN_HEADER} is not valid.`);
      throw new PlatformError('NOT_ALLOWED', `You may not ${verb} the WorkflowRuns of namespace "${namespace}".`);
    };
  const limited = bodyLimit({
    maxSize: MAX_BODY_BYTES,
    onError(c) {
      // The rest of the body is not read, so the connection can carry no further request.
      c.header('Connection', 'close');
      const hint = 'Pass a reference to the data instead.';
      throw new PlatformError('INPUT_TOO_LARGE', `The body is over ${MAX_BODY_BYTES} bytes.`, { hint });
    },
  });

  async function runIn(c: Context): Promise<RunId> {
    const { namespace = '', name = '' } = c.req.param();
    const { uid } = parse(runQuery, c.req.query());
    const cached = cache.get(objectKey({ namespace, name }));
    const mayExist = isDnsLabel(namespace) && isDnsSubdomain(name) && tenancy.serves(namespace);
    const run =
      cached?.metadata.uid === uid || !mayExist ? cached : await client.get(workflowRuns, { namespace, name });
    if (run?.metadata.uid === uid) return idOf(run);
    throw new PlatformError('RUN_NOT_FOUND', `Namespace "${namespace}" has no run "${name}" with that uid.`);
  }

  const calledBack = (read: (c: Context) => Promise<Answer>) => async (c: Context) => {
    await callBack(context, c.req.param('token') ?? '', await read(c));
    return c.body(null, 204);
  };

  return new Hono()
    .use(new HttpMetrics(registry, 'workflow').middleware(), limited)
    .get('/healthz', (c) => c.body(null, 200))
    .get('/readyz', (c) => c.body(null, 200))
    .get('/history/:namespace/:name', signedOrMay('get'), async (c) => {
      const { after, io } = parse(runQuery, c.req.query());
      return c.body(await historyOf(events, await runIn(c), after, io), 200, { 'Content-Type': 'application/json' });
    })
    .post('/v1/runs/:namespace/:name/resume', signedOrMay('update'), async (c) => {
      await resume(context, await runIn(c));
      return c.body(null, 204);
    })
    .post('/v1/runs/:namespace/:name/answer', signedOrMay('update'), async (c) => {
      const given = await answerIn(c);
      await answer(context, await runIn(c), given);
      return c.body(null, 204);
    })
    .post('/v1/workflows/:namespace/:workflow/runs', signed, async (c) => {
      const [trigger, idempotencyKey] = [TRIGGER_HEADER, STEP_HEADERS.idempotencyKey].map((name) => c.req.header(name));
      const trace = traceContextOf(c.req.header('traceparent'), c.req.header('tracestate'));
      const request = { ...c.req.param(), input: await documentIn(c), trigger, idempotencyKey, trace };
      return c.json(await startRun(context, request), 202);
    })
    .post(
      `${CALLBACK_PREFIX}:token`,
      calledBack(async (c) => ({ output: await resultIn(c) })),
    )
    .post(`${CALLBACK_PREFIX}:token/fail`, calledBack(failureIn))
    .notFound((c) => c.json({ code: 'NO_SUCH_PATH', message: 'The workflow service has no such path.' }, 404))
    .onError((error, c) => {
      const { status, body } = failureOf(error, log);
      return c.json(body, status);
    });
}
