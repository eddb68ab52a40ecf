import { isDnsLabel } from '@isomer/api';
import type { Authorize } from '@isomer/controller';
import { USER_TOKEN_HEADER } from '@isomer/protocol/discovery';
import type { Context, MiddlewareHandler } from 'hono';
import { bodyLimit } from 'hono/body-limit';
import { Refusal } from './http.ts';

/** Each throws a `Refusal` unless the caller may. */
export interface Gate {
  /** Resolves to `?namespace`, which the caller may read, or to undefined for an operator who named none. */
  reader(c: Context): Promise<string | undefined>;
  /** Whatever `?namespace` is. A `GET` needs the right to read tenants, and other methods the right to change them. */
  operator(c: Context): Promise<void>;
}

export function createGate(authorize: Authorize): Gate {
  async function require(c: Context, access: Parameters<Authorize>[1], advice: string): Promise<void> {
    const token = c.req.header(USER_TOKEN_HEADER);
    if (!token) throw new Refusal('unauthorized', `Send your Kubernetes token in the header ${USER_TOKEN_HEADER}.`);
    const verdict = await authorize(token, access).catch(() => undefined);
    if (verdict === 'allowed') return;
    if (verdict === 'forbidden') throw new Refusal('forbidden', advice);
    if (verdict === 'unauthenticated') throw new Refusal('unauthorized', 'Kubernetes does not accept your token.');
    throw new Refusal('unavailable', 'The Kubernetes API cannot be asked about your token. Try again.');
  }
  function operator(c: Context): Promise<void> {
    const verb = c.req.method === 'GET' ? 'get' : 'update';
    const advice = `This is for the platform's operator: it needs the right to ${verb} FissionTenants.`;
    return require(c, { namespace: '', verb, resource: 'fissiontenants' }, advice);
  }
  async function reader(c: Context): Promise<string | undefined> {
    const namespace = c.req.query('namespace') || undefined;
    if (namespace === undefined) await operator(c);
    else if (!isDnsLabel(namespace)) throw new Refusal('bad_request', 'namespace: must be the name of a namespace');
    else {
      const advice = `This needs the right to get Functions in the namespace "${namespace}".`;
      await require(c, { namespace, verb: 'get', resource: 'functions' }, advice);
    }
    return namespace;
  }
  return { reader, operator };
}

/** Nothing is read of a body until its sender is known to be the operator. */
export function operatorsBody(gate: Gate, maxSize: number): [MiddlewareHandler, MiddlewareHandler] {
  const onError = () => {
    throw new Refusal('too_large', `The body may have ${maxSize} bytes at most.`);
  };
  return [(c, next) => gate.operator(c).then(next), bodyLimit({ maxSize, onError })];
}
