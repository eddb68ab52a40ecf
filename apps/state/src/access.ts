import type { IncomingMessage } from 'node:http';
import { isDnsLabel } from '@isomer/api';
import type { Authorize } from '@isomer/controller';
import { createNodeVerifier, keysFromMasters, type Masters } from '@isomer/hmac-auth';
import { USER_TOKEN_HEADER } from '@isomer/protocol/discovery';
import {
  SCOPE_KEYSPACE_PARAMETER,
  SCOPE_NAMESPACE_PARAMETER,
  STATE_CHANNEL,
  STATE_KEYSPACE_HEADER,
  STATE_NAMESPACE_HEADER,
} from '@isomer/protocol/state-api';
import { isStateToken } from '@isomer/protocol/state-token';
import { type Clock, declaredLength, type Logger } from '@isomer/service';
import type { Scope } from '@isomer/statestore';
import { scopeOf } from './claims.ts';
import { badRequest, Refusal, unavailable } from './failures.ts';
import { queryOf } from './requests.ts';
import type { Tenants } from './tenants.ts';

export interface Caller {
  scope: Scope;
  /** People may also reach a keyspace that no Function uses. */
  isFunction: boolean;
  /** Set if checking a signature has used up the request. */
  body?: Buffer | undefined;
}

/** `reserve` is told of a body that has to be read before its sender is known. */
export type Identify = (request: IncomingMessage, reserve: (bytes: number) => void) => Promise<Caller>;

export interface AccessOptions {
  masters: Masters | undefined;
  authorize: Authorize;
  tenants: Tenants;
  servesNamespace(namespace: string): boolean;
  /** Of a signed request. */
  maxBodyBytes: number;
  clock: Clock;
  log: Logger;
}

/** The default keyspace is a Function's name, which may be longer than a keyspace that is spelled out. */
const KEYSPACE = /^[a-z0-9](?:[-a-z0-9.]{0,251}[a-z0-9])?$/;

function checkedScope(namespace: unknown, keyspace: unknown, where: string): Scope {
  if (typeof namespace === 'string' && typeof keyspace === 'string') {
    if (isDnsLabel(namespace) && KEYSPACE.test(keyspace)) return scopeOf(namespace, keyspace);
  }
  throw badRequest(`Name a namespace and a keyspace in ${where}, with lower-case letters, digits and "-".`);
}

function scopeInQuery(request: IncomingMessage): Scope {
  const query = queryOf(request);
  const where = `the query parameters ${SCOPE_NAMESPACE_PARAMETER} and ${SCOPE_KEYSPACE_PARAMETER}`;
  return checkedScope(query.get(SCOPE_NAMESPACE_PARAMETER), query.get(SCOPE_KEYSPACE_PARAMETER), where);
}

function checkFunction({ headers }: IncomingMessage, tenants: Tenants): Caller {
  const token = /^Bearer +(\S+)$/i.exec(headers.authorization ?? '')?.[1];
  if (!token) throw new Refusal('unauthorized', 'Authorization must be "Bearer" and the token from the token file.');
  const where = `the headers ${STATE_NAMESPACE_HEADER} and ${STATE_KEYSPACE_HEADER}`;
  const scope = checkedScope(headers[STATE_NAMESPACE_HEADER], headers[STATE_KEYSPACE_HEADER], where);
  const masters = tenants.mastersOf(scope.namespace);
  if (isStateToken(token, masters, scope.namespace, scope.keyspace)) return { scope, isFunction: true };
  const problem = `The token does not open keyspace "${scope.keyspace}" in namespace "${scope.namespace}".`;
  throw new Refusal('forbidden', `${problem} Send the three values of the token file together.`);
}

/** Whoever may change a Function there can read any of the namespace's state through it. */
async function checkUser(request: IncomingMessage, token: string, options: AccessOptions): Promise<Caller> {
  const scope = scopeInQuery(request);
  const { namespace } = scope;
  const access = { namespace, verb: 'update', resource: 'functions' };
  const verdict = await options.authorize(token, access).catch((cause: unknown) => {
    throw unavailable('The Kubernetes API cannot be asked about your token.', cause);
  });
  if (verdict === 'unauthenticated') {
    throw new Refusal('unauthorized', 'The Kubernetes API does not accept your token. Log in again.');
  }
  if (verdict === 'forbidden') {
    const problem = `State is open to those who may update functions in namespace "${namespace}".`;
    throw new Refusal('forbidden', `${problem} Ask an administrator for that permission.`);
  }
  if (!options.servesNamespace(namespace)) {
    throw new Refusal('forbidden', `The platform does not serve namespace "${namespace}". Choose another.`);
  }
  return { scope, isFunction: false };
}

function unsigned(): Refusal {
  const ways = `a function's bearer token, a Kubernetes token in ${USER_TOKEN_HEADER}, or a signature for "${STATE_CHANNEL}"`;
  return new Refusal('unauthorized', `The request has no valid credentials. Send ${ways}.`);
}

function signatureChecker(masters: Masters, { maxBodyBytes, clock, log }: AccessOptions): Identify {
  const keys = keysFromMasters(masters, STATE_CHANNEL);
  const verify = createNodeVerifier({ keys, maxBodyBytes, maxMemoryBytes: maxBodyBytes, now: () => clock.now() });
  return async (request, reserve) => {
    reserve(Math.min(declaredLength(request) ?? maxBodyBytes, maxBodyBytes));
    const result = await verify(request);
    if (result.ok) return { scope: scopeInQuery(request), isFunction: false, body: result.body.bytes };
    log.debug({ reason: result.reason }, 'refused a request');
    if (result.status !== 413) throw unsigned();
    throw new Refusal('quota_value_bytes', "The value is over the operator's STATE_MAX_VALUE_BYTES. Store less.");
  };
}

/** Says who is calling and for which keyspace, or throws. */
export function createIdentify(options: AccessOptions): Identify {
  const checkSignature = options.masters && signatureChecker(options.masters, options);
  return async (request, reserve) => {
    const userToken = request.headers[USER_TOKEN_HEADER];
    if (userToken !== undefined) return checkUser(request, String(userToken), options);
    if (request.headers.authorization !== undefined) return checkFunction(request, options.tenants);
    if (!checkSignature) throw unsigned();
    return checkSignature(request, reserve);
  };
}
