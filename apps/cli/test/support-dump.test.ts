import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { redactText } from '@isomer/service/redact';
import { expect, test } from '@jest/globals';
import { parseAllDocuments } from 'yaml';
import { sanitizeLog } from '../src/support/sanitize.ts';
import { listOf, refusal, startMockCluster } from './mock-cluster.ts';
import { filesIn, folderWith, isomer } from './support.ts';

const annotations = {
  'kubectl.kubernetes.io/last-applied-configuration': 'PLANTED',
  'example.com/note': 'PLANTED',
  'isomer.dev/applied': 'PLANTED',
  'isomer.dev/max-wait': '5s',
};
const meta = (name, namespace = 'acme') => ({ name, namespace, annotations, managedFields: [{ manager: 'PLANTED' }] });
const fromSecret = { name: 'DSN', valueFrom: { secretKeyRef: { name: 'db', key: 'dsn' } } };
const userEnv = [{ name: 'ANYTHING', value: 'PLANTED' }, fromSecret];
const ownEnv = [
  { name: 'LOG_LEVEL', value: 'info' },
  { name: 'AUTH_PASSWORD', value: 'PLANTED' },
  { name: 'ROUTER_REDIS_URL', value: 'redis://:PLANTED@cache' },
  { name: 'BILLING_ALERT_URL', value: 'https://chat.example/PLANTED' },
  fromSecret,
];
const OBJECTS = {
  functions: [{ metadata: meta('app'), spec: { env: userEnv, secrets: [{ name: 'db' }] } }],
  functionversions: [{ metadata: meta('app-v1'), spec: { snapshot: { env: userEnv } } }],
  packages: [
    {
      metadata: meta('app'),
      spec: { source: { literal: 'PLANTED' }, deployment: { url: 'https://u:PLANTED@files/a.zip?s=PLANTED' } },
      status: { buildlog: 'PLANTED', buildstatus: 'failed' },
    },
  ],
  messagequeuetriggers: [
    { metadata: meta('in'), spec: { secret: 'broker', metadata: { password: 'PLANTED', secret: 'PLANTED' } } },
  ],
  workflows: [
    { metadata: meta('flow'), spec: { states: { input: { choices: [{ stringEquals: 'PLANTED', next: 'note' }] } } } },
  ],
  workflowruns: [
    { metadata: meta('run'), spec: { input: { a: 'PLANTED' } }, status: { output: ['PLANTED'], cause: 'PLANTED' } },
  ],
  events: [{ metadata: meta('pull'), message: 'cannot pull https://u:PLANTED@registry' }],
};
const PODS = {
  executorType: [
    {
      metadata: meta('pool-1'),
      spec: { containers: [{ name: 'node', env: userEnv, args: ['PLANTED'] }, { name: 'fetcher' }] },
      status: { containerStatuses: [{ name: 'node', lastState: { terminated: { message: 'PLANTED', exitCode: 1 } } }] },
    },
  ],
  'app.kubernetes.io/part-of=isomer': [
    {
      metadata: meta('router-1', 'fission'),
      spec: { containers: [{ name: 'router', env: ownEnv, ports: [{ name: 'metrics', containerPort: 8080 }] }] },
      status: { containerStatuses: [{ name: 'router', restartCount: 2 }] },
    },
    { metadata: meta('postgres-0', 'fission'), spec: { containers: [{ name: 'postgres' }] } },
  ],
};

function answer({ path, query }) {
  if (path === '/version') return { gitVersion: 'v1.34.0' };
  const plural = path.split('/').at(-1);
  if (plural === 'log') return { msg: 'cannot reach postgres://u:PLANTED@db', bounds: query.toString() };
  if (plural === 'pods') return listOf(PODS[query.get('labelSelector')] ?? []);
  return /s$/.test(plural) && plural !== 'isomer-endpoints' ? listOf(OBJECTS[plural] ?? []) : undefined;
}

async function dump(run, flags = '') {
  const outcome = await run(`support dump --nozip -o ${join(folderWith(), 'out')} ${flags}`.trim());
  expect(outcome).toMatchObject({ code: 0 });
  const folder = outcome.stdout.trim();
  const files = Object.fromEntries(filesIn(folder).map((file) => [file, readFileSync(join(folder, file), 'utf8')]));
  const summary = JSON.parse(files['summary.json']);
  const objects = (file) => parseAllDocuments(files[file]).map((document) => document.toJS());
  return {
    ...outcome,
    folder,
    files,
    summary,
    objects,
    omitted: Object.fromEntries(summary.omitted.map(({ part, reason }) => [part, reason])),
  };
}

async function dumpOf(answering, flags?) {
  const asked = [];
  const cluster = await startMockCluster((request) => asked.push(request.path) && answering(request));
  return { ...(await dump(cluster.run, flags).finally(cluster.close)), asked };
}

