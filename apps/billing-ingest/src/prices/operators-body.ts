import type { MiddlewareHandler } from 'hono';
import { bodyLimit } from 'hono/body-limit';
import { type Gate, Refusal } from '../api/http.ts';

/** Nothing is read of a body until its sender is known to be the operator. */
export function operatorsBody(gate: Gate, maxSize: number): [MiddlewareHandler, MiddlewareHandler] {
  const onError = () => {
    throw new Refusal('too_large', `The body may have ${maxSize} bytes at most.`);
  };
  return [(c, next) => gate.operator(c).then(next), bodyLimit({ maxSize, onError })];
}
