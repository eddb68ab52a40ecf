/**
 * Web actions: a request as parameters, and a result as a response. The OpenWhisk service and the Node.js adapter both
 * use this; the Python adapter has a twin, which the same cases hold to it.
 */
import { createHash, timingSafeEqual } from 'node:crypto';
import {
  APPLICATION_ERROR,
  isParameters,
  MAX_PAYLOAD_BYTES,
  type Parameters,
  SUCCESS,
  type WebOptions,
} from './openwhisk.ts';

export const WEB_EXTENSIONS = ['http', 'json', 'html', 'svg', 'text'] as const;
export type WebExtension = (typeof WEB_EXTENSIONS)[number];

export interface WebRequest {
  method: string;
  /** By lower-case name. */
  headers: Record<string, string>;
  /** What follows the action's segment, or nothing. */
  path: string;
  /** Without the `?`. */
  query: string;
  body: Buffer;
  /** The namespace of the request's Basic credentials, if they are valid. */
  user?: string | undefined;
}

export interface WebAction extends WebOptions {
  secret?: string | undefined;
  /** From `finalNames`, if the action is final. */
  finalNames: readonly string[];
}

export interface WebResponse {
  status: number;
  /** One line each, with lower-case names. */
  headers: [name: string, value: string][];
  body: Buffer;
}

/** What to run the action with, or the answer that takes the place of running it. */
export type Admission = { value: Parameters } | { response: WebResponse };

