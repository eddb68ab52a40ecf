import { createInterface } from 'node:readline';
import { Agent, request } from 'undici';
import { parse } from 'yaml';

const fromBase64 = (text) => text && Buffer.from(text, 'base64').toString();

/** A plain HTTP client for the current context of a kubeconfig whose credentials are written into it. */
export function clientFor(kubeconfig: string) {
  const config = parse(kubeconfig);
  const named = (list, name) => config[list].find((entry) => entry.name === name);
  const { context } = named('contexts', config['current-context']);
  const { cluster } = named('clusters', context.cluster);
  const { user } = named('users', context.user);
  const ca = fromBase64(cluster['certificate-authority-data']);
  const identity = { cert: fromBase64(user['client-certificate-data']), key: fromBase64(user['client-key-data']) };
  const agent = new Agent({ connect: { ca, ...identity } });
  const strangers = new Agent({ connect: { ca } });

  function open(method, path, body?, headers = {}) {
    const isText = body === undefined || typeof body === 'string' || Buffer.isBuffer(body);
    return request(cluster.server + path, {
      method,
      dispatcher: 'authorization' in headers ? strangers : agent,
      headers: {
        'content-type': 'application/json',
        ...(user.token && { authorization: `Bearer ${user.token}` }),
        ...headers,
      },
      body: isText ? body : JSON.stringify(body),
    });
  }

  async function send(method, path, body?, headers?) {
    const response = await open(method, path, body, headers);
    const text = await response.body.text();
    const isJson = response.headers['content-type']?.includes('json');
    return { status: response.statusCode, headers: response.headers, body: isJson ? JSON.parse(text) : text };
  }

  /** The body of a request that has to succeed. */
  async function must(method, path, body?, headers?) {
    const response = await send(method, path, body, headers);
    if (response.status >= 300) throw new Error(`${method} ${path}: ${JSON.stringify(response.body)}`);
    return response.body;
  }

  async function watch(path, query = {}, headers = {}) {
    const search = new URLSearchParams({ watch: 'true', ...query });
    const { statusCode, body } = await open('GET', `${path}?${search}`, undefined, headers);
    if (statusCode !== 200) throw new Error(`watch ${path}: ${await body.text()}`);
    const lines = createInterface({ input: body })[Symbol.asyncIterator]();
    /** Stops early if the watch ends. */
    async function take(count = Number.POSITIVE_INFINITY) {
      const events = [];
      while (events.length < count) {
        const { done, value } = await lines.next();
        if (done) break;
        events.push(JSON.parse(value));
      }
      return events;
    }
    return { take, close: () => body.destroy() };
  }

  return {
    open,
    send,
    must,
    watch,
    get: (path, headers?) => must('GET', path, undefined, headers),
    create: (path, object) => must('POST', path, object),
    patch: (path, patch) => must('PATCH', path, patch, MERGE),
    close: () => Promise.all([agent.destroy(), strangers.destroy()]),
  };
}

export type Client = ReturnType<typeof clientFor>;

export const MERGE = { 'content-type': 'application/merge-patch+json' };
export const JSON_PATCH = { 'content-type': 'application/json-patch+json' };
export const STRATEGIC = { 'content-type': 'application/strategic-merge-patch+json' };
