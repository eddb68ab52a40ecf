import { createServer } from 'node:http';
import { createServer as createTlsServer } from 'node:https';
import { text } from 'node:stream/consumers';
import { listen } from '@isomer/service';

export const AUTH = `23bc46b1-71f6-4ed5-8c54-816aa4f8c502:${'S3CRETkey'.repeat(8).slice(0, 64)}`;
export const pairs = (values) => Object.entries(values).map(([key, value]) => ({ key, value }));

export function entity(path, { parameters = {}, annotations = {}, ...rest } = {}) {
  const steps = path.split('/');
  const named = { namespace: ['Acme Co', ...steps.slice(0, -1)].join('/'), name: steps.at(-1) };
  return {
    ...named,
    version: '0.0.3',
    updated: 5,
    parameters: pairs(parameters),
    annotations: pairs(annotations),
    ...rest,
  };
}
export const action = (path, more = {}) =>
  entity(path, { exec: { kind: 'nodejs:20', code: 'function main() {}', binary: false }, ...more });

/** Serves the namespace `Acme Co`, at most 7 items to a page. `intercept` may answer with `[status, body, headers]`. */
export async function startOpenwhisk(held, { tls, intercept } = {}) {
  const requests = [];
  function answer(request, url, body) {
    if (request.headers.authorization !== `Basic ${btoa(AUTH)}`) return [401, { error: 'no' }];
    const [namespace, collection, ...name] = url.pathname.split('/').slice(4).map(decodeURIComponent);
    if (!namespace) return [200, ['Acme Co']];
    if (request.method === 'POST') return [200, held.feeds[JSON.parse(body).triggerName.split('/').at(-1)]];
    if (collection === 'limits') return held.limits ? [200, held.limits] : [404, {}];
    const all = held[collection] ?? [];
    const skip = Number(url.searchParams.get('skip'));
    if (name.length === 0) return [200, all.slice(skip, skip + 7).map(({ namespace, name }) => ({ namespace, name }))];
    const found = all.find((one) => `${one.namespace}/${one.name}` === [namespace, ...name].join('/'));
    return found ? [200, found] : [404, {}];
  }
  const handler = async (request, response) => {
    const url = new URL(request.url, 'http://mock');
    requests.push(`${request.method} ${url.pathname}`);
    const [status, body, headers] = intercept?.(url) ?? answer(request, url, await text(request));
    response.writeHead(status, headers).end(JSON.stringify(body));
  };
  const listener = await listen(tls ? createTlsServer(tls, handler) : createServer(handler), {
    host: '127.0.0.1',
    port: 0,
  });
  return { url: listener.url, requests, [Symbol.asyncDispose]: () => listener.close(0) };
}
