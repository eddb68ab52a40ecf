import { parseBody, receiveBody } from '../http/body.ts';
import { replyFailure } from '../http/own-replies.ts';
import type { FunctionRequest } from '../http/request.ts';
import { type FunctionResponse, isTouched } from '../http/response.ts';
import { type ResultHeaders, sendResult } from '../http/result.ts';
import type { Services } from '../services/services.ts';
import type { InvocationStatus, Invoke, State } from '../services/types.ts';
import { Call, type Exchange } from './call.ts';
import type { Instance } from './instance.ts';
import { explainForeignArguments, explainIgnoredResult } from './mistakes.ts';
import { bindEvents, scopes } from './scope.ts';

export interface Result {
  status: number;
  body?: unknown;
  headers?: ResultHeaders;
}
export type Callback = (status: number, body?: unknown, headers?: ResultHeaders) => void;
export type Handler = (context: Context, callback: Callback) => unknown;

/** A function's argument. Its members are its own and need no `this`, so it can be spread and destructured. */
export class Context {
  readonly request: FunctionRequest;
  declare readonly response: FunctionResponse;
  readonly waitUntil: (work: PromiseLike<unknown>) => void;
  readonly state: State;
  readonly invoke: Invoke;
  readonly invocationStatus: InvocationStatus;
  readonly #response: FunctionResponse;
  #responseTaken = false;

