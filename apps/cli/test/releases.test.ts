import { functions } from '@isomer/api';
import { PlatformError } from '@isomer/service/errors';
import { pinned } from '../src/releases/pins.ts';
import { orphansAmong, packageUsers } from '../src/resources/references.ts';
import { dry, isomer } from './support.ts';

test.each([
  ['route create --url /a --function f --function-alias prod', 'HTTPTrigger', { alias: 'prod' }],
  ['tt create --cron @daily --function f --function-version 3', 'TimeTrigger', { version: 'f-v3' }],
  ['watch create --function f --function-version V3', 'KubernetesWatchTrigger', { version: 'f-v3' }],
  [
    'mqt create --mqtype statestore --topic a --function f --function-alias prod',
    'MessageQueueTrigger',
    { alias: 'prod' },
  ],
])('%s', async (line, kind, pin) => {
  expect((await dry(line))[kind].spec.functionref).toEqual({ type: 'name', name: 'f', ...pin });
});

test.each([
  ['f', {}, { alias: 'prod' }],
  ['g', {}, {}],
  ['f', { 'function-alias': '' }, {}],
  ['f', { 'function-version': 'f-v2' }, { version: 'f-v2' }],
])('an update of f:prod to function %s with %j gives %j', (name, flags, pin) => {
  const current = { type: 'name', name: 'f', alias: 'prod' };
  expect(pinned({ type: 'name', name }, current, flags)).toEqual({ type: 'name', name, ...pin });
});

test.each([
  ['route create --url /a --function f --function-alias a --function-version 1', 'do not go together'],
  ['route create --url /a --function f --weight 50 --function g --weight 50 --function-alias a', 'with weights cannot'],
  ['alias create prod --function f', 'stands for nothing'],
  ['alias create prod --function f --version 1 --weight 90', 'needs both'],
  ['alias create prod --function f --version 1 --secondary-version 2', 'needs both'],
  ['alias create f-v2 --function f --version 1', 'looks like the name of a version'],
  ['alias create prod --function f --package-digest abc', '64 hex digits'],
  ['fn create f --env node --pkg p --oci a.test/b --retain-versions 3', 'needs versioning'],
])('%s is refused', async (line, reason) => {
  expect(await isomer(`${line} --dry`)).toMatchObject({ code: 1, stderr: expect.stringContaining(reason) });
});

test('a Package that only a version names is no orphan, and a role without versions can still clean up', async () => {
  const all = ['live', 'published', 'spare'].map((name) => ({ metadata: { name, namespace: 'n' } }));
  const running = (name) => ({ package: { packageref: { name } } });
  const metadata = { namespace: 'n' };
  async function orphansWith(versions) {
    const list = async (kind) => (kind === functions ? [{ metadata, spec: running('live') }] : versions());
    return orphansAmong(all, await packageUsers({ list }, metadata));
  }
  expect(await orphansWith(() => [{ metadata, spec: { snapshot: running('published') } }])).toEqual(all.slice(2));
  expect(await orphansWith(() => Promise.reject(new PlatformError('FORBIDDEN', 'No.')))).toEqual(all.slice(1));
});
