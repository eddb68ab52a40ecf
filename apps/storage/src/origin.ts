// The only code in the platform that connects to an address that a user chose.
import { STATUS_CODES } from 'node:http';
import { unescape as decodeLeniently } from 'node:querystring';
import { describeError, PlatformError } from '@isomer/service';
import { Agent, type Dispatcher, request } from 'undici';
import { tooLarge } from './failures.ts';

const MAX_REDIRECTS = 10;
const REDIRECTS = [301, 302, 303, 307, 308];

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

/** The only credentials ever sent are those written in the URL itself, and only to its own host. */
function headersFor({ username, password }: URL): Record<string, string> {
  const login = Buffer.from(decodeLeniently(`${username}:${password}`)).toString('base64');
  return { 'user-agent': 'isomer-storage', ...((username || password) && { authorization: `Basic ${login}` }) };
}

async function followRedirects(start: URL, dispatcher: Dispatcher, signal: AbortSignal) {
  let url = start;
  for (let redirects = 0; redirects <= MAX_REDIRECTS; redirects++) {
    const response = await request(url, { dispatcher, signal, headers: headersFor(url) });
    const { statusCode, headers, body } = response;
    if (statusCode === 200) return response;
    body.on('error', () => {}).destroy();
    if (!REDIRECTS.includes(statusCode) || typeof headers.location !== 'string') {
      throw new Error(`it answered ${statusCode} ${STATUS_CODES[statusCode] ?? ''}`.trim());
    }
    url = httpUrl(headers.location, url);
  }
  throw new Error(`it redirects more than ${MAX_REDIRECTS} times`);
}

/** The bytes at `url`, as they were sent. Every connection, redirects included, is made by the one agent here. */
export async function* fetchFromOrigin(url: string, maxBytes: number, signal: AbortSignal): AsyncGenerator<Uint8Array> {
  const agent = new Agent();
  try {
    const { headers, body } = await followRedirects(httpUrl(url), agent, signal);
    body.on('error', () => {});
    if (Number(headers['content-length']) > maxBytes) throw tooLarge(maxBytes);
    yield* body;
  } catch (error) {
    const cause = signal.aborted ? signal.reason : error;
    if (cause instanceof PlatformError) throw cause;
    const hint = 'Check that the URL is right, and that the platform can reach it.';
    throw new PlatformError('FETCH_FAILED', `Cannot download ${displayUrl(url)}: ${describeError(cause)}.`, {
      hint,
      cause,
    });
  } finally {
    await agent.destroy();
  }
}
