// What the chart makes of the state store's values.
import { expect, test } from '@jest/globals';
import { find, nested, podOf, problemsWith, render, variablesOf } from './support/chart.ts';

const USERS = [
  'billing-ingest',
  'event-trigger',
  'mqtrigger-statestore',
  'router',
  'statesvc',
  'tenant-controller',
  'workflow',
];
const DSN = 'postgres://isomer:the-password@db.example.com/isomer';
/** What `--reuse-values` leaves of the defaults, coming from a chart that had no store. */
const OLD_VALUES = {
  statestore: null,
  asyncInvocation: null,
  functionState: null,
  eventing: null,
  'router.functionsPort': null,
};

const renderFlat = (flat) => render(nested(flat));
const namesOf = (objects, kind) =>
  objects.filter((object) => object.kind === kind).map(({ metadata }) => metadata.name);
const usersOf = (objects) =>
  namesOf(objects, 'Deployment')
    .filter((name) => variablesOf(objects, name).STATESTORE_DSN)
    .sort();
const databaseOf = (objects) => find(objects, 'StatefulSet', 'statestore')?.spec.template;

test('by default the services share a bundled PostgreSQL, whose password is only in its Secret', async () => {
  const objects = await render();
  expect(usersOf(objects)).toEqual(USERS);
  expect(databaseOf(objects).spec).toMatchObject({
    automountServiceAccountToken: false,
    containers: [{ image: 'docker.io/library/postgres:18', securityContext: { readOnlyRootFilesystem: true } }],
  });
  const secret = find(objects, 'Secret', 'statestore-password');
  expect(atob(secret.data.password)).toMatch(/^\w{48}$/);
  expect(JSON.stringify(objects.filter((object) => object !== secret))).not.toContain(atob(secret.data.password));
});

test('a new password, also one that is generated, replaces the database and its users together', async () => {
  const master = {
    'internalAuth.existingSecret': 'mine',
    'billing.ingest.existingSecret': 'token',
    'console.existingSecret': 'key',
  };
  const restarted = (before, after) => {
    const pods = (objects) => ({
      statestore: databaseOf(objects),
      ...Object.fromEntries(namesOf(objects, 'Deployment').map((name) => [name, podOf(objects, name)])),
    });
    const differs = (name) => JSON.stringify(pods(before)[name]) !== JSON.stringify(pods(after)[name]);
    return Object.keys(pods(before)).filter(differs).sort();
  };
  const [first, second] = await Promise.all([renderFlat(master), renderFlat(master)]);
  expect(restarted(first, second)).toEqual([...USERS, 'statestore'].sort());
  const password = atob(find(first, 'Secret', 'statestore-password').data.password);
  expect(await renderFlat({ ...master, 'statestore.embedded.password': password })).toEqual(first);
});

test('with Secrets of your own, every rendering is the same', async () => {
  const values = {
    'internalAuth.existingSecret': 'mine',
    'statestore.embedded.existingSecret': 'db',
    'billing.ingest.existingSecret': 'token',
    'console.existingSecret': 'key',
  };
  const [first, second] = await Promise.all([renderFlat(values), renderFlat(values)]);
  expect(second).toEqual(first);
  expect(namesOf(first, 'Secret')).toEqual([]);
  expect(variablesOf(first, 'statesvc').PGPASSWORD).toEqual({ secretKeyRef: { name: 'db', key: 'password' } });
  expect(databaseOf(first).spec.volumes.flatMap(({ secret }) => secret?.secretName ?? [])).toEqual(['db']);
});

test.each([
  [{ dsn: DSN }, 'statestore-postgres', { dsn: btoa(DSN) }],
  [{ existingSecret: 'db' }, 'db', undefined],
])('an external database with %j is named by the Secret %s', async (external, name, data) => {
  const objects = await render({ statestore: { mode: 'external', external } });
  for (const user of USERS) {
    expect(variablesOf(objects, user).STATESTORE_DSN).toEqual({ secretKeyRef: { name, key: 'dsn' } });
  }
  expect(find(objects, 'Secret', name)?.data).toEqual(data);
  expect(JSON.stringify(objects)).not.toMatch(/the-password|PGPASSWORD|statestore-data/);
  expect(databaseOf(objects)).toBeUndefined();
});

