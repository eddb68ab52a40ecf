import { hash } from 'node:crypto';
import type { IncomingMessage, ServerResponse } from 'node:http';
import { isDnsSubdomain } from '@isomer/api';
import { TRIGGER_HEADER } from '@isomer/protocol/usage';
import { CALLBACK_PREFIX, startRunPath } from '@isomer/protocol/workflow-api';
import { IDEMPOTENCY_KEY_HEADER, WORKFLOW_PREFIX } from '@isomer/protocol/workflow-triggers';
import { declaredLength } from '@isomer/service';
import type { TraceContext, Tracer } from '@isomer/service/tracing';
import { z } from 'zod';
import type { Origin } from '../metering/usage.ts';
import { BodyRoom } from '../proxy/body-room.ts';
import { type Refusal, replyRefusal, replyText, routerHeaders, send } from '../proxy/replies.ts';
import type { ReadBody } from '../proxy/request-body.ts';
import type { Quotas } from '../quotas/quotas.ts';
import { traceAnswer } from '../tracing/requests.ts';
import { BODY_LIMITS, DISABLED, NO_SUCH_WORKFLOW, START_REFUSALS, UNAVAILABLE, unfit } from './refusals.ts';
import { ServiceClient, type ServiceClientDeps, type ServiceReply } from './service-client.ts';

/** One segment that needs no escape and is not `..`, so that an outsider reaches nothing else of the service. */
const CALLBACK = /^[\w~-][\w.~-]{0,1023}(\/fail)?$/;
/** No namespace has this name. */
const CALLBACK_LANE = '/callbacks';
const NO_SUCH_CALLBACK = { status: 404, reason: 'unknown_callback', text: "This is no callback's whole address." };
const NO_BODY = Buffer.alloc(0);

const serviceError = z.object({ code: z.string(), message: z.string(), hint: z.string().optional() });

export interface WorkflowName {
  namespace: string;
  name: string;
}

export interface Start extends WorkflowName {
  origin: Origin;
  isOutsider?: boolean;
  /** For the answer: names and values in turn. */
  headers?: string[] | undefined;
  read?: ReadBody | undefined;
}

export interface WorkflowCallsDeps extends Omit<ServiceClientDeps, 'url'> {
  url: string | undefined;
  quotas: Pick<Quotas, 'gateOf'>;
  tracer?: Tracer | undefined;
}

type Outcome = ServiceReply | Refusal;

/** What a request for a `workflowPath` names. */
export function workflowAt({ method, url }: IncomingMessage): WorkflowName | undefined {
  if (method !== 'POST' || !url?.startsWith(WORKFLOW_PREFIX)) return undefined;
  const [namespace = '', name = '', ...rest] = url.slice(WORKFLOW_PREFIX.length).split('/');
  return isDnsSubdomain(namespace) && rest.length === 0 ? { namespace, name } : undefined;
}

/** The router decides the origin, so whatever key a caller picks, it meets only those of the same trigger. */
function headersFor({ headers }: IncomingMessage, { namespace, name, origin }: Start): Record<string, string> {
  const trigger = `${origin.trigger}/${origin.triggerName}`;
  const given = headers[IDEMPOTENCY_KEY_HEADER];
  const key = given && hash('sha256', JSON.stringify([namespace, name, trigger, given]));
  return { [TRIGGER_HEADER]: trigger, ...(key && { [IDEMPOTENCY_KEY_HEADER]: key }) };
}

function errorIn(body: string) {
  try {
    return serviceError.parse(JSON.parse(body));
  } catch {
    return undefined;
  }
}

function refusalIn({ status, body }: ServiceReply, isOutsider: boolean | undefined): Refusal {
  const [known, error] = [START_REFUSALS.get(status), errorIn(body)];
  // Without a code it is some other server's answer, for which no message may be given up.
  if (!known || !error) return UNAVAILABLE;
  const isOfTheInput = status === 400 || status === 413;
  return isOutsider && !isOfTheInput ? known : { ...known, text: [error.message, error.hint].join(' ').trim() };
}