test("an operator's bundle has objects' structure and services' logs, and nothing that a user wrote into them", async () => {
  const { folder, files, summary, objects, omitted, asked } = await dumpOf(answer);
  expect(Object.keys(files).filter((file) => files[file].includes('PLANTED'))).toEqual([]);
  expect(asked.filter((path) => path.includes('/secrets'))).toEqual([]);
  expect(summary).toMatchObject({ namespaces: '*', versions: { client: '1.2.3', kubernetes: 'v1.34.0' } });
  expect(Object.keys(files).filter((file) => file.startsWith('logs/'))).toEqual([
    'logs/acme/pool-1.fetcher.log',
    'logs/fission/router-1.router.log',
    'logs/fission/router-1.router.previous.log',
  ]);
  expect(files['logs/fission/router-1.router.log']).toMatch(/@db.*tailLines=5000&limitBytes=/);
  expect(objects('resources/functions.yaml')).toMatchObject([
    {
      kind: 'Function',
      metadata: { annotations: { 'isomer.dev/max-wait': '5s', 'example.com/note': '[redacted]' } },
      spec: { env: [{ name: 'ANYTHING', value: '[redacted]' }, fromSecret], secrets: [{ name: 'db' }] },
    },
  ]);
  expect(objects('resources/workflows.yaml')[0].spec.states.input.choices[0].next).toBe('note');
  expect(objects('resources/messagequeuetriggers.yaml')[0].spec.secret).toBe('broker');
  expect(JSON.parse(files['settings/router-1.json'])).toMatchObject({ LOG_LEVEL: 'info', DSN: fromSecret.valueFrom });
  expect(JSON.parse(files['check.json'])).toContainEqual(
    expect.objectContaining({ check: 'installed', status: 'failed' }),
  );
  expect(omitted).toHaveProperty(['metrics/router-1.txt']);
  expect(['', 'logs', 'summary.json'].map((name) => statSync(join(folder, name)).mode & 0o777)).toEqual([
    0o700, 0o700, 0o600,
  ]);
});

test("a tenant's bundle has its own namespace, and says what it may not read", async () => {
  const isAllowed = (path) => path === '/version' || path.includes('/namespaces/acme/');
  const { files, summary, omitted, stderr } = await dumpOf((request) =>
    isAllowed(request.path) ? answer(request) : refusal(403, 'no rights'),
  );
  expect(summary.namespaces).toBe('acme');
  expect(Object.keys(files)).toEqual(
    expect.arrayContaining(['resources/functions.yaml', 'events/acme.yaml', 'logs/acme/pool-1.fetcher.log']),
  );
  expect(omitted['workloads/platform/pods.yaml']).toContain('no rights');
  expect(stderr).toMatch(/^warning: Left out /m);
});

test('with -n no other namespace is asked for, and a long list is cut short and says so', async () => {
  const many = Array.from({ length: 2001 }, (_, n) => ({ metadata: { name: `e${n}` } }));
  const { asked, files, omitted } = await dumpOf(
    (request) => (request.path.endsWith('/shop/timetriggers') ? listOf(many) : answer(request)),
    '-n shop',
  );
  expect(asked.filter((path) => /\/v1\/(functions|pods)$/.test(path))).toEqual([]);
  expect(files['resources/timetriggers.yaml'].match(/^kind:/gm)).toHaveLength(2000);
  expect(omitted['resources/timetriggers.yaml']).toContain('first 2000');
});

test("the shell's secrets are masked, but not a plain word that is some other program's password", async () => {
  const cluster = await startMockCluster(answer);
  const variables = { PGPASSWORD: 'fission', FISSION_AUTH_TOKEN: 'v1.34.0' };
  const { files, summary } = await dump((line) => cluster.run(line, variables)).finally(cluster.close);
  expect(summary.versions.kubernetes).toBe('[redacted]');
  expect(files['resources/functions.yaml']).toContain('apiVersion: fission.io/v1');
});

test('a mistyped namespace is pointed out', async () => {
  const { stderr } = await dumpOf(
    (request) => (request.path.includes('/shpo/') ? listOf([]) : answer(request)),
    '-n shpo',
  );
  expect(stderr).toContain('the resources of shpo: None was found.');
});

test('a cluster that does not answer gives a bundle that says so', async () => {
  const cluster = await startMockCluster(answer);
  await cluster.close();
  const { summary } = await dump(cluster.run);
  expect(summary.omitted).toEqual([
    { part: expect.stringContaining('resources'), reason: expect.stringContaining('127.0.0.1') },
  ]);
});

test('an output that cannot be used is refused, and nothing is overwritten or left behind', async () => {
  const folder = folderWith({ 'old.zip': 'old', file: '' });
  const failure = async (flags) => (await isomer(`support dump ${flags}`)).stderr;
  expect(await failure(`-o ${folder}/old.zip`)).toContain('old.zip exists.');
  expect(await failure(`-o ${folder}/new.zip --nozip`)).toContain('--nozip makes a folder');
  expect(await failure(`-o ${folder}/file`)).toContain('Cannot write the bundle');
  expect(await failure(`-o ${folder} --target standalone --kubeconfig x`)).toContain('does not go with');
  expect(await failure(`-o ${folder} -n ../shop`)).toContain('is not a valid name');
  expect(readdirSync(folder)).toEqual(['file', 'old.zip']);
  const paths = [await isomer(`support dump -o ${folder}`), await isomer(`support dump -o ${folder}`)].map(
    ({ stdout }) => stdout.trim(),
  );
  expect(new Set(paths.filter(existsSync)).size).toBe(2);
});

test('a log of plain text and JSON keeps its lines, and loses a key that spans several', () => {
  const log =
    '{"token":"PLANTED"}\n-----BEGIN PRIVATE KEY-----\nPLANTED\n-----END PRIVATE KEY-----\n{"msg":"ok"}\n{"cut';
  expect(sanitizeLog(log, redactText)).toBe(
    '{"token":"[redacted]"}\n-----BEGIN PRIVATE KEY-----[redacted]-----END PRIVATE KEY-----\n{"msg":"ok"}\n{"cut\n',
  );
});
