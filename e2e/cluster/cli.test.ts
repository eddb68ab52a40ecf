// The CLI as two developers use it, who have the chart's roles and no more: one has a certificate, one a token.
import { randomBytes } from 'node:crypto';
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { eventually } from '@isomer/service/testing';
import { afterAll, beforeAll, expect, jest, test } from '@jest/globals';
import { imageOf, isomer, kubectl, PLATFORM_NAMESPACE, useNamespace } from './support/index.ts';
import { certifiedUser, kubeconfigFor } from './support/users.ts';

jest.setTimeout(240_000);
const PATIENCE_MS = 90_000;

const home = useNamespace('cli');
const elsewhere = useNamespace('cli-other');
const folder = mkdtempSync(join(tmpdir(), 'isomer-cli-'));
const kubeconfigs = { certificate: '', token: '', stranger: '' };

const as = (who: keyof typeof kubeconfigs, line: string | string[], namespace = home) =>
  namespace.isomer(Array.isArray(line) ? line : line.split(' '), {
    cwd: folder,
    env: { KUBECONFIG: kubeconfigs[who] },
  });

async function ok(...args: Parameters<typeof as>): Promise<string> {
  const { code, stdout, stderr } = await as(...args);
  if (code !== 0) throw new Error(`isomer ${args[1]} ended with ${code}:\n${stderr}${stdout}`);
  return stdout;
}

async function findingsOf(outcome: Promise<{ code: number; stdout: string }>) {
  const { code, stdout } = await outcome;
  const { findings } = JSON.parse(stdout) as { findings: { check: string; status: string; message: string }[] };
  return { code, findings, failures: findings.filter(({ status }) => status === 'failed') };
}

async function tokenUser(account: string) {
  await home.kubectl('create', 'serviceaccount', account);
  return { token: (await home.kubectl('create', 'token', account)).trim() };
}

beforeAll(async () => {
  const developers = [`--group=${home.name}`, `--serviceaccount=${home.name}:developer`];
  const [certified, developer, stranger] = await Promise.all([
    certifiedUser(folder, `${home.name}-ada`, home.name),
    tokenUser('developer'),
    tokenUser('stranger'),
    home.kubectl('create', 'rolebinding', 'developers', '--clusterrole=isomer-developer', ...developers),
    kubectl('create', 'rolebinding', home.name, '-n', PLATFORM_NAMESPACE, '--role=isomer-cli', ...developers),
  ]);
  kubeconfigs.certificate = await kubeconfigFor(folder, certified);
  kubeconfigs.token = await kubeconfigFor(folder, developer);
  kubeconfigs.stranger = await kubeconfigFor(folder, stranger);

  mkdirSync(join(folder, 'app'));
  writeFileSync(join(folder, 'app/blob'), randomBytes(3 * 2 ** 20));
  writeFileSync(
    join(folder, 'app/index.js'),
    `module.exports = async ({ request: { headers, query } }) => {
      console.log('asked by ' + query.who);
      if (query.fail) throw new Error('as asked');
      if (query.large) return { status: 200, body: require('node:fs').readFileSync(__dirname + '/blob', 'hex') };
      return { status: 200, body: { authorization: headers.authorization, token: headers['x-isomer-token'] } };
    };`,
  );
});

afterAll(async () => {
  rmSync(folder, { recursive: true, force: true });
  await kubectl('delete', 'rolebinding', home.name, '-n', PLATFORM_NAMESPACE, '--ignore-not-found');
});

test('deploy uploads a large folder, and runs it in the installed runtime', async () => {
  const { code, stdout, stderr } = await as('certificate', 'deploy app');
  expect({ code, stderr }).toMatchObject({ code: 0, stderr: expect.stringContaining('Uploading 3.0 MiB') });
  expect((await home.get('environment', 'node')).spec.runtime.image).toBe(imageOf('node-env'));
  await eventually(async () => expect((await home.call(new URL(stdout).pathname)).status).toBe(200));

  const [pkg] = (await home.get('packages')).items;
  await ok('token', `pkg getdeploy ${pkg.metadata.name} -o app.zip`);
  expect(readFileSync(join(folder, 'app.zip')).includes('index.js')).toBe(true);
});

test.each(['certificate', 'token'] as const)('with a %s, a function is called and watched', async (who) => {
  // The function gets the header that is meant for it, and never the caller's credentials.
  const reply = await ok(who, `fn test app -q who=${who} -H Authorization:mine`);
  expect(JSON.parse(reply)).toEqual({ authorization: 'mine' });
  await eventually(async () => expect(await ok(who, 'fn logs app')).toContain(`asked by ${who}`), PATIENCE_MS);
  const [instance] = JSON.parse(await ok(who, 'fn pods app -o json'));
  expect((await home.get('pod', instance.name)).status.phase).toBe('Running');
});

test('a large answer arrives whole, a failure with its log, and describe names the pod', async () => {
  const [large, failure, described] = await Promise.all([
    ok('certificate', 'fn test app -q large=1'),
    as('certificate', 'fn test app -q fail=1'),
    ok('certificate', 'fn describe app'),
  ]);
  expect(large === readFileSync(join(folder, 'app/blob'), 'hex')).toBe(true);
  expect(failure).toMatchObject({ code: 1, stderr: expect.stringContaining('as asked') });
  const [pod] = (await home.get('pods', '--selector=functionName=app')).items;
  expect(described).toContain(pod.metadata.name);
});