function reply(response: ServerResponse, outcome: Outcome, headers: string[] = []): void {
  if ('reason' in outcome) return replyRefusal(response, outcome, true, headers);
  const type = outcome.body ? ['Content-Type', 'application/json'] : [];
  send(response, outcome.status, routerHeaders(response.req, [...type, ...headers]), outcome.body);
}

/** What every listener passes on to the workflow service: the starts of runs, and the answers to callbacks. */
export class WorkflowCalls {
  readonly #service: ServiceClient | undefined;
  readonly #quotas: WorkflowCallsDeps['quotas'];
  readonly #bodies: BodyRoom;
  readonly #tracer: Tracer | undefined;

  constructor({ url, ...deps }: WorkflowCallsDeps) {
    this.#service = url ? new ServiceClient({ ...deps, url }) : undefined;
    this.#quotas = deps.quotas;
    this.#tracer = deps.tracer;
    this.#bodies = new BodyRoom(deps.clock, BODY_LIMITS);
  }

  async start(response: ServerResponse, start: Start): Promise<void> {
    const { namespace, name, origin, isOutsider } = start;
    const span =
      this.#tracer &&
      traceAnswer(this.#tracer, response, {
        label: `workflow ${name}`,
        origin,
        isOutsider,
        attributes: { 'isomer.namespace': namespace },
      });
    reply(response, await this.#start(response.req, start, span?.context), start.headers);
  }

  /** `path` is as it was sent. */
  async passCallback(response: ServerResponse, path: string): Promise<void> {
    const service = this.#service;
    // A mail scanner that opens the address must not approve anything.
    if (response.req.method !== 'POST') return replyText(response, 405, '405 method not allowed', ['Allow', 'POST']);
    if (!service) return reply(response, DISABLED);
    if (!CALLBACK.test(path.slice(CALLBACK_PREFIX.length))) return reply(response, NO_SUCH_CALLBACK);
    const headers = { 'content-type': 'application/json' };
    const post = (body: Buffer) => service.post({ lane: CALLBACK_LANE, path, body, headers, isSigned: false });
    reply(response, await this.#withBody(response.req, CALLBACK_LANE, undefined, post));
  }

  async #start(request: IncomingMessage, start: Start, trace: TraceContext | undefined): Promise<Outcome> {
    const { namespace, name, read, isOutsider } = start;
    const service = this.#service;
    if (!service) return DISABLED;
    if (!isDnsSubdomain(name)) return NO_SUCH_WORKFLOW;
    // As for an asynchronous call: the steps count as calls when they are made.
    const gate = this.#quotas.gateOf(namespace);
    const overQuota = await gate?.intakeRefusal();
    if (gate && overQuota) return gate.counted(overQuota);
    // The caller may have left during a wait for Redis, and its body would then never end.
    if (request.socket.destroyed) return UNAVAILABLE;

    const [path, headers] = [startRunPath(namespace, name), { ...headersFor(request, start), ...trace }];
    const post = (body: Buffer) => service.post({ lane: namespace, path, body, headers, isSigned: true });
    const outcome = await this.#withBody(request, namespace, read, post);
    return 'reason' in outcome || outcome.status === 202 ? outcome : refusalIn(outcome, isOutsider);
  }

  #withBody(
    request: IncomingMessage,
    lane: string,
    read: ReadBody | undefined,
    use: (body: Buffer) => Promise<Outcome>,
  ): Promise<Outcome> | Refusal {
    const { 'content-encoding': content = 'identity', 'transfer-encoding': transfer = 'chunked' } = request.headers;
    if (content.toLowerCase() !== 'identity' || transfer.toLowerCase() !== 'chunked') {
      return unfit(415, 'A workflow cannot read a compressed body. Send it as it is.');
    }
    const length = read ? (read.body?.length ?? 0) : declaredLength(request);
    if (length === 0) return use(NO_BODY);
    if ((length ?? 0) > BODY_LIMITS.maxBytes) return BODY_LIMITS.tooLarge;
    if (Buffer.isBuffer(read?.body)) return use(read.body);
    return this.#bodies.with(read?.body?.open() ?? request, lane, use);
  }
}
