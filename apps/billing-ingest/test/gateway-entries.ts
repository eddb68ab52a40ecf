// Log entries as APISIX's http-logger writes them. The benchmark uses them too, so nothing here needs jest.
import { hash } from 'node:crypto';
import { derivedCallId } from '@isomer/protocol/call-id';

/** In every place where a real entry may hold a credential. */
export const SECRET = 's3cr3t-credential';

/**
 * The same seed gives the same calls. `next(at, fields)` makes one that began at `at`; with `callId: undefined` it is
 * one through Fission's router, and with `upMs: undefined` one that the gateway refused.
 */
export function createCalls(seed = 1, functions = [{ namespace: 'shop', name: 'pay' }]) {
  let count = 0;
  return function next(at, fields = {}) {
    const random = hash('sha256', `${seed} ${count++}`);
    const draw = (place, below) => Number.parseInt(random.slice(place, place + 4), 16) % below;
    const { namespace, name } = { ...functions[draw(0, functions.length)], ...fields };
    return {
      ...{ at, namespace, name, status: 200, upMs: draw(4, 400), host: 'fn.example.test' },
      path: `/fission-function/${namespace === 'default' ? name : `${namespace}/${name}`}/orders/${SECRET}`,
      id: random.slice(32),
      callId: derivedCallId(fields.at ?? at, random.slice(12)),
      client: `10.0.${draw(8, 256)}.9`,
      ...fields,
    };
  };
}

export function defaultEntry({ at, upMs, status, path, host, client, id, callId, headers }) {
  const uri = `${path}?token=${SECRET}&w=64&w=128&dry`;
  return {
    start_time: at,
    latency: (upMs ?? 0) + 1.9999103546143,
    apisix_latency: 1.9999103546143,
    ...(upMs !== undefined && { upstream_latency: upMs, upstream: '10.96.4.7:80' }),
    route_id: 'fn',
    service_id: '',
    client_ip: client,
    server: { hostname: 'gw-0', version: '3.18.0' },
    request: {
      method: 'POST',
      uri,
      url: `http://${host}:9080${uri}`,
      querystring: { token: SECRET, w: ['64', '128'], dry: true },
      headers: {
        host,
        authorization: `Bearer ${SECRET}`,
        cookie: [`session=${SECRET}`, 'theme=dark'],
        'user-agent':
          'Mozilla/5.0 (X11; Linux x86_64) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/140.0 Safari/537.36',
        accept: 'application/json, text/plain, */*',
        'content-type': 'application/json',
        'x-forwarded-for': '203.0.113.7',
        'x-request-id': 'chosen-by-caller',
      },
      size: 612,
    },
    response: {
      status,
      size: 2210,
      headers: {
        'content-type': 'application/json',
        'set-cookie': [`session=${SECRET}`, 'b=2'],
        server: 'APISIX/3.18.0',
        ...(upMs !== undefined && { 'x-fission-request-id': id, 'x-isomer-call-id': callId }),
        ...headers,
      },
    },
  };
}

/** The format that docs/gateway-logs.md recommends. */
export function customEntry({ at, upMs, status, path, host, id, callId, headers }) {
  const totalMs = (upMs ?? 0) + 2;
  return {
    ...{ id, end: ((at + totalMs) / 1000).toFixed(3), total_s: totalMs / 1000, path, host, status },
    ...(upMs !== undefined && { up_s: upMs / 1000, up_status: String(status), call_id: callId, router_answered: id }),
    ...{ component: headers?.['x-fission-component'], bytes_in: 612, bytes_out: 2210, route_id: 'fn' },
  };
}

const lines = (entries) => entries.map((entry) => JSON.stringify(entry));

/** The first two are APISIX's, and the others are how people save such a batch. */
export const BODY_FORMS = {
  array: (entries) => JSON.stringify(entries),
  lines: (entries) => lines(entries).join('\n'),
  windows: (entries) => `\uFEFF${lines(entries).join('\r\n\r\n')}\r\n`,
  indented: (entries) => JSON.stringify(entries, null, 2),
  jq: (entries) => entries.map((entry) => `${JSON.stringify(entry, null, 2)}\n`).join(''),
};
