// What a healthy platform cannot quickly be made to do: thousands of dead letters, a store that is down or absent.
import { writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { listen } from '@isomer/service';
import { expect, test } from '@jest/globals';
import { folderWith, isomer } from './support.ts';

/** Runs a command against one server that stands in for the router and the state service. */
async function against(answer, line) {
  const asked = [];
  const server = createServer(async (request, response) => {
    const { pathname: path, searchParams } = new URL(request.url, 'http://router');
    const sent = request.headers['content-type'] === 'application/json' ? await json(request) : undefined;
    asked.push({ path, query: Object.fromEntries(searchParams), token: request.headers['x-isomer-token'], sent });
    const { status = 200, headers, body } = answer(asked.at(-1), asked.length);
    response.writeHead(status, headers).end(typeof body === 'string' ? body : JSON.stringify(body));
  });
  const listener = await listen(server, { host: '127.0.0.1', port: 0 });
  const KUBECONFIG = join(folderWith(), 'config');
  const config = {
    'current-context': 'c',
    // These commands never call the API server, but a token is only kept for one with TLS.
    clusters: [{ name: 'c', cluster: { server: listener.url.replace('http:', 'https:') } }],
    users: [{ name: 'u', user: { token: 'mine' } }],
    contexts: [{ name: 'c', context: { cluster: 'c', user: 'u', namespace: 'shop' } }],
  };
  writeFileSync(KUBECONFIG, JSON.stringify(config));
  const variables = { KUBECONFIG, FISSION_ROUTER_INTERNAL_URL: listener.url, FISSION_STATESVC_URL: listener.url };
  return { ...(await isomer(line, variables).finally(() => listener.close(0))), asked };
}

const ids = Array.from({ length: 2500 }, (_, n) => `asyncinv/${n}`);

function deadLetters({ query, sent }) {
  if (sent) return { body: { count: sent.ids.length } };
  const from = Number(query.token ?? 0);
  const page = ids.slice(from, from + Math.min(Number(query.limit), 1000));
  const nextToken = page.length > 0 ? String(from + page.length) : undefined;
  return { body: { messages: page.map((id) => ({ id })), nextToken } };
}

test.each([
  ['--name a', 100, true],
  ['--limit 2000', 2000, true],
  ['--limit 2500', 2500, false],
  ['--all', 2500, false],
])(
  'dlq list %s pages to %d',
  async (flags, count, more) => {
    const { stdout, stderr } = await against(deadLetters, `fn dlq list -o json ${flags}`);
    expect(JSON.parse(stdout).map(({ id }) => id)).toEqual(ids.slice(0, count));
    expect(stderr.includes('There are more')).toBe(more);
  },
  60_000,
);

test("redrive --all sends each id once, with the user's token, namespace and function", async () => {
  const { stdout, asked } = await against(deadLetters, 'fn dlq redrive --all --name a');
  expect(stdout).toBe('redrove 2500 dead letters of function "a" in namespace "shop"\n');
  expect(asked.flatMap(({ sent }) => sent?.ids ?? [])).toEqual(ids);
  for (const each of asked) expect(each).toMatchObject({ token: 'mine', query: { namespace: 'shop', function: 'a' } });
});

const down = { status: 503, headers: { 'retry-after': '2' }, body: 'The store is down. Try again.\n' };
const call = (status, response) => ({
  body: { invocationId: 'asyncinv/1', function: 'a', attempts: 1, status, response },
});

test('a wait for a result outlasts a store that is down', async () => {
  const done = call('succeeded', { statusCode: 200, body: btoa('cut'), truncated: true });
  const answers = [call('queued'), down, call('running'), done];
  expect(await against((_, nth) => answers[nth - 1], 'fn result 1 --wait')).toMatchObject({
    code: 0,
    stdout: 'cut',
    stderr: expect.stringContaining('Only the first 3 bytes'),
  });
});

test.each([
  ['fn result 1', down, 1, 'answered 503: The store is down. Try again. Wait 2 s first.'],
  ['fn result 1 -t 30ms', down, 1, 'answered 503'],
  ['fn result 1 -t 30ms', call('queued', { statusCode: 500, body: btoa('old') }), 3, 'queued again after 1 attempt'],
  ['fn result 1', call('failed', { statusCode: 0, error: 'timed out' }), 2, 'It gave no answer: timed out.'],
  ['topic peek t', { status: 501, body: 'No store \x1b[2J' }, 1, 'answered 501: No store \\x1b[2J.'],
  ['fn dlq list', { body: '<html>' }, 1, "not the platform's JSON"],
])('%s, answered with %j, exits with %d', async (line, answer, code, message) => {
  expect(await against(() => answer, line)).toMatchObject({
    code,
    stdout: '',
    stderr: expect.stringContaining(message),
  });
});

test('state list follows the cursor, and keeps each key to one line', async () => {
  const pages = ({ query }) => ({
    body: query.cursor === 'a&b' ? { keys: ['c\nd'] } : { keys: ['a&b'], cursor: 'a&b' },
  });
  expect((await against(pages, 'fn state list --keyspace k')).stdout).toBe('a&b\nc\\nd\n');
});
