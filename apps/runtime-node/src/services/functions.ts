import type { IncomingHttpHeaders } from 'node:http';
import type { InvocationStatus } from '@isomer/protocol/async-calls';
import { COMPONENT_HEADER, FUNCTION_TOKEN_HEADER, RESULT_PATH } from '@isomer/protocol/function-calls';
import type { Grants } from '@isomer/protocol/runtime';
import { Answer } from './answer.ts';
import { callRequest } from './call-request.ts';
import { Connections, jsonIn, type NoReply, type Outgoing, type Reply } from './connections.ts';
import { invalid, ServiceError, type ServiceErrorCode, sentences } from './errors.ts';
import type { Invocation, InvokeOptions } from './types.ts';

/** For what the router answers by itself: queueing a call, and reading its status. */
const ROUTER_TIMEOUT_MS = 30_000;

const NOT_ENABLED =
  "This platform does not let functions call each other. Its operator can set the executor's INVOKE_URL.";

const REFUSALS: Record<number, [code: ServiceErrorCode, fix?: string]> = {
  400: ['INVALID_ARGUMENT'],
  401: ['NOT_AUTHORIZED'],
  403: ['NOT_AUTHORIZED'],
  404: ['FUNCTION_NOT_FOUND', "Only this namespace's functions can be called; isomer fn list shows them"],
  413: ['INVOKE_TOO_LARGE', 'Send less, or send the key of something stored'],
  429: ['TOO_MANY_REQUESTS', 'Try again shortly, or raise its concurrency or requestsPerPod'],
  501: ['INVOKE_NOT_ENABLED'],
  503: ['INVOKE_UNAVAILABLE', 'Try again shortly'],
  504: ['INVOKE_TIMEOUT', 'Raise its timeout, or call it with async: true'],
  508: ['CALL_TOO_DEEP'],
};

const TROUBLES: Record<NoReply['trouble'], [code: ServiceErrorCode, fix: string]> = {
  unreachable: ['INVOKE_UNAVAILABLE', 'Try again shortly'],
  timeout: ['INVOKE_TIMEOUT', "A call may take as long as its caller's timeout: raise that, or use async: true"],
  'too-large': ['INVOKE_TOO_LARGE', 'Have it store the result and answer with its key'],
};

function refusalIn(reply: Reply, subject: string): ServiceError {
  const { reason = `status ${reply.status}`, message } = jsonIn<{ reason: string; message: string }>(reply);
  const [code, fix] = REFUSALS[reply.status] ?? ['INVOKE_FAILED', 'Its status and its logs say more'];
  return new ServiceError(code, sentences(`${subject} failed (${reason})`, message, fix));
}

function invocationOf({ response: recorded, ...rest }: InvocationStatus): Invocation {
  if (!recorded) return rest;
  const { statusCode: status, contentType, contentEncoding, body = '', truncated = false, error = '' } = recorded;
  if (status < 200) return { ...rest, error };
  const headers = { 'content-type': contentType, 'content-encoding': contentEncoding };
  return { ...rest, truncated, response: new Answer({ status, headers, body: Buffer.from(body, 'base64') }) };
}

/** Calls the other functions of one function's namespace, through the router. */
export class FunctionsClient {
  readonly #router: { connections: Connections; token: string } | undefined;
  readonly #timeoutMs: number;

  constructor(grant: Grants['invoke'], timeoutMs: number) {
    // No call waits for a connection: those that hold them may be waiting for that very call.
    this.#router = grant && { connections: new Connections(grant.url, Number.POSITIVE_INFINITY), token: grant.token };
    this.#timeoutMs = timeoutMs;
  }

  async invoke(
    parent: IncomingHttpHeaders,
    name: string,
    options: InvokeOptions = {},
  ): Promise<Answer | { invocationId: string }> {
    const request = await callRequest(parent, name, options);
    const subject = `The call to "${name}"`;
    const reply = await this.#send(
      { ...request, timeoutMs: options.async ? ROUTER_TIMEOUT_MS : this.#timeoutMs },
      subject,
    );
    // Whatever the function itself answers is an answer, as with `fetch`.
    if (!options.async && !reply.headers[COMPONENT_HEADER]) return new Answer(reply);
    const { invocationId } = jsonIn<{ invocationId: string }>(reply);
    if (reply.status === 202 && invocationId) return { invocationId };
    throw refusalIn(reply, subject);
  }

  async status(id: string): Promise<Invocation | undefined> {
    if (typeof id !== 'string' || id === '') throw invalid('invocationStatus takes the invocationId of an async call.');
    const subject = `Reading the status of ${JSON.stringify(id)}`;
    const path = `${RESULT_PATH}?${new URLSearchParams({ id })}`;
    const reply = await this.#send(
      { method: 'GET', path, headers: {}, timeoutMs: ROUTER_TIMEOUT_MS, repeatable: true },
      subject,
    );
    if (reply.status === 404) return undefined;
    if (reply.status !== 200) throw refusalIn(reply, subject);
    return invocationOf(jsonIn(reply) as InvocationStatus);
  }

  async #send(request: Outgoing, subject: string): Promise<Reply> {
    if (!this.#router) throw new ServiceError('INVOKE_NOT_ENABLED', NOT_ENABLED);
    const { connections, token } = this.#router;
    const reply = await connections.send({
      ...request,
      headers: { ...request.headers, [FUNCTION_TOKEN_HEADER]: token },
    });
    if (!('trouble' in reply)) return reply;
    const [code, fix] = TROUBLES[reply.trouble];
    const doubt = reply.sent && !request.repeatable ? 'It may have run all the same' : undefined;
    throw new ServiceError(code, sentences(`${subject} failed (${reply.detail})`, doubt, fix));
  }
}
