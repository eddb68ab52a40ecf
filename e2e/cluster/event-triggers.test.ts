// Time and watch triggers under the chart's roles and network policies, and against a real API server.
import { beforeAll, expect, test } from '@jest/globals';
import { eventually } from '../support/patience.ts';
import { useStage } from '../support/stage.ts';
import { isomer, kubectl } from './support/index.ts';

const t = useStage('events', { poolsize: 1 });

/** Keeps a line for each call of a trigger, and shows them to any other caller. */
const RECORDER = `const lines = [];
module.exports = async ({ request: { headers, body } }) => {
  const change = [headers['x-kubernetes-event-type'], headers['x-kubernetes-object-type'], body?.metadata?.name];
  if (headers['ce-id']) lines.push(headers['x-fission-timer-name'] ?? change.join(' '));
  return { status: 200, body: lines.join('\\n') };
};`;

const inNamespace = (line) => kubectl(...line.split(' '), '--namespace', t.namespace);
async function ok(line) {
  const outcome = await isomer([...(Array.isArray(line) ? line : line.split(' ')), '--namespace', t.namespace]);
  expect(outcome).toMatchObject({ code: 0 });
  return outcome.stdout.trim();
}

let fn;
const recorded = async () => (await fn.call()).text.split('\n');
beforeAll(async () => {
  fn = await t.deploy('recorder', RECORDER, { concurrency: 1, requestsPerPod: 50 });
});

test('a schedule fires, tt run has its result, and the status holds both', async () => {
  await ok(['tt', 'create', 'beat', '--function', 'recorder', '--cron', '@every 1s']);
  await eventually(async () => expect(await recorded()).toContain('beat'));
  expect(await ok('tt run beat')).toContain('answered 200');
  const { status } = JSON.parse(await ok('tt get beat -o json'));
  expect(status).toMatchObject({ nextTickTime: expect.any(String), lastManualRun: { result: 'Succeeded' } });
  await ok('tt delete beat');
});

test('a watch sends the changes of the Services that have its labels, in order', async () => {
  await ok('watch create services --function recorder --type service --labels app=watched');
  for (const name of ['ignored', 'watched']) await inNamespace(`create service clusterip ${name} --tcp=80`);
  await inNamespace('annotate service watched seen=yes');
  await inNamespace('delete service ignored watched');
  await eventually(async () => {
    const changes = (await recorded()).filter((line) => line.includes(' Service '));
    expect(changes).toEqual(['ADDED Service watched', 'MODIFIED Service watched', 'DELETED Service watched']);
  });
});

test('the service may watch each of the other kinds', async () => {
  const types = ['pod', 'job', 'replicationcontroller'];
  await Promise.all(
    types.map((type) => ok(`watch create ${type} --function recorder --type ${type} --labels app=none`)),
  );
  await inNamespace('wait kuberneteswatchtriggers --all --for=condition=Ready --timeout=10s');
});
