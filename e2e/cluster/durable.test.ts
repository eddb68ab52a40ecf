// Asynchronous calls, topics and state on the bundled PostgreSQL, and what becomes of them while it is away.
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { closedGate } from '../support/gate.ts';
import { eventually } from '../support/patience.ts';
import { useStage } from '../support/stage.ts';
import { failed } from '../support/traffic.ts';
import { attempt, isomer, kubectl, PLATFORM_NAMESPACE, readyPods } from './support/index.ts';

const t = useStage('durable', { poolsize: 1 });

/** Keeps each word that it is sent. It fails at once on `?refuse`, and waits for `?gate`. */
const KEEPER = `module.exports = async ({ request: { query, body }, state }) => {
  if (query.refuse) return { status: 422, body: 'refused' };
  if (query.gate) await fetch(query.gate);
  if (body?.word) await state.set(body.word, 'kept', { as: 'text' });
  return { status: 200, body: 'got ' + (body?.word ?? 'nothing') };
};`;
const ASYNC = { method: 'POST', headers: { 'x-fission-invoke-mode': 'async' } };

const platform = (...args) => kubectl('--namespace', PLATFORM_NAMESPACE, ...args);
const scaleDatabase = (replicas) => platform('scale', 'statefulset/statestore', `--replicas=${replicas}`);
const cli = (line) => isomer([...line.split(' '), '--namespace', t.namespace]);
async function ok(line) {
  const outcome = await cli(line);
  expect(outcome).toMatchObject({ code: 0 });
  return outcome.stdout.trim();
}

let fn;
beforeAll(async () => {
  fn = await t.deploy('keeper', KEEPER, { state: {}, concurrency: 1, requestsPerPod: 50 });
  await ok('mqt create words --mqtype statestore --topic words --function keeper --resptopic replies');
});
afterAll(() => scaleDatabase(1));

test('an asynchronous call has its result, and one that fails is a dead letter', async () => {
  const [good, bad] = await Promise.all([
    ok('fn test keeper --async --method POST -H content-type:application/json -b {"word":"queued"}'),
    ok('fn test keeper --async -q refuse=1'),
  ]);
  expect(await Promise.all([good, bad].map((id) => cli(`fn result ${id} --wait`)))).toMatchObject([
    { code: 0, stdout: 'got queued' },
    { code: 2, stdout: 'refused' },
  ]);
  expect(JSON.parse(await ok('fn dlq list -o json'))).toMatchObject([{ id: bad, reason: 'http_4xx' }]);
});

test("a topic's event reaches its function, and the trigger says that it is ready", async () => {
  await ok('topic publish words --data {"word":"published"}');
  await eventually(async () => expect(await ok('topic peek replies')).toContain('got published'));
  await kubectl('wait', 'messagequeuetrigger/words', '--for=condition=Ready', '--namespace', t.namespace);
});

test('the database trusts no connection, not even from its own pod, where a port-forward would come from', async () => {
  const connect = (user) =>
    attempt('kubectl', [
      ...['exec', '--namespace', PLATFORM_NAMESPACE, 'statestore-0', '--'],
      ...['psql', '--no-password', `postgres://${user}@127.0.0.1/isomer`, '--command=select 1'],
    ]);
  const [owner, superuser] = await Promise.all([connect('isomer:wrong'), connect('postgres')]);
  expect(owner.stderr).toContain('password authentication failed');
  expect(superuser.stderr).toContain('no pg_hba.conf entry');
});

test('without the database, calls go on and durable ones are told to retry; then nothing is lost', async () => {
  await using gate = await closedGate(t.target.testHost);
  const { invocationId } = JSON.parse((await fn.call(`?${new URLSearchParams({ gate: gate.url })}`, ASYNC)).text);
  await eventually(() => expect(gate.arrivals).toBe(1));
  const services = () => readyPods('svc,svc!=statestore');
  const before = await services();

  const { replies } = await fn.underLoad(2, async () => {
    await scaleDatabase(0);
    await platform('wait', '--for=delete', 'pod/statestore-0', '--timeout=100s');
    gate.open();
    const refusal = await fetch(fn.nextUrl(), ASYNC);
    expect([refusal.status, refusal.headers.get('retry-after')]).toEqual([503, expect.stringMatching(/^\d+$/)]);
    for (const outcome of await Promise.all(['fn state list keeper', 'topic publish words --data {}'].map(cli))) {
      expect(outcome).toMatchObject({ code: 1, stderr: expect.stringMatching(/503.*Wait \d+ s/s) });
    }
    expect(await services()).toEqual(before);
    await scaleDatabase(1);
    await platform('rollout', 'status', 'statefulset/statestore', '--timeout=100s');
  });
  expect(failed(replies)).toEqual([]);
  // It was not killed while waiting for the services to hang up.
  expect(await platform('logs', 'statestore-0')).not.toMatch(/not properly shut down/);

  await eventually(async () => expect(await ok(`fn result ${invocationId} --wait`)).toBe('got nothing'));
  await eventually(() => ok('topic publish words --data {"word":"later"}'));
  await eventually(async () => expect(await ok('fn state list keeper')).toBe('later\npublished\nqueued'));
});

test('deleting the function empties its keyspace', async () => {
  await kubectl('delete', 'function', 'keeper', '--namespace', t.namespace, '--timeout=60s');
  expect(await ok('fn state list --keyspace keeper')).toBe('');
});
