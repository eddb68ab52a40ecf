import { AsyncLocalStorage } from 'node:async_hooks';
import type { EventEmitter } from 'node:events';
import type { Call } from './call.ts';

/**
 * Says which call the running code belongs to. Timers, pooled connections and idle sockets keep a scope for long after
 * its call, so it lets go of the call, and with it of the request's body, when that is over.
 */
export interface Scope {
  readonly callId: string | undefined;
  /** The headers that its lines are tagged with. */
  readonly ids?: Readonly<Record<string, unknown>>;
  tag?: string;
  call: Call | undefined;
}

/** An emitter whose listeners run in the scope of the call that it serves. */
type ScopedEmitter = EventEmitter & { callScope?: Scope };

export const scopes = new AsyncLocalStorage<Scope>();

/** Listeners would otherwise run in the scope of whatever caused the event, which for a socket is none. */
export function bindEvents(emitter: ScopedEmitter, scope: Scope): void {
  emitter.callScope = scope;
  emitter.emit = emitInScope;
}

function emitInScope(this: ScopedEmitter, event: string | symbol, ...args: unknown[]): boolean {
  const { callScope } = this;
  const entered = !callScope || scopes.getStore() === callScope || this.listenerCount(event) === 0;
  return entered ? emitSafely(this, event, args) : scopes.run(callScope, emitSafely, this, event, args);
}

function emitSafely(emitter: EventEmitter, event: string | symbol, args: unknown[]): boolean {
  const { emit }: EventEmitter = Object.getPrototypeOf(emitter);
  try {
    return emit.call(emitter, event, ...args);
  } catch (error) {
    // Thrown any further, it would lose its scope and leave the emitter halfway through a step.
    reportException(error);
    return true;
  }
}

/** Keeps an error that nothing catches from ending the process, and with it every other call. */
export function catchStrayErrors(): void {
  process.on('uncaughtException', reportException);
  process.on('unhandledRejection', (reason) => {
    console.error('Unhandled rejection:', reason);
    const call = scopes.getStore()?.call;
    // A handler whose own promise is pending may have left this one behind on purpose, and can still answer.
    if (call?.stage !== 'awaiting-promise') call?.abort();
  });
}

function reportException(error: unknown): void {
  console.error('Uncaught exception:', error);
  scopes.getStore()?.call?.abort();
}
