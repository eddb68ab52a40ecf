import { targetsOf } from '@isomer/platform-client/routes';
import { expect, test } from '@jest/globals';
import { dry, isomer } from './support.ts';

test("tt create writes Fission's spec, and our settings as annotations", async () => {
  const plain = await dry('timer create --name nightly --function report --cron @daily');
  expect(plain.TimeTrigger.spec).toEqual({
    ...{ cron: '@daily', method: 'POST', subpath: '/' },
    functionref: { type: 'name', name: 'report' },
  });
  expect(plain.TimeTrigger.metadata).toEqual({ name: 'nightly', namespace: 'default' });
  const set = await dry('tt create --function report --cron @daily --missed-ticks skip --allow-overlap --maxretries 0');
  expect(set.TimeTrigger.metadata.annotations).toEqual({
    'isomer.dev/missed-ticks': 'skip',
    'isomer.dev/allow-overlap': 'true',
    'isomer.dev/max-retries': '0',
  });
});

test('a bad schedule is refused, and one that never fires gets a warning', async () => {
  const create = (cron) => isomer(['tt', 'create', '--function', 'report', '--dry', '--cron', cron]);
  expect(await create('0 0 * * 7')).toMatchObject({
    code: 1,
    stdout: '',
    stderr: expect.stringContaining('sun to sat'),
  });
  expect(await create('0 0 30 2 *')).toMatchObject({ code: 0, stderr: expect.stringContaining('never fires') });
});

test("showschedule prints ticks in the schedule's zone, with no platform", async () => {
  const { stdout } = await isomer(['tt', 'show', '--cron', 'TZ=Asia/Tokyo 0 1 * * *', '--round', '2']);
  expect(stdout).toMatch(/^(\d{4}-\d\d-\d\dT01:00:00\+09:00\n){2}$/);
});

test('watch create watches its own namespace, and pods unless told', async () => {
  expect((await dry('w create --function audit')).KubernetesWatchTrigger.spec.type).toBe('pod');
  const { KubernetesWatchTrigger } = await dry('watch create --function audit --type Job --labels a=b,c=d -n shop');
  expect(KubernetesWatchTrigger.spec).toMatchObject({
    namespace: 'shop',
    type: 'job',
    labelselector: { a: 'b', c: 'd' },
  });
});

test.each([
  ['route create --url /orders', 'HTTPTrigger'],
  ['tt create --cron @daily', 'TimeTrigger'],
  ['mqt create --mqtype statestore --topic orders', 'MessageQueueTrigger'],
  ['watch create', 'KubernetesWatchTrigger'],
])('%s takes --workflow in place of --function', async (line, kind) => {
  const { spec } = (await dry(`${line} --workflow order`))[kind];
  expect(spec.functionref).toEqual({ type: 'workflow', name: 'order' });
  expect(spec.methods).toEqual(kind === 'HTTPTrigger' ? ['POST'] : undefined);
  for (const [flags, text] of [
    ['', 'Give --function or --workflow'],
    [' --workflow order --function pay', 'do not go together'],
    [' --workflow order --function-alias prod', 'no aliases or versions'],
  ]) {
    expect(await isomer(`${line} --dry${flags}`.split(' '))).toMatchObject({
      code: 1,
      stderr: expect.stringContaining(text),
    });
  }
});

test("a workflow's route is no route of the function with that name", async () => {
  expect(targetsOf((await dry('route create --url /a --workflow order')).HTTPTrigger)).toEqual([]);
});
