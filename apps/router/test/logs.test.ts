import { createLogger } from '@isomer/service';
import { eventually } from '@isomer/service/testing';
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { open, startHarness } from './support/harness.ts';

const [traceId, spanId] = ['ab'.repeat(16), 'cd'.repeat(8)];
const headers = { 'X-Fission-Request-Id': 'r1', TraceParent: `00-${traceId}-${spanId}-01` };
const lines = [];
const linesWith = (fields) =>
  lines.filter((line) => Object.entries(fields).every(([key, value]) => line[key] === value));
const lineWith = (fields) =>
  eventually(() => {
    expect(linesWith(fields)).toHaveLength(1);
    return linesWith(fields)[0];
  });

let h;
beforeAll(async () => {
  const log = createLogger({ format: 'json', output: { write: (line) => lines.push(JSON.parse(line)) } });
  h = await startHarness({ ROUTER_ACCESS_LOG: 'true' }, { log });
});
afterAll(() => h.close());

test("a failed call's lines have its request, call and trace ids, though tracing is off", async () => {
  const { fn } = await h.serve({ relativeurl: '/cut' }, (req) => req.socket.destroy());
  const reply = await h.call('/cut?password=hunter2', { headers, method: 'POST', body: 'x' });
  const callId = reply.headers['x-isomer-call-id'];
  const ids = { requestId: 'r1', traceId, spanId, function: `default/${fn.metadata.name}` };
  expect(await lineWith({ callId, level: 'warn' })).toMatchObject(ids);
  expect(await lineWith({ callId, msg: 'request' })).toMatchObject({
    ...ids,
    method: 'POST',
    path: '/cut',
    status: 500,
  });
});

test("the access log has the router's own answers under the id that the caller got, and no probe or token", async () => {
  await h.call('/router-healthz');
  const missing = await h.call('/missing');
  await h.call('/isomer-callback/a.b.hunter2', { method: 'POST', headers });
  const requestId = missing.headers['x-fission-request-id'];
  expect(await lineWith({ path: '/missing' })).toMatchObject({ status: 404, requestId, client: '127.0.0.1' });
  expect(await lineWith({ path: '/isomer-callback/[redacted]' })).toMatchObject({ requestId: 'r1', traceId });
  expect(JSON.stringify(lines)).not.toMatch(/hunter2|healthz/);
});

test('a caller that leaves is logged as 499', async () => {
  const leaving = new AbortController();
  await h.serve({ relativeurl: '/slow' }, () => leaving.abort());
  await expect(open(h.url, '/slow', { signal: leaving.signal })).rejects.toThrow();
  expect(await lineWith({ path: '/slow' })).toMatchObject({ status: 499 });
});

test('there is no access log unless it is asked for', async () => {
  const quiet = await h.startRouter({ ROUTER_ACCESS_LOG: '' });
  await quiet.call('/quiet');
  await h.call('/loud');
  await lineWith({ path: '/loud' });
  expect(linesWith({ path: '/quiet' })).toEqual([]);
});
