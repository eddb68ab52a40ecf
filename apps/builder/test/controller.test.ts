import { existsSync } from 'node:fs';
import { mkdir, readdir, readFile, rm, symlink, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { environments, functions, packages, secrets, tenants } from '@isomer/api';
import { packDirectory } from '@isomer/archive';
import { findCondition } from '@isomer/k8s-conditions';
import { buildLogPath } from '@isomer/protocol/builder-api';
import { USER_TOKEN_HEADER } from '@isomer/protocol/discovery';
import { PlatformError } from '@isomer/service';
import { eventually } from '@isomer/service/testing';
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { MAX_STARTS } from '../src/reconciler.ts';
import { startHarness } from './support/harness.ts';

let h: Awaited<ReturnType<typeof startHarness>>;
beforeAll(async () => {
  h = await startHarness();
  await Promise.all(['a', 'b'].map((namespace) => h.addNamespace(namespace)));
});
afterAll(() => h.stop());

const COPY = 'cp -R "$SRC_PKG" "$DEPLOY_PKG"';
const path = (name: string) => join(h.directory, name);
const until = (gate: string) => `until [ -e ${path(gate)} ]; do sleep 0.02; done`;
const open = (gate: string) => writeFile(path(gate), '');
const counted = (name: string) => `echo >>${path(name)}`;
const count = async (name: string) => (await readFile(path(name))).length;
const logOf = ({ namespace, name }, token = h.token) =>
  fetch(h.builder.url + buildLogPath(namespace, name), { headers: { [USER_TOKEN_HEADER]: token } });

/** The process of a build that ran `echo $! >FILE`. A zombie counts as gone, since nothing here may reap it. */
async function runningChild(file: string) {
  const pid = await eventually(async () => /\d+/.exec(await readFile(path(file), 'utf8'))[0]);
  const state = () => readFile(`/proc/${pid}/stat`, 'utf8').catch(() => ') Z');
  return { ended: () => eventually(async () => expect(await state()).toContain(') Z')) };
}

test("a build writes the deployment, Fission's status and its functions' stamp, and a failed one leaves them", async () => {
  const packageref = { namespace: 'a', name: 'app' };
  const fn = {
    metadata: packageref,
    spec: { environment: { namespace: 'a', name: 'node' }, package: { packageref }, InvokeStrategy: {} },
  };
  await h.client.create(functions, fn);
  const ref = await h.create('a', 'app', `echo out; echo err >&2; env >made; ${COPY}`);
  const built = await h.reached(ref, 'BuildSucceeded');
  expect(built.status).toMatchObject({
    buildstatus: 'succeeded',
    buildlog: expect.stringMatching(/^out\nerr\nBuilt in /),
    contentHash: expect.stringMatching(/^sha256:/),
    lastUpdateTimestamp: expect.any(String),
  });
  expect(await h.builtFile(built, 'made')).not.toContain('not for builds');
  expect((await h.client.get(functions, ref)).spec.package.packageref.resourceversion).toMatch(/^\d+$/);

  await h.client.patch(packages, ref, { spec: { source: await h.sourceOf('printf oops; exit 3') } });
  const failed = await h.reached(ref, 'BuildFailed');
  expect(failed.status.buildlog).toBe('oops\nThe command "./build.sh" exited with status 3.\n');
  expect(failed.spec.deployment).toEqual(built.spec.deployment);
  await eventually(async () => {
    const { status } = await h.client.get(functions, ref);
    expect(findCondition(status.conditions, 'PackageReady').reason).toBe('PackageBuildFailed');
  });
});

test('identical source is built once in a namespace, unless it is asked for or the result is gone', async () => {
  const script = `${counted('runs')}; ${COPY}`;
  const built = (ref) => h.reached(ref, 'BuildSucceeded');
  const [one, two] = await Promise.all(['one', 'two'].map((name) => h.create('a', name, script).then(built)));
  expect([await count('runs'), two.spec.deployment]).toEqual([1, one.spec.deployment]);
  await h.restart();
  await built(await h.create('a', 'three', script));
  expect(await count('runs')).toBe(1);
  await built(await h.create('b', 'one', script));
  expect(await count('runs')).toBe(2);
  await rm(h.archiveOf(one));
  await built(await h.create('a', 'four', script));
  expect(await count('runs')).toBe(3);
  await h.client.patchStatus(packages, one.metadata, { status: { buildstatus: 'pending' } });
  await eventually(async () => expect((await built(one.metadata)).status.buildstatus).toBe('succeeded'));
  expect(await count('runs')).toBe(4);
});

test('a build waits for a builder, gets its variables, and is not reused once their Secret has changed', async () => {
  const env = [{ name: 'TOKEN', valueFrom: { secretKeyRef: { name: 'npm', key: 'token' } } }];
  await h.addNamespace('vars', { image: '', container: { name: 'builder', env } });
  const script = `printf %s "$TOKEN" >token; ${COPY}`;
  const ref = await h.create('vars', 'first', script);
  expect((await h.reached(ref, 'NoBuilder')).status.buildstatus).toBe('pending');
  await h.client.patch(environments, { ...ref, name: 'node' }, { spec: { builder: { image: 'node-builder' } } });
  expect((await h.reached(ref, 'BuildFailed')).status.buildlog).toContain('There is no Secret "npm"');

  const metadata = { ...ref, name: 'npm' };
  await h.client.create(secrets, { metadata, stringData: { token: 'old' } });
  await h.client.patchStatus(packages, ref, { status: { buildstatus: 'pending' } });
  expect(await h.builtFile(await h.reached(ref, 'BuildSucceeded'), 'token')).toBe('old');
  await h.client.replace(secrets, { metadata, stringData: { token: 'new' } });
  expect(await h.builtFile(await h.reached(await h.create('vars', 'next', script), 'BuildSucceeded'), 'token')).toBe(
    'new',
  );
});

test('a build that writes 10 MB to standard error finishes, with the start and the end of its log', async () => {
  const ref = await h.create('a', 'loud', `echo first; yes noise | head -c 10000000 >&2; echo last; ${COPY}`);
  const { buildlog } = (await h.reached(ref, 'BuildSucceeded')).status;
  expect(buildlog).toMatch(/^first\n.*characters are left out.*last\nBuilt in/s);
  expect(buildlog.length).toBeLessThan(66_000);
});

test('a build that hangs holds up only its own namespace, can be followed, and times out with its log', async () => {
  const ref = await h.create('a', 'hung', `echo so far; sleep 60 & echo $! >${path('hung')}; wait`);
  const child = await runningChild('hung');
  expect((await logOf(ref, 'wrong')).status).toBe(401);
  const live = await logOf(ref);
  const queued = await h.create('a', 'queued', COPY);
  await h.reached(queued, 'BuildPending');
  const excess = await h.create('a', 'excess', COPY);
  await h.reached(excess, 'QueueFull');
  await h.client.delete(packages, excess);
  await h.reached(await h.create('b', 'free', COPY), 'BuildSucceeded');
  expect(await h.builder.registry.metrics()).toMatch(/isomer_builds_waiting 1\n.*isomer_builds_running 1\n/s);

  h.timeUp();
  const { buildlog } = (await h.reached(ref, 'BuildFailed')).status;
  expect(buildlog).toMatch(/^so far\nThe build was stopped at its time limit/);
  const pieces = (await live.text()).trim().split('\n');
  expect(pieces.map((line) => JSON.parse(line).text).join('')).toBe(buildlog);
  expect((await logOf(ref)).status).toBe(404);
  await child.ended();
  await h.reached(queued, 'BuildSucceeded');
  expect(await h.builder.registry.metrics()).toContain('isomer_builds_total{outcome="timed_out"} 1');
});

test('new source ends the build of the old, and so does deleting the package', async () => {
  const hanging = (name: string) => `sleep 60 & echo $! >${path(name)}; wait`;
  const ref = await h.create('a', 'edited', hanging('old'));
  const old = await runningChild('old');
  await h.client.patch(packages, ref, { spec: { source: await h.sourceOf(hanging('new')) } });
  const next = await runningChild('new');
  await old.ended();
  await h.client.delete(packages, ref);
  await next.ended();
  await eventually(async () => expect(await readdir(path('builds'))).toEqual([]));
});

test.each([
  ['true', {}, 'left nothing at $DEPLOY_PKG'],
  [`head -c 1100000 /dev/zero >big; ${COPY}`, {}, 'The result is over the limit of 1 MiB'],
  ['yes | head -c 4000000 >big; sleep 60', {}, 'take over 3 times the limit'],
  [`ln -s ../../shared x; ${COPY}`, {}, 'Cannot pack "x"'],
  [COPY, { buildcmd: 'npm ci && build' }, 'no shell runs it'],
  [COPY, { buildcmd: 'build.sh' }, 'as in ./build.sh'],
  [COPY, { source: { literal: Buffer.from('PK\x03\x04 cut short').toString('base64') } }, 'cut short'],
  [COPY, { source: { oci: { image: 'example.test/code' } } }, 'An image cannot be the source'],
])('%s with %j fails, and says why', async (script, more, message) => {
  const ref = await h.create('b', `bad-${crypto.randomUUID()}`, script, more);
  expect((await h.reached(ref, 'BuildFailed')).status.buildlog).toContain(message);
});

test("a source's links and Windows paths are kept, and an entry that escapes it is refused", async () => {
  const folder = path('odd');
  await mkdir(join(folder, 'zz'), { recursive: true });
  await writeFile(join(folder, 'zz/tool'), 'found');
  await symlink('zz', join(folder, 'link'));
  await packDirectory(folder, {}, `${folder}.zip`);
  const zip = await readFile(`${folder}.zip`, 'latin1');
  const renamed = (name: string) => ({ buildcmd: 'build', source: { literal: btoa(zip.replaceAll('zz/tool', name)) } });
  const built = await h.reached(await h.create('b', 'odd', '', renamed('zz\\tool')), 'BuildSucceeded');
  expect(await h.builtFile(built, 'link/tool')).toBe('found');
  const refused = await h.reached(await h.create('b', 'escaping', '', renamed('../tool')), 'BuildFailed');
  expect(refused.status.buildlog).toContain('../tool');
});

test("a fault of the platform's is tried again, and a full quota is not", async () => {
  h.storage.faults.push(new PlatformError('STORAGE_BUSY', 'Busy.'), new PlatformError('QUOTA_EXCEEDED', 'No room.'));
  const { status } = await h.reached(await h.create('a', 'faulty', `: faulty; ${COPY}`), 'BuildFailed');
  expect(status.buildlog).toBe('Busy. The build starts again in 1 s.\nNo room.\n');
});

test('a build starts again after a restart, but not for ever', async () => {
  const lucky = await h.create('a', 'lucky', `${until('go')}; ${COPY}`);
  const doomed = await h.create('b', 'doomed', `${counted('starts')}; sleep 60`);
  await h.reached(lucky, 'BuildRunning');
  for (let starts = 1; starts <= MAX_STARTS; starts++) {
    await eventually(async () => expect(await count('starts')).toBe(starts));
    await h.restart(starts === 1 ? () => open('go') : undefined);
    if (starts === 1) await h.reached(lucky, 'BuildSucceeded');
  }
  expect((await h.reached(doomed, 'BuildFailed')).status.buildlog).toContain('The builder restarted during each of 5');
});

test("a suspended tenant's build is stopped, and runs when it is resumed", async () => {
  await h.addNamespace('shop');
  const tenant = await h.client.create(tenants, { metadata: { name: 'shop' }, spec: { namespace: 'shop' } });
  const admitted = {
    type: 'Admitted',
    status: 'True',
    reason: 'Admitted',
    message: '',
    lastTransitionTime: '2026-01-01T00:00:00Z',
  };
  await h.client.patchStatus(tenants, tenant.metadata, { status: { conditions: [admitted] } });
  const ref = await h.create(
    'shop',
    'app',
    `echo $$ >${path('shop')}; ${until('resumed')}; ${counted('done')}; ${COPY}`,
  );
  const child = await runningChild('shop');
  await h.client.patch(tenants, tenant.metadata, { spec: { suspended: true } });
  await h.reached(ref, 'TenantSuspended');
  await child.ended();
  await open('resumed');
  expect(existsSync(path('done'))).toBe(false);
  await h.client.patch(tenants, tenant.metadata, { spec: { suspended: false } });
  await h.reached(ref, 'BuildSucceeded');
});