const RESERVED = ['__ow_method', '__ow_headers', '__ow_path', '__ow_user', '__ow_query', '__ow_body'];
const METHODS = ['OPTIONS', 'GET', 'DELETE', 'POST', 'PUT', 'HEAD', 'PATCH'];
const USUAL_HEADERS = 'Authorization, Origin, X-Requested-With, Content-Type, Accept, User-Agent';
const JSON_TYPE = 'application/json';
const FORM_TYPE = 'application/x-www-form-urlencoded';
const TEXT_TYPE = /^text\/|^application\/(?:javascript|x-www-form-urlencoded|(?:.*\+)?xml)$/;
const HEADER_NAME = /^[-!#$%&'*+.^_`|~0-9a-z]+$/;
const HEADER_VALUE = /^[\t -~\x80-\xff]*$/;
/** The server frames the answer, and the platform's own headers are not an action's to set. */
const NOT_AN_ACTIONS = /^(?:content-length|transfer-encoding|connection|x-openwhisk-outcome|x-(?:fission|isomer)-.*)$/;
const NO_BODY = Buffer.alloc(0);

class Refusal extends Error {
  readonly status: number;

  constructor(status: number, message: string) {
    super(message);
    this.status = status;
  }
}

/** `code` is the transaction's id. */
export function errorResponse(status: number, error: string, code: string): WebResponse {
  return jsonResponse(status, { error, code });
}

export function jsonResponse(status: number, value: unknown): WebResponse {
  return { status, headers: [['content-type', JSON_TYPE]], body: Buffer.from(JSON.stringify(value)) };
}

/** Answers OPTIONS, checks `require-whisk-auth`, the size and the names, and makes the parameters. */
export function webRequest(request: WebRequest, action: WebAction, code: string): Admission {
  try {
    const method = request.method.toUpperCase();
    if (!METHODS.includes(method)) throw new Refusal(405, `A web action takes only ${METHODS.join(', ')}.`);
    if (method !== 'OPTIONS') authenticate(request, action);
    else if (!action.customOptions) return { response: withCors(emptyResponse(200), request, action) };
    const context = {
      __ow_method: method.toLowerCase(),
      __ow_headers: request.headers,
      __ow_path: request.path,
      ...(request.user !== undefined && { __ow_user: request.user }),
    };
    return { value: { ...(action.raw ? rawFields(request) : fields(request, action.finalNames)), ...context } };
  } catch (error) {
    return { response: withCors(refusalOf(error, code), request, action) };
  }
}

/** For an action that is no web action, called by a route: the query's fields, and over them the body's. */
export function plainRequest(request: WebRequest, finalNames: readonly string[], code: string): Admission {
  try {
    // As `curl -d` and `isomer fn test` label JSON.
    const isJson = /^\s*\{/.test(request.body.toString('utf8', 0, 64).replace(/^\uFEFF/, ''));
    return { value: fields(isJson ? { ...request, headers: { 'content-type': JSON_TYPE } } : request, finalNames) };
  } catch (error) {
    return { response: refusalOf(error, code) };
  }
}

/** The answer for an activation's `statusCode` and result, with the CORS headers. */
export function webResponse(
  outcome: { statusCode: number; result: unknown },
  extension: WebExtension,
  request: Pick<WebRequest, 'headers'>,
  action: WebOptions,
  code: string,
): WebResponse {
  try {
    return withCors(project(resultOf(outcome), extension), request, action);
  } catch (error) {
    return withCors(refusalOf(error, code), request, action);
  }
}

/** Adds the headers that the action has not set, unless it answers OPTIONS itself. */
export function withCors(response: WebResponse, request: Pick<WebRequest, 'headers'>, action: WebOptions): WebResponse {
  if (action.customOptions) return response;
  const cors: WebResponse['headers'] = [
    ['access-control-allow-origin', '*'],
    ['access-control-allow-methods', METHODS.join(', ')],
    ['access-control-allow-headers', request.headers['access-control-request-headers'] ?? USUAL_HEADERS],
  ];
  const missing = cors.filter(([name]) => !response.headers.some(([own]) => own === name));
  return { ...response, headers: [...response.headers, ...missing] };
}

function refusalOf(error: unknown, code: string): WebResponse {
  if (error instanceof Refusal) return errorResponse(error.status, error.message, code);
  throw error;
}

function authenticate({ headers, user }: WebRequest, { auth, secret }: WebAction): void {
  if (!auth || (auth === 'user' && user !== undefined)) return;
  if (auth === 'user') throw new Refusal(401, 'This action needs Basic credentials, at its /api/v1/web address.');
  const given = headers['x-require-whisk-auth'];
  const digest = (text: string) => createHash('sha256').update(text).digest();
  if (given !== undefined && secret !== undefined && timingSafeEqual(digest(given), digest(secret))) return;
  throw new Refusal(401, 'This action needs its secret in the header X-Require-Whisk-Auth.');
}

const mediaTypeOf = (contentType: string) => (contentType.split(';', 1)[0] ?? '').trim().toLowerCase();
const isJsonType = (type: string) => type === JSON_TYPE || type.endsWith('+json');

function typeOfBody({ headers, body }: WebRequest): string {
  if (body.length <= MAX_PAYLOAD_BYTES) return mediaTypeOf(headers['content-type'] ?? '');
  throw new Refusal(413, `The request has ${body.length} bytes, and an action takes at most ${MAX_PAYLOAD_BYTES}.`);
}

function bodyAsText({ headers, body }: WebRequest, type: string): string {
  if (!TEXT_TYPE.test(type)) return body.toString('base64');
  return body.toString(/charset="?iso-8859-1\b/i.test(headers['content-type'] ?? '') ? 'latin1' : 'utf8');
}

function rawFields(request: WebRequest): Parameters {
  return { __ow_query: request.query, __ow_body: bodyAsText(request, typeOfBody(request)) };
}

function fields(request: WebRequest, finalNames: readonly string[]): Parameters {
  const body = parseBody(request);
  const given = { ...formFields(request.query), ...(isParameters(body) && body) };
  const taken = [...RESERVED, ...finalNames].filter((name) => Object.hasOwn(given, name));
  if (taken.length > 0) throw new Refusal(400, `The request may not set these parameters: ${taken.join(', ')}.`);
  return body === undefined || isParameters(body) ? given : { ...given, __ow_body: body };
}

const formFields = (text: string): Parameters => Object.fromEntries(new URLSearchParams(`?${text}`));

function parseBody(request: WebRequest): unknown {
  const type = typeOfBody(request);
  if (request.body.length === 0) return undefined;
  if (type === FORM_TYPE) return formFields(request.body.toString());
  if (!isJsonType(type)) return bodyAsText(request, type);
  try {
    return JSON.parse(request.body.toString().replace(/^\uFEFF/, ''));
  } catch {
    throw new Refusal(400, 'The request body is not valid JSON.');
  }
}

function resultOf({ statusCode, result }: { statusCode: number; result: unknown }): unknown {
  if (statusCode === SUCCESS) return result;
  if (statusCode === APPLICATION_ERROR && isParameters(result)) return result.error;
  throw new Refusal(400, 'The action failed. Its log says why.');
}

const emptyResponse = (status: number): WebResponse => ({ status, headers: [], body: NO_BODY });

function textResponse(type: string, text: string): WebResponse {
  return { status: 200, headers: [['content-type', type]], body: Buffer.from(text) };
}

function project(result: unknown, extension: WebExtension): WebResponse {
  if (extension === 'http') return httpResponse(result);
  if (extension === 'json') {
    if (typeof result === 'object' && result !== null) return jsonResponse(200, result);
    throw new Refusal(400, "The action's result is neither an object nor an array.");
  }
  const value = isParameters(result) ? result[Object.hasOwn(result, 'body') ? 'body' : extension] : result;
  if (extension === 'text') {
    if (value === undefined) throw new Refusal(404, 'The action\'s result has neither "body" nor "text".');
    return textResponse('text/plain; charset=UTF-8', typeof value === 'string' ? value : JSON.stringify(value));
  }
  if (typeof value !== 'string') {
    throw new Refusal(400, `The action's result has no string in "body" or "${extension}".`);
  }
  return textResponse(extension === 'svg' ? 'image/svg+xml' : 'text/html; charset=UTF-8', value);
}

function httpResponse(result: unknown): WebResponse {
  if (!isParameters(result)) throw new Refusal(400, "The action's result is not an object.");
  const { body = null } = result;
  const isEmpty = body === null || body === '';
  const status = result.statusCode === undefined ? (isEmpty ? 204 : 200) : statusOf(result.statusCode);
  const headers = headersOf(result.headers);
  if (isEmpty || status === 204 || status === 304) return { status, headers, body: NO_BODY };
  const declared = headers.find(([name]) => name === 'content-type')?.[1];
  const contentType = declared ?? (typeof body === 'string' ? 'text/html; charset=UTF-8' : JSON_TYPE);
  if (declared === undefined) headers.push(['content-type', contentType]);
  return { status, headers, body: bytesOf(body, mediaTypeOf(contentType)) };
}

function statusOf(given: unknown): number {
  if ((typeof given === 'number' || typeof given === 'string') && /^[2-5]\d\d$/.test(`${given}`)) return Number(given);
  throw new Refusal(400, 'The action\'s "statusCode" must be a whole number from 200 to 599.');
}

function headersOf(given: unknown = {}): WebResponse['headers'] {
  if (!isParameters(given)) throw new Refusal(400, 'The action\'s "headers" must be an object.');
  return Object.entries(given).flatMap(([spelled, values]) => {
    const name = spelled.toLowerCase();
    const lines = [values].flat().map((value): [string, string] => {
      const text = typeof value === 'object' ? '\n' : Buffer.from(`${value}`).toString('latin1');
      if (HEADER_NAME.test(name) && HEADER_VALUE.test(text)) return [name, text];
      throw new Refusal(400, `The action's header ${JSON.stringify(spelled)} has a name or value that HTTP forbids.`);
    });
    return NOT_AN_ACTIONS.test(name) ? [] : lines;
  });
}

const isBase64 = (text: string) => /^[A-Za-z0-9+/]*={0,2}$/.test(text);

function bytesOf(body: unknown, type: string): Buffer {
  if (typeof body !== 'string') {
    if (isJsonType(type)) return Buffer.from(JSON.stringify(body));
    throw new Refusal(400, `The action's "body" must be a string for the type ${type}.`);
  }
  if (isJsonType(type)) return Buffer.from(body, body.length % 4 === 0 && isBase64(body) ? 'base64' : 'utf8');
  if (TEXT_TYPE.test(type)) return Buffer.from(body);
  if (isBase64(body) && body.replace(/=+$/, '').length % 4 !== 1) return Buffer.from(body, 'base64');
  throw new Refusal(400, `The action's "body" must be in base64 for the type ${type}.`);
}
