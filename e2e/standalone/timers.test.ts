// Time triggers with real processes: `isomer up`, and replicas of the service that are killed.
import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { eventually } from '@isomer/service/testing';
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { QUICK_START_FROM_SOURCE } from '../support/quick-start.ts';
import { User } from './cli-support.ts';

const SERVICE = fileURLToPath(new URL('../../apps/event-trigger/src/main.ts', import.meta.url));
const user = new User({ resident: true });
const variables = { EVENT_LEASE_SECONDS: '1' };
const [file, mended] = [join(user.folder, 'calls'), join(user.folder, 'mended')];
const replicas: ChildProcess[] = [];
let platform: Awaited<ReturnType<User['up']>>;

const HANDLER = `
const fs = require('node:fs');
module.exports = async ({ request: { method, headers } }) => {
  fs.appendFileSync(${JSON.stringify(file)}, JSON.stringify({ method, ...headers }) + '\\n');
  const fails = headers['x-fission-timer-name'] === 'nightly' && !fs.existsSync(${JSON.stringify(mended)});
  return fails ? { status: 500, body: 'no data' } : { status: 200, body: 'done' };
};`;

type Call = Record<string, string>;

function callsOf(name: string): Call[] {
  const lines = existsSync(file) ? readFileSync(file, 'utf8').split('\n').slice(0, -1) : [];
  return lines.map((line) => JSON.parse(line)).filter((call) => call['x-fission-timer-name'] === name);
}

/** A kill during a call repeats it, under its id. So each may cost one repeat, and none may cost a tick. */
function expectSteadyBeat(calls: Call[], periodMs: number, kills: number): void {
  const ticks = new Map(calls.map((call) => [call['ce-id'], Date.parse(call['ce-time'] ?? '')]));
  const times = [...ticks.values()];
  expect(times).toEqual(times.map((_, n) => (times[0] ?? 0) + n * periodMs));
  expect(calls.length - ticks.size).toBeLessThanOrEqual(kills);
}

async function kill(child: ChildProcess): Promise<void> {
  if (child.kill('SIGKILL')) await once(child, 'exit');
}

beforeAll(async () => {
  user.write({ 'job.js': HANDLER });
  platform = await user.up('', { variables });
  await user.ok('deploy job.js');
}, 120_000);
afterAll(async () => {
  await Promise.all(replicas.map(kill));
  await user.leave();
});

test('tt run fires a trigger now, and its dead letter can be redriven', async () => {
  await user.ok('tt create nightly --function job --cron @yearly --method put --maxretries 0');
  expect(await user.run('tt run nightly')).toMatchObject({ code: 1, stderr: expect.stringContaining('answered 500') });
  expect(callsOf('nightly')).toMatchObject([{ method: 'PUT', 'x-fission-timer-manual': 'true' }]);
  const id = callsOf('nightly')[0]?.['x-fission-event-id'];
  const [letter] = await user.json('fn dlq list --queue timer --name nightly');
  expect(letter).toMatchObject({ trigger: 'nightly', reason: 'retries exhausted' });
  expect(await user.json(`fn dlq show ${letter.id}`)).toMatchObject({
    event: { id },
    response: { body: btoa('no data') },
  });
  user.write({ mended: '' });
  await user.ok(`fn dlq redrive ${letter.id}`);
  expect(await user.ok('tt run nightly')).toBe("trigger 'nightly' ran: function 'job' answered 200");
  expect(callsOf('nightly').map((call) => call['ce-id'] === id)).toEqual([true, true, false]);
  expect(await user.ok('tt list')).toMatch(/nightly +@yearly +job +True +Succeeded \(200\).*-01-01T00:00:00Z/);
  expect(await user.run('watch create pods --function job')).toMatchObject({
    code: 0,
    stderr: expect.stringContaining('NeedsCluster'),
  });
}, 120_000);

test('@every keeps its beat through kill -9 of the platform', async () => {
  await user.ok(['tt', 'update', 'nightly', '--cron', '@every 1s', '--missed-ticks', 'all']);
  const ticks = () => callsOf('nightly').filter((call) => !call['x-fission-timer-manual']);
  await eventually(() => expect(ticks()).not.toEqual([]));
  await kill(platform.child);
  platform = await user.up('', { variables });
  const restartedAt = Date.now();
  await eventually(() => expect(Date.parse(ticks().at(-1)?.['ce-time'] ?? '')).toBeGreaterThan(restartedAt), 60_000);
  await user.ok('tt delete nightly');
  expectSteadyBeat(ticks(), 1000, 1);
}, 120_000);

test('of two replicas, each is killed in turn, and every tick is called once', async () => {
  // They borrow the platform's API server, but have a store and a router of their own.
  const calls: Call[] = [];
  await using router = createServer((request, response) => {
    calls.push(request.headers as Call);
    response.writeHead(204).end();
  });
  await once(router.listen(0, '127.0.0.1'), 'listening');
  const env = {
    ...variables,
    KUBECONFIG: join(user.home, 'kubeconfig'),
    POD_NAMESPACE: 'default',
    FISSION_RESOURCE_NAMESPACES: 'default',
    FISSION_INTERNAL_AUTH_SECRET: 'm'.repeat(32),
    STATESTORE_DSN: join(user.folder, 'replicas.db'),
    ROUTER_INTERNAL_URL: `http://127.0.0.1:${(router.address() as AddressInfo).port}`,
    METRICS_HOST: '127.0.0.1',
    METRICS_PORT: '0',
  };
  const startReplica = () =>
    replicas.push(spawn(process.execPath, [...QUICK_START_FROM_SOURCE, SERVICE], { env, stdio: 'ignore' }));
  const seesNewTick = (since = Date.now()) =>
    eventually(() => expect(Date.parse(calls.at(-1)?.['ce-time'] ?? '')).toBeGreaterThan(since), 60_000);
  startReplica();
  startReplica();
  await user.ok(['tt', 'create', 'beat', '--function', 'job', '--cron', '* * * * * *', '--missed-ticks', 'all']);
  for (const replica of [...replicas]) {
    await seesNewTick();
    await kill(replica);
    if (replicas.length === 2) startReplica();
  }
  await seesNewTick();
  await Promise.all(replicas.map(kill));
  expectSteadyBeat(calls, 1000, 2);
}, 180_000);
