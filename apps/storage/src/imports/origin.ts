// Requests to an address that a user chose. Each goes through the import's guarded agent.
import { STATUS_CODES } from 'node:http';
import { unescape as decodeLeniently } from 'node:querystring';
import { type Dispatcher, request } from 'undici';
import { tooLarge } from '../failures.ts';

const MAX_REDIRECTS = 10;
const REDIRECTS = [301, 302, 303, 307, 308];

export type Answer = Dispatcher.ResponseData & { url: URL };

/** One import's way out. */
export interface Connection {
  dispatcher: Dispatcher;
  signal: AbortSignal;
}

/** Without the password and the query, which is where signed URLs keep their secret. */
export function displayUrl(text: string): string {
  const url = URL.parse(text);
  return url?.host ? `${url.protocol}//${url.host}${url.pathname}` : 'the URL';
}

function httpUrl(text: string, base?: URL): URL {
  const url = URL.parse(text, base?.href);
  if (url?.protocol === 'http:' || url?.protocol === 'https:') return url;
  throw new Error(
    base ? 'it redirects to something that is not http or https' : 'it must start with http:// or https://',
  );
}

export function basicAuthorization(login: string): string {
  return `Basic ${Buffer.from(login).toString('base64')}`;
}

function loginIn({ username, password }: URL): Record<string, string> {
  return username || password ? { authorization: basicAuthorization(decodeLeniently(`${username}:${password}`)) } : {};
}

export function discard({ body }: Answer): void {
  body.destroy();
}

export function unexpected(answer: Answer): Error {
  discard(answer);
  return new Error(`it answered ${answer.statusCode} ${STATUS_CODES[answer.statusCode] ?? ''}`.trim());
}

/** Follows redirects. `authorization`, like a login in a URL, goes to its own origin alone. */
export async function get(start: string, connection: Connection, given: Record<string, string> = {}): Promise<Answer> {
  const { authorization: _, ...harmless } = given;
  const first = httpUrl(start);
  let url = first;
  for (let redirects = 0; redirects <= MAX_REDIRECTS; redirects++) {
    const own = url.origin === first.origin ? given : harmless;
    const headers = { 'user-agent': 'isomer-storage', ...loginIn(url), ...own };
    const answer = { ...(await request(url, { ...connection, headers })), url };
    answer.body.on('error', () => {});
    const { location } = answer.headers;
    if (!REDIRECTS.includes(answer.statusCode) || typeof location !== 'string') return answer;
    discard(answer);
    url = httpUrl(location, url);
  }
  throw new Error(`it redirects more than ${MAX_REDIRECTS} times`);
}

/** The bytes at `url`, as they were sent. */
export async function* download(url: string, maxBytes: number, connection: Connection): AsyncGenerator<Uint8Array> {
  const answer = await get(url, connection);
  if (answer.statusCode !== 200) throw unexpected(answer);
  if (Number(answer.headers['content-length']) > maxBytes) throw tooLarge(maxBytes);
  yield* answer.body;
}
