// What a healthy platform cannot quickly be made to do to someone who follows a run.
import { createServer } from 'node:http';
import { listen } from '@isomer/service';
import { expect, test } from '@jest/globals';
import { startMockCluster } from './mock-cluster.ts';

const event = (seq, type, more) => ({ seq, type, at: '2026-01-01T09:00:00.000Z', ...more });
const started = [event(1, 'RunStarted'), event(2, 'StepScheduled', { state: 'pay' })];

/** Each reply of the workflow service is events or a status code, and the last is repeated. */
async function watch({ replies, status = {}, uids = ['u'], flags = '' }) {
  const next = (list) => (list.length > 1 ? list.shift() : list[0]);
  const asked = [];
  const cluster = await startMockCluster(() => ({ metadata: { name: 'r', uid: next(uids) }, spec: {}, status }));
  const server = createServer((request, response) => {
    const reply = next(replies);
    asked.push(request.url.replace('/history/acme/r?uid=u', ''));
    response.writeHead(Array.isArray(reply) ? 200 : reply).end(JSON.stringify(reply));
  });
  const service = await listen(server, { host: '127.0.0.1', port: 0 });
  try {
    return { ...(await cluster.run(`wf runs watch r${flags}`, { FISSION_WORKFLOW_URL: service.url })), asked };
  } finally {
    await Promise.all([cluster.close(), service.close(0)]);
  }
}

test('it outlasts an outage, asks only for what is new, and fetches a large result', async () => {
  const ending = (more) => [event(3, 'RunSucceeded', more)];
  const replies = [404, started, 503, 503, ending({ outputRef: 'x' }), ending({ output: 'large' })];
  const { code, stdout, stderr, asked } = await watch({ replies });
  expect([code, stdout]).toEqual([0, '"large"\n']);
  expect(stderr.match(/pay: started|Trying again/g)).toEqual(['pay: started', 'Trying again']);
  expect(asked).toEqual(['', '', '&after=2', '&after=2', '&after=2', '&io=true&after=2']);
});

const heldUp = { conditions: [{ type: 'Progressing', status: 'False', reason: 'R', message: 'No such function.' }] };
test.each([
  ['has no history', { replies: [404], status: { phase: 'Failed', errorType: 'Gone' } }, 2, 'ended as Failed: Gone'],
  ['is deleted and made again', { replies: [started, []], uids: ['u', 'u', 'other'] }, 1, 'has been deleted'],
  ['is held up', { replies: [started, []], status: heldUp, flags: ' --timeout 0' }, 3, 'held up. No such function.'],
  [
    'was resumed, and whose status lags',
    { replies: [started], status: { phase: 'Failed' }, flags: ' --timeout 0' },
    3,
    'has not ended',
  ],
  ['is not ours to read', { replies: [403] }, 1, 'answered 403'],
])('a run that %s', async (_, scene, code, text) => {
  expect(await watch(scene)).toMatchObject({ code, stdout: '', stderr: expect.stringContaining(text) });
});
