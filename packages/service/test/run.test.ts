import { type ChildProcess, fork } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { afterEach, expect, test } from '@jest/globals';
import { QUICK_START_FROM_SOURCE } from '../../../e2e/support/quick-start.ts';
import { listen } from '../src/index.ts';
import { eventually } from '../src/testing.ts';

const children: ChildProcess[] = [];
afterEach(() => {
  for (const child of children.splice(0)) child.kill('SIGKILL');
});

async function launch(variables = {}) {
  const { url, port, close } = await listen(createServer(), { host: '127.0.0.1', port: 0 });
  await close();
  const env = { METRICS_HOST: '127.0.0.1', METRICS_PORT: String(port), SHUTDOWN_DELAY_SECONDS: '0', ...variables };
  const child = fork(join(import.meta.dirname, 'fixtures/service.ts'), {
    env,
    execArgv: QUICK_START_FROM_SOURCE,
    silent: true,
  });
  children.push(child);
  const steps: unknown[] = [];
  child.on('message', (step) => steps.push(step));
  const ended = Promise.all([once(child, 'exit'), child.stderr?.toArray()]).then(([[code, signal], chunks]) => ({
    code,
    signal,
    stderr: chunks?.join(''),
  }));
  const status = async (path: string) => (await fetch(url + path)).status;
  const reached = (step: string) => eventually(() => expect(steps).toContain(step));
  async function becomeReady() {
    await reached('starting');
    child.send('go on');
    await eventually(async () => expect(await status('/readyz')).toBe(200));
  }
  return { child, url, steps, ended, status, reached, becomeReady };
}

test.each(['SIGTERM', 'SIGINT'] as const)('a service is ready only between its start and %s', async (signal) => {
  const { child, url, ended, status, reached, becomeReady } = await launch();
  await reached('starting');
  expect([await status('/healthz'), await status('/readyz')]).toEqual([200, 503]);
  await becomeReady();
  expect(await (await fetch(`${url}/metrics`)).text()).toContain('process_cpu_seconds_total');

  child.kill(signal);
  await reached('stopping');
  expect([await status('/healthz'), await status('/readyz')]).toEqual([200, 503]);
  child.send('go on');
  const { code, stderr } = await ended;
  expect(code).toBe(0);
  expect(JSON.parse(stderr)).toMatchObject({ service: 'example', msg: 'ready' });
});

test('it is unready and sends clients away for a while before it stops, and a second signal ends it at once', async () => {
  const { child, steps, ended, status, becomeReady } = await launch({ SHUTDOWN_DELAY_SECONDS: '3600' });
  await becomeReady();
  await eventually(() => expect(steps).toHaveLength(2));
  const connection = async () => (await fetch(String(steps[1]))).headers.get('connection');
  expect(await connection()).toBe('keep-alive');
  child.kill('SIGTERM');
  await eventually(async () => expect(await status('/readyz')).toBe(503));
  expect(await connection()).toBe('close');
  child.kill('SIGINT');
  expect(await ended).toMatchObject({ signal: 'SIGINT' });
  expect(steps).not.toContain('stopping');
});

test('a failed start exits with 1, its cause and its hint', async () => {
  const { child, ended, reached } = await launch();
  await reached('starting');
  child.send('fail');
  const { code, stderr } = await ended;
  expect(code).toBe(1);
  expect(JSON.parse(stderr)).toMatchObject({ level: 'error', service: 'example', msg: 'starting failed. Mend it.' });
});

test("a crash, a warning and a library's output are JSON lines without secrets too", async () => {
  const { child, ended, reached } = await launch({ AUTH_PASSWORD: 'hunter2-hunter2' });
  await reached('starting');
  child.send('crash');
  const { code, stderr } = await ended;
  expect([
    code,
    ...stderr
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line)),
  ]).toMatchObject([
    1,
    { level: 'error', msg: 'A library says no [redacted]' },
    { level: 'warn', msg: 'careful' },
    { level: 'error', msg: 'no [redacted]', err: { stack: expect.stringContaining('fixtures/service.ts') } },
  ]);
  expect(stderr).not.toMatch(/hunter2|on-the-error/);
});

test('bad settings stop it before it starts', async () => {
  const { steps, ended } = await launch({ LOG_LEVEL: 'loud', METRICS_PORT: 'eighty' });
  expect(await ended).toMatchObject({ code: 1, stderr: expect.stringMatching(/LOG_LEVEL.*METRICS_PORT/s) });
  expect(steps).toEqual([]);
});
