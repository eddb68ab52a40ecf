// The console's app, before one server that stands in for a cluster's API server, the executor and the router.
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { createClient } from '@isomer/controller';
import { turnedOffOnCluster } from '@isomer/platform-client/turned-off';
import { HttpMetrics, listen, Registry, silentLogger } from '@isomer/service';
import { ManualClock } from '@isomer/service/testing';
import { createApp } from '../src/app.ts';
import { start } from '../src/index.ts';
import { consoleSettings } from '../src/settings.ts';

export const SECRET = 'a secret of the console, 32 or more';
export const ORIGIN = 'http://127.0.0.1:8899';
export const LONG_TOKEN = 'e'.repeat(8000);
/** A user who is known, and is refused all else. */
export const UNREVIEWABLE = 'nobody';

export async function startRig() {
  const users = new Map([
    ['of-acme', 'system:serviceaccount:acme:developer'],
    ['of-root', 'root'],
    ['own', 'root'],
    [LONG_TOKEN, 'ada'],
  ]);
  const followers = new Set();
  const list = (names) => ({
    metadata: { resourceVersion: '1' },
    items: names.map((name) => ({ metadata: { name } })),
  });
  const server = createServer(async (request, response) => {
    const user = users.get(request.headers['x-isomer-token'] ?? request.headers.authorization?.slice(7));
    const may = (namespace) => user === 'root' || namespace === 'acme';
    const answer = (body, code = 200) => response.writeHead(code).end(JSON.stringify(body));
    const refuse = (code) => answer({ kind: 'Status', code, message: 'refused' }, code);
    const { url } = request;
    if (!user) return refuse(401);
    if (url.endsWith('selfsubjectreviews')) return answer({ status: { userInfo: { username: user } } });
    if (user === UNREVIEWABLE) return refuse(403);
    if (url.endsWith('accessreviews'))
      return answer({ status: { allowed: may((await json(request)).spec.resourceAttributes.namespace) } });
    if (url.startsWith('/fission-function/')) {
      followers.add(response.on('close', () => followers.delete(response)));
      return response.write('so far', () => url.endsWith('/cut') && response.destroy());
    }
    if (!may(/namespaces\/([^/]+)\//.exec(url)?.[1])) return refuse(403);
    if (url.startsWith('/api/v1/namespaces?'))
      return answer(list(['acme', 'bolt', 'default', 'fission', 'kube-system']));
    if (url === '/api/v1/namespaces/typo') return answer({ kind: 'Status', details: { name: 'typo' } }, 404);
    if (url.endsWith('/functions/stream')) {
      return answer({ metadata: { name: 'stream' }, spec: { InvokeStrategy: {} } });
    }
    if (url.endsWith('/instances')) return answer([]);
    if (!url.includes('follow=true')) return answer(list([]));
    followers.add(response.on('close', () => followers.delete(response)));
    response.write(`${JSON.stringify({ sequence: 1, text: '\x1b[31m<b>red</b>\x1b[0m' })}\n`);
  });
  const listener = await listen(server, { host: '127.0.0.1', port: 0 });
  const client = createClient({ server: listener.url, token: 'own' });
  const clock = new ManualClock();
  async function addressOf(endpoint) {
    if (['executorUrl', 'routerInternalUrl'].includes(endpoint)) return { url: listener.url };
    throw turnedOffOnCluster(endpoint, 'this cluster');
  }

  const platform = { kind: 'cluster', client, namespace: 'default', platformNamespace: 'fission', addressOf };

  /** A replica on a port of its own. */
  function serve() {
    const settings = consoleSettings.parse({ CONSOLE_HOST: '127.0.0.1', CONSOLE_PORT: '0' });
    const context = { clock, registry: new Registry(), log: silentLogger };
    return start({ ...context, signIn: 'token', secret: SECRET, settings, platform });
  }

  function replica({ signIn = 'token', secret = SECRET, variables = {} } = {}) {
    const [registry, stopping] = [new Registry(), new AbortController()];
    const app = createApp({
      ...{ signIn, secret, clock, registry, log: silentLogger, stopping: stopping.signal },
      metrics: new HttpMetrics(registry, 'console'),
      settings: consoleSettings.parse(variables),
      platform,
    });
    const ask = (path, headers = {}, init = {}) => app.request(new URL(path, ORIGIN).href, { headers, ...init });
    const post = (path, body, headers = {}) =>
      ask(path, { 'content-type': 'application/json', ...headers }, { method: 'POST', body: JSON.stringify(body) });
    async function signInWith(credentials, more = {}) {
      const response = await post('/api/session', credentials, more);
      const [session, cookies] = [await response.json(), response.headers.getSetCookie()];
      const headers = { cookie: cookies.map((one) => one.split(';')[0]).join('; '), 'x-csrf-token': session.csrfToken };
      return { status: response.status, session, cookies, headers };
    }
    return { ask, post, signIn: signInWith, stop: () => stopping.abort() };
  }

  return { users, followers, clock, replica, serve, close: () => Promise.all([client.close(), listener.close(0)]) };
}