  static readonly #responseMember = {
    enumerable: true,
    configurable: true,
    get(this: Context): FunctionResponse {
      // A proxy or an heir of the context has no private members, but reaches the same response.
      if (!(#response in this)) return (this as Context).request.res;
      this.#responseTaken = true;
      return this.#response;
    },
    set(this: Context, value: unknown): void {
      Object.defineProperty(this, 'response', { value, writable: true });
    },
  };

  static tookResponse(context: Context): boolean {
    return context.#responseTaken;
  }

  constructor(call: Call, request: FunctionRequest, response: FunctionResponse, services: Services) {
    this.request = request;
    this.#response = response;
    // Not an arrow function: V8 puts one that is assigned to a property in the old generation, where it would keep each
    // finished call alive until the next full collection. That tripled memory under load.
    this.waitUntil = call.waitUntil.bind(call);
    this.state = services.state;
    this.invoke = services.invoke.bind(undefined, request.headers) as Invoke;
    this.invocationStatus = services.invocationStatus;
    Object.defineProperty(this, 'response', Context.#responseMember);
  }
}

/** Runs an admitted request: takes a slot, reads the body, calls the function and sends what it gives. */
export function serveCall(instance: Instance, request: FunctionRequest, response: FunctionResponse): void {
  new HttpExchange(instance, request, response).start();
}

class HttpExchange implements Exchange {
  readonly openEnded: boolean;
  readonly #instance: Instance;
  readonly #request: FunctionRequest;
  readonly #response: FunctionResponse;
  readonly #call: Call;
  readonly #context: Context;
  #aborted = false;

  constructor(instance: Instance, request: FunctionRequest, response: FunctionResponse) {
    this.openEnded = instance.streaming;
    this.#instance = instance;
    this.#request = request;
    this.#response = response;
    this.#call = new Call(instance, request, this);
    this.#context = new Context(this.#call, request, response, instance.services);
  }

  start(): void {
    const request = this.#request;
    const response = this.#response;
    const call = this.#call;
    request.attach(response);
    response.call = call;
    response.on('close', () => this.#closed());
    bindEvents(request, call.scope);
    bindEvents(response, call.scope);
    bindEvents(request.socket, call.scope);
    if (!request.hasBody) this.#run();
    else {
      const { bodyLimit, parsesBodies } = this.#instance;
      const run = () => this.#run();
      receiveBody(
        request,
        response,
        bodyLimit,
        parsesBodies ? () => parseBody(request, response, bodyLimit, run) : run,
      );
    }
  }

  abort(): void {
    this.#abort('Internal server error');
  }

  #abort(message: string): void {
    this.#aborted = true;
    replyFailure(this.#response, message);
  }

  #closed(): void {
    // A timeout that this call set would otherwise end a later one on the same connection.
    if (this.#request.socket?.timeout) this.#request.socket.setTimeout(0);
    // A callback function that streams through `response` will never call back: it is done when its caller is.
    if (this.#call.stage === 'awaiting-callback' && this.#response.headersSent) this.#call.settled();
    this.#call.disconnected();
  }

  #run(): void {
    if (this.#call.connected) scopes.run(this.#call.scope, () => this.#invoke());
  }

  #invoke(): void {
    const { handler, takesCallback } = this.#instance;
    try {
      if (takesCallback) {
        this.#call.stage = 'awaiting-callback';
        const callback: Callback = (status, body, headers) =>
          scopes.run(this.#call.scope, () => this.#finish({ status, body, headers }));
        const returned = handler(this.#context, callback);
        if (!isThenable(returned)) this.#ignore(returned);
        else {
          returned.then(
            (result) => this.#ignore(result),
            (error) => this.#fail(error),
          );
        }
        return;
      }
      this.#call.stage = 'awaiting-promise';
      const returned = handler(this.#context);
      if (!isThenable(returned)) this.#finish(returned);
      else {
        returned.then(
          (result) => this.#finish(result),
          (error) => this.#fail(error),
        );
      }
    } catch (error) {
      this.#fail(error);
    }
  }

  #ignore(result: unknown): void {
    const unanswered = this.#call.stage === 'awaiting-callback' && !this.#response.headersSent;
    if (unanswered && result !== this.#response) explainIgnoredResult(result);
  }

  #finish(result: unknown): void {
    if (this.#call.stage === 'awaiting-promise') this.#call.stage = 'idle';
    try {
      if (!this.#aborted) this.#deliver(result);
      this.#call.settled();
    } catch (error) {
      this.#fail(error);
    }
  }

  #deliver(result: unknown): void {
    const response = this.#response;
    // `return response.send(…)` gives back the response, whose `status` is a method.
    if (result === response) return;
    if (hasStatus(result)) {
      if (response.writableEnded) console.error('A result was dropped, because the response had been sent already.');
      else sendResult(response, result)?.catch((error) => this.#fail(error));
    } else if (!this.#answersLater(result)) {
      const message = this.#instance.takesCallback ? NO_STATUS_IN_CALLBACK : NO_STATUS_IN_RESULT;
      console.error(message);
      this.#abort(message);
    }
  }

  #answersLater(result: unknown): boolean {
    if (this.#response.headersSent) return true;
    const isObject = typeof result === 'object' && result !== null;
    // Whatever was done to the response, nothing would ever send this body.
    if (isObject && 'body' in result && result.body !== undefined) return false;
    if (isTouched(this.#response)) return true;
    // How Fission's functions say that they will answer by themselves: they keep the response and give no values.
    const isEmpty = isObject && Object.values(result).every((value) => value === undefined);
    return isEmpty && Context.tookResponse(this.#context);
  }

  #fail(error: unknown): void {
    console.error('The function failed:', error);
    if (this.#instance.takesCallback) explainForeignArguments(error);
    this.abort();
    this.#call.settled();
  }
}

const NO_STATUS_IN_RESULT =
  'The function gave no status. Return { status: 200, body }, or answer through context.response before returning.';
const NO_STATUS_IN_CALLBACK =
  'The function called back with no status. Call callback(200, body): the first argument is the status, not an error.';

function hasStatus(result: unknown): result is Result {
  return typeof result === 'object' && result !== null && 'status' in result && Boolean(result.status);
}

function isThenable(value: unknown): value is PromiseLike<unknown> {
  return typeof value === 'object' && value !== null && 'then' in value && typeof value.then === 'function';
}