test.each([
  [
    { 'asyncInvocation.enabled': false },
    ['billing-ingest', 'event-trigger', 'mqtrigger-statestore', 'statesvc', 'tenant-controller', 'workflow'],
  ],
  [
    { 'functionState.enabled': false },
    ['billing-ingest', 'event-trigger', 'mqtrigger-statestore', 'router', 'tenant-controller', 'workflow'],
  ],
  [
    { 'eventing.enabled': false },
    ['billing-ingest', 'event-trigger', 'router', 'statesvc', 'tenant-controller', 'workflow'],
  ],
  [{ 'workflows.enabled': false }, USERS.slice(0, -1)],
  // What `--reuse-values` leaves, coming from a chart without workflows.
  [{ workflows: null }, USERS.slice(0, -1)],
  [{ 'statestore.enabled': false, 'statestore.mode': '' }, []],
  [OLD_VALUES, []],
])('with %j, the store is used by %j', async (values, users) => {
  const objects = await renderFlat(values);
  expect(usersOf(objects)).toEqual(users);
  expect(databaseOf(objects) !== undefined).toBe(users.length > 0);
  // With STATE_URL, the executor would keep a finalizer that nothing removes.
  const { STATE_URL, INVOKE_URL, WORKFLOW_URL } = variablesOf(objects, 'executor');
  const { stateUrl, workflowUrl } = find(objects, 'ConfigMap', 'isomer-endpoints').data;
  expect([STATE_URL, stateUrl].map(Boolean)).toEqual(Array(2).fill(users.includes('statesvc')));
  const toWorkflows = [WORKFLOW_URL, variablesOf(objects, 'router').WORKFLOW_URL, workflowUrl];
  expect(toWorkflows.map(Boolean)).toEqual(Array(3).fill(users.includes('workflow')));
  expect(INVOKE_URL).toBe('http://router-functions.fission.svc.cluster.local:8890');
});

test.each([
  [{}, 'statestore-data', {}],
  [{ 'persistence.storageClass': 'slow' }, 'statestore-data', { storageClassName: 'slow' }],
  [{ 'persistence.enabled': false }, undefined, undefined],
  [
    { 'persistence.enabled': false, 'statestore.embedded.storageClassName': '-' },
    'statestore-data',
    { storageClassName: '' },
  ],
  [{ 'persistence.enabled': false, 'statestore.embedded.existingClaim': 'mine' }, 'mine', undefined],
])('with %j, the data is on the claim %s', async (values, claim, made) => {
  const objects = await renderFlat(values);
  const data = databaseOf(objects).spec.volumes.find(({ name }) => name === 'data');
  expect(data.persistentVolumeClaim?.claimName).toBe(claim);
  expect(find(objects, 'PersistentVolumeClaim', 'statestore-data')?.spec).toEqual(
    made && { accessModes: ['ReadWriteOnce'], resources: { requests: { storage: '8Gi' } }, ...made },
  );
});

test.each([
  [{ 'router.replicas': 3 }, 250],
  [{ 'router.autoscaling': { enabled: true, maxReplicas: 20 }, 'functionState.replicas': 2 }, 2 * 11 * 27 + 10],
  [{ 'statestore.embedded.settings.max_connections': 50 }, 50],
])('with %j, the database takes %d connections', async (values, connections) => {
  const { args } = databaseOf(await renderFlat(values)).spec.containers[0];
  expect(args.filter((flag) => flag.includes('max_connections'))).toEqual([`--max_connections=${connections}`]);
});

test("Fission's values for workflows reach the service, and whoever calls it", async () => {
  const resources = { limits: { memory: '2Gi' } };
  const workflows = { enabled: true, replicas: 2, port: 9000, resources, securityContext: { enabled: false } };
  const objects = await render({ workflows });
  expect(find(objects, 'Deployment', 'workflow').spec.replicas).toBe(2);
  expect(podOf(objects, 'workflow').spec.containers[0].resources).toMatchObject(resources);
  expect(variablesOf(objects, 'workflow').WORKFLOW_PORT).toBe('9000');
  expect(find(objects, 'Service', 'workflow').spec).toMatchObject({
    selector: { svc: 'workflow' },
    ports: [{ port: 9000, targetPort: 9000 }],
  });
  expect(variablesOf(objects, 'router').WORKFLOW_URL).toBe('http://workflow.fission.svc.cluster.local:9000');
  expect(find(objects, 'NetworkPolicy', 'isomer-workflow').spec.ingress.at(-1).ports).toEqual([{ port: 9000 }]);
});

const EXTERNAL = { 'statestore.mode': 'external' };
test.each([
  [EXTERNAL, 'set either statestore.external.dsn, or'],
  [
    { ...EXTERNAL, 'statestore.external': { dsn: DSN, existingSecret: 'db' } },
    'set either statestore.external.dsn, or',
  ],
  [{ ...EXTERNAL, 'statestore.external.dsn': 'host=db password=the-password' }, 'write it as postgres://USER'],
  [{ 'statestore.external.dsn': DSN }, 'set statestore.mode=external'],
  [{ 'statestore.embedded': { password: 'the-password', existingSecret: 'db' } }, 'keep one source'],
  [{ 'statestore.mode': 'sqlite' }, 'statestore/mode'],
  [{ 'functionState.port': 8080 }, 'must differ from 8080'],
  [{ 'workflows.port': 8080 }, 'workflows.port must differ from 8080'],
  [{ workflows: { enabled: true, image: null } }, 'workflows.enabled is set without'],
  [{ 'router.functionsPort': 8889 }, 'router.functionsPort must differ'],
  [{ ...OLD_VALUES, statestore: { enabled: true } }, 'upgrade with --reset-then-reuse-values'],
])('%j is refused with "%s"', async (values, advice) => {
  const problems = await problemsWith(values);
  expect(problems).toContain(advice);
  expect(problems).not.toContain('the-password');
});
