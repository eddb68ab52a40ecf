import { FUNCTION_UID_HEADER, type Refusal } from '@isomer/protocol/runtime';
import type { FunctionRequest } from '../http/request.ts';
import type { FunctionResponse } from '../http/response.ts';
import { type Services, servicesFor } from '../services/services.ts';
import type { Specialization } from '../specialize.ts';
import type { Call } from './call.ts';
import { Followers } from './followers.ts';

/** Fission's default, for a specialization that does not give the function's own. */
const DEFAULT_TIMEOUT_SECONDS = 60;

/** Whatever the package exports. Which arguments it gets depends on its arity and on the kind of call. */
export type LoadedHandler = (...args: unknown[]) => unknown;

/** A loaded function, its limits, and the calls that are not over yet. */
export class Instance {
  readonly handler: LoadedHandler;
  readonly takesCallback: boolean;
  readonly bodyLimit: number;
  readonly parsesBodies: boolean;
  readonly timeoutMs: number;
  readonly streaming: boolean;
  readonly services: Services;
  /** The function has begun or gone on with work after the head of an answer. Undefined until a call has shown it. */
  lingersUnannounced: boolean | undefined;
  readonly #uid: string | undefined;
  readonly #onceOnly: boolean;
  /** Oldest first. */
  readonly #calls = new Set<Call>();
  readonly #onIdle: (() => void)[] = [];
  /** Only while a router follows calls, so that no other call pays for it. */
  #followers: Followers | undefined;
  #freeSlots: number;
  #called = false;

  constructor(
    handler: LoadedHandler,
    { uid, isomer }: Specialization,
    bodyLimit: number,
    { parsesBodies = true } = {},
  ) {
    this.handler = handler;
    this.takesCallback = handler.length >= 2;
    this.bodyLimit = bodyLimit;
    this.parsesBodies = parsesBodies;
    this.timeoutMs = (isomer?.timeoutSeconds ?? DEFAULT_TIMEOUT_SECONDS) * 1000;
    this.streaming = isomer?.streaming ?? false;
    this.services = servicesFor(isomer?.grants, this.timeoutMs);
    this.#uid = uid;
    this.#onceOnly = isomer?.onceOnly ?? false;
    this.#freeSlots = isomer?.slots ?? Number.POSITIVE_INFINITY;
  }

  refusalOf(request: FunctionRequest): Refusal | undefined {
    const uid = request.headers[FUNCTION_UID_HEADER];
    if ((uid && this.#uid && uid !== this.#uid) || (this.#onceOnly && this.#called)) return 'gone';
    if (this.#freeSlots === 0) this.#reclaimOverdueSlots();
    return this.#freeSlots === 0 ? 'busy' : undefined;
  }

  takeSlot(): void {
    this.#called = true;
    this.#freeSlots--;
  }

  returnSlot(): void {
    this.#freeSlots++;
  }

  track(call: Call): void {
    this.#calls.add(call);
    this.#followers?.track(call);
  }

  /** Serves a router that asks to hear when calls are over. */
  follow(request: FunctionRequest, response: FunctionResponse): void {
    this.#followers ??= new Followers(this.#calls, () => {
      this.#followers = undefined;
    });
    this.#followers.serve(request, response);
  }

  forget(call: Call): void {
    this.#calls.delete(call);
    this.#followers?.forget(call);
    if (this.#onIdle.length > 0 && this.#calls.size === 0) for (const resolve of this.#onIdle.splice(0)) resolve();
  }

  async drain(): Promise<void> {
    if (this.#calls.size === 0) return;
    for (const call of this.#calls) call.stopAtDeadline();
    await new Promise<void>((resolve) => this.#onIdle.push(resolve));
  }

  /** Looking only when the slots have run out spares every call a timer. */
  #reclaimOverdueSlots(): void {
    const now = performance.now();
    for (const call of this.#calls) {
      if (call.deadline > now) return;
      if (!call.openEnded) call.releaseSlot();
    }
  }
}