test.each(['certificate', 'token'] as const)('with a %s, a call is queued and state is kept', async (who) => {
  const key = `--keyspace notes --key ${who}`;
  const [id] = await Promise.all([ok(who, 'fn test app --async'), ok(who, `fn state set ${key} --value noted`)]);
  const [result, value] = await Promise.all([ok(who, `fn result ${id.trim()} --wait`), ok(who, `fn state get ${key}`)]);
  // The caller's credentials are not stored with the call.
  expect([JSON.parse(result), value]).toEqual([{}, 'noted']);
});

test('a container function is run and updated', async () => {
  const serving = (word: string) => `--args=-e require('http').createServer((_,r)=>r.end('${word}')).listen(8080)`;
  const container = ['--name=web', '--port=8080', '--command=node', '--graceperiod=1'];
  await ok('token', ['fn', 'run-container', ...container, `--image=${imageOf('node-env')}`, serving('one')]);
  expect(await ok('token', 'fn test web')).toBe('one');
  await ok('token', ['fn', 'update-container', '--name=web', serving('two')]);
  await eventually(async () => expect(await ok('token', 'fn test web')).toBe('two'), PATIENCE_MS);
});

test('services judge a certificate by its rights in each namespace', async () => {
  const reader = ['--verb=get,list', '--resource=functions.fission.io,packages.fission.io,environments.fission.io'];
  await elsewhere.kubectl('create', 'role', 'reader', ...reader);
  await elsewhere.kubectl('create', 'rolebinding', 'reader', '--role=reader', `--user=${home.name}-ada`);
  const created = await elsewhere.isomer(['fn', 'runc', 'theirs', '--image=localhost/absent:1', '--minscale=0']);
  expect(created.stdout).toContain('created');
  const [listed, called, uploaded, state] = await Promise.all([
    as('certificate', 'fn pods theirs', elsewhere),
    as('certificate', 'fn test theirs', elsewhere),
    as('certificate', 'pkg create --name mine --env node --code app', elsewhere),
    as('certificate', 'fn state list --keyspace notes', elsewhere),
  ]);
  expect(listed.code).toBe(0);
  expect(called).toMatchObject({ code: 1, stdout: expect.stringContaining('needs the right to update functions') });
  expect(uploaded).toMatchObject({ code: 1, stderr: expect.stringContaining('You may not create packages') });
  expect(state).toMatchObject({ code: 1, stderr: expect.stringContaining('those who may update functions') });
  await elsewhere.kubectl('delete', 'function', 'theirs');
});

test('check passes for an administrator and a developer, and tells a stranger what to ask for', async () => {
  const [admin, developer, stranger] = await Promise.all([
    findingsOf(home.isomer(['check', '-o', 'json'])),
    findingsOf(as('certificate', 'check -o json')),
    findingsOf(as('stranger', 'check -o json')),
  ]);
  expect(admin).toMatchObject({ failures: [], code: 0 });
  expect(admin.findings.filter(({ status }) => status === 'skipped')).toEqual([]);
  expect(developer).toMatchObject({ failures: [], code: 0 });
  const services = ['router', 'executor', 'storagesvc', 'statestore', 'statesvc', 'mqtrigger-statestore', 'workflow'];
  for (const check of ['writes', ...services, 'console', 'leader', 'rights']) {
    expect(developer.findings).toContainEqual(expect.objectContaining({ check, status: 'ok' }));
  }
  // Whether a namespace that is not listed is served depends on its tenant, which only an administrator may read.
  expect(admin.findings).toContainEqual(expect.objectContaining({ check: 'namespace', status: 'ok' }));
  expect(developer.findings).toContainEqual(expect.objectContaining({ check: 'namespace', status: 'skipped' }));
  expect(stranger).toMatchObject({
    code: 1,
    failures: [
      { check: 'rights', fix: expect.stringContaining('isomer-developer') },
      { check: 'rights', fix: expect.stringContaining('isomer-cli') },
    ],
  });
});

test("check names a pool that cannot start, Fission's webhook, and the wrong FISSION_NAMESPACE", async () => {
  await elsewhere.isomer(['env', 'create', 'broken', '--image=localhost/absent:1', '--poolsize=1']);
  const webhook = {
    name: 'vfunction.fission.io',
    admissionReviewVersions: ['v1'],
    sideEffects: 'None',
    clientConfig: { service: { name: 'webhook-service', namespace: elsewhere.name } },
    namespaceSelector: { matchLabels: { 'kubernetes.io/metadata.name': elsewhere.name } },
    rules: [{ apiGroups: ['fission.io'], apiVersions: ['v1'], operations: ['CREATE'], resources: ['functions'] }],
  };
  const kind = 'ValidatingWebhookConfiguration';
  const metadata = { name: elsewhere.name };
  await elsewhere.apply({ apiVersion: 'admissionregistration.k8s.io/v1', kind, metadata, webhooks: [webhook] });
  try {
    await eventually(async () => {
      expect(await findingsOf(elsewhere.isomer(['check', '-o', 'json']))).toMatchObject({
        code: 1,
        failures: [
          { check: 'writes', message: expect.stringContaining('vfunction.fission.io') },
          { check: 'fission', fix: expect.stringContaining(`delete ${kind.toLowerCase()} ${elsewhere.name}`) },
          { check: 'pools', message: expect.stringMatching(/"broken".*localhost\/absent:1 cannot be pulled/) },
        ],
      });
    }, PATIENCE_MS);
  } finally {
    await kubectl('delete', kind, elsewhere.name);
  }
  const lost = await isomer(['check'], { env: { FISSION_NAMESPACE: elsewhere.name } });
  expect(lost).toMatchObject({ code: 1, stdout: expect.stringContaining(`FISSION_NAMESPACE=${PLATFORM_NAMESPACE}`) });
});
