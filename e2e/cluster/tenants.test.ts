// Two customers. Each refusal of A is paired with a request of the same form that works, so none is a mere typing error.

import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { packages } from '@isomer/api';
import { connect } from '@isomer/controller';
import { forwardPort } from '@isomer/controller/port-forward';
import { CLAIM_PATH, NAMESPACE_KEYS_SECRET, PROBE_RUNTIME_PATH, RELEASE_PATH } from '@isomer/protocol/fetcher';
import { FUNCTION_TOKEN_HEADER } from '@isomer/protocol/function-calls';
import { archiveUrl } from '@isomer/protocol/storage';
import { historyPath } from '@isomer/protocol/workflow-api';
import { beforeAll, describe, expect, jest, test } from '@jest/globals';
import { eventually } from '../support/patience.ts';
import { attempt, get, isomer, kubectl, PLATFORM_NAMESPACE } from './support/index.ts';
import {
  masterSecret,
  serviceUrls,
  signedWith,
  stateHeaders,
  statusOf,
  succeeds,
  useTenants,
} from './support/tenants.ts';

jest.setTimeout(180_000);

const [a, b] = useTenants('acme', 'bolt');
const POST = { method: 'POST', body: '{}' };
const manifest = (kind, name, spec) => ({ apiVersion: 'fission.io/v1', kind, metadata: { name }, spec });
let urls: Record<string, string>;
let appUrl: string;
const archives = {};
const invocations = {};

const askApp = async (query = '', init?: RequestInit) => (await fetch(appUrl + query, init)).json();

/** A `fetch` that A's function makes. */
async function fromPod(url: string, { method, headers, body }: RequestInit = {}): Promise<Response> {
  const init = {
    method,
    headers: Object.fromEntries(new Headers(headers)),
    body: (await new Response(body).text()) || undefined,
  };
  const sending = { method: 'POST', headers: { 'content-type': 'application/json' } };
  const { status, text } = await askApp('', { ...sending, body: JSON.stringify({ url, init }) });
  return new Response(text || null, { status });
}

beforeAll(async () => {
  [urls] = await Promise.all([serviceUrls(), a.onboard(), b.onboard()]);
  const [url] = await Promise.all([a.deploy(), b.deploy({ poolsize: 1, flags: '--private' })]);
  appUrl = urls.router + new URL(url).pathname;
  await Promise.all(
    [a, b].map(async (tenant) => {
      [archives[tenant.name], invocations[tenant.name]] = await Promise.all([
        tenant.archiveId(),
        succeeds(tenant.cli(`fn test app --async -q note=of-${tenant.name} -q who=${tenant.name}`)),
        succeeds(tenant.cli(`topic publish news --data of-${tenant.name}`)),
      ]);
      await succeeds(tenant.cli(`fn result ${invocations[tenant.name]} --wait`));
    }),
  );
});

test('with its kubeconfig alone, a tenant calls its function and reads its logs and state', async () => {
  const [answer, note] = await Promise.all(
    ['fn test app -q inner=1', 'fn state get app --key note'].map((line) => succeeds(a.cli(line))),
  );
  expect([JSON.parse(answer).word, note]).toEqual([`word of ${a.name}`, `of-${a.name}`]);
  await eventually(async () => expect(await succeeds(a.cli('fn logs app'))).toContain(`asked by ${a.name}`));
});

test("an operator's support bundle has the services' logs and metrics, a tenant's only its own, and neither a secret", async () => {
  const dumps = [
    a.cli('support dump --nozip -o own'),
    isomer(['support', 'dump', '--nozip', '-o', 'all', '-n', a.name], { cwd: a.folder }),
  ];
  const [own, all] = (await Promise.all(dumps.map(succeeds))).map((path) => {
    const read = (file) => readFileSync(join(a.folder, path, file), 'utf8');
    const summary = JSON.parse(read('summary.json'));
    return { ...summary, text: summary.files.map(read).join('') };
  });
  const fetcherLog = expect.stringMatching(new RegExp(`^logs/${a.name}/.*\\.fetcher\\.log$`));
  const ofTenant = ['check.json', 'resources/functions.yaml', 'workloads/functions/pods.yaml', fetcherLog];
  const ofRouter = [/^logs\/.*\.router\.log$/, /^metrics\/router-/, /^settings\/router-/].map((file) =>
    expect.stringMatching(file),
  );
  expect(all.files).toEqual(expect.arrayContaining([...ofTenant, ...ofRouter]));
  expect(own.files).toEqual(expect.arrayContaining(ofTenant));
  expect(own.omitted.map(({ part }) => part)).toContain('workloads/platform/pods.yaml');
  expect(own.text).not.toContain(b.name);
  const master = (await masterSecret()).data.secret;
  const secrets = [master, atob(master), a.token, `word of ${a.name}`, btoa(`word of ${a.name}`)];
  expect(secrets.filter((secret) => (own.text + all.text).includes(secret))).toEqual([]);
});

test('a changed Secret reaches the running function', async () => {
  await succeeds(a.kubectl(['patch', 'secret', 'words', '--patch', '{"stringData":{"WORD":"changed"}}']));
  await eventually(async () => expect((await askApp()).word).toBe('changed'));
});

test('what the controller made is repaired', async () => {
  const kinds = 'rolebindings,networkpolicies,resourcequotas,limitranges,secrets';
  const kept = async () =>
    (await a.namespace.get(kinds, '--selector=isomer.dev/tenant-namespace')).items.map(
      ({ kind, metadata: { name }, spec, subjects, data }) => ({ kind, name, spec, subjects, data }),
    );
  const before = await kept();
  expect(new Set(before.map(({ kind }) => kind)).size).toBe(5);
  const patch = (what, change) => a.namespace.kubectl('patch', what, '--type=merge', '--patch', JSON.stringify(change));
  await Promise.all([
    a.namespace.kubectl('delete', 'limitrange/isomer-tenant', 'rolebinding/isomer-tenant-router', '--wait=false'),
    patch('rolebinding/isomer-tenant-developer', { subjects: [{ kind: 'User', name: 'mallory' }] }),
    patch('networkpolicy/isomer-tenant-egress', { spec: { egress: [{}] } }),
    patch('resourcequota/isomer-tenant', { spec: { hard: { 'count/secrets': '1M' } } }),
    patch(`secret/${NAMESPACE_KEYS_SECRET}`, { immutable: true, data: { builderKey: btoa('other') } }),
  ]);
  await eventually(async () => expect(await kept()).toEqual(before));
});

describe("with A's Kubernetes rights", () => {
  const create = (object) => a.kubectl(['create', '--dry-run=server', '--filename=-'], object);
  const secret = (metadata, more = {}) => ({ apiVersion: 'v1', kind: 'Secret', metadata, ...more });

  test("nothing of B's or the platform's is within reach, and at home no pod or account", async () => {
    const client = await connect({ kubeconfig: `${a.folder}/kubeconfig` });
    async function rightsIn(namespace) {
      const { status } = await client.request({
        method: 'POST',
        kind: { plural: 'selfsubjectrulesreviews' },
        path: '/apis/authorization.k8s.io/v1/selfsubjectrulesreviews',
        body: { spec: { namespace } },
      });
      const rights = status.resourceRules.flatMap(({ verbs, resources, resourceNames = [''] }) =>
        resources.flatMap((kind) =>
          verbs.flatMap((verb) => resourceNames.map((name) => `${verb} ${kind} ${name}`.trim())),
        ),
      );
      // Kubernetes gives these to everyone.
      return rights.filter((right) => !/ (selfsubject\w+|clustertrustbundles)$/.test(right)).sort();
    }
    const [own, theirs, platform] = await Promise.all([a.name, b.name, PLATFORM_NAMESPACE].map(rightsIn));
    await client.close();
    expect(theirs).toEqual([]);
    expect(platform).toEqual([
      'create pods/portforward isomer-access-0',
      'get configmaps isomer-endpoints',
      'get pods/portforward isomer-access-0',
    ]);
    expect(own).toEqual(expect.arrayContaining(['update functions', 'create secrets', 'get pods/log']));
    const beyond =
      /\*|\/(?!log$)|account|role|tenant|quota|limit|polic|slice|service|^(?!get|list|watch).* (pods|deploy)/;
    expect(own.filter((right) => beyond.test(right))).toEqual(['patch packages/status']);
  });

  test('the relay is the only pod of the platform that takes a port-forward', async () => {
    const client = await connect({ kubeconfig: `${a.folder}/kubeconfig` });
    const { items } = await get('pods', '--namespace', PLATFORM_NAMESPACE);
    const outcomes = await Promise.all(
      items.map(({ metadata: { name } }) =>
        forwardPort(client, { namespace: PLATFORM_NAMESPACE, name, port: 8080 }).then(
          (tunnel) => {
            tunnel.destroy();
            return name;
          },
          (error) => error.code,
        ),
      ),
    );
    await client.close();
    expect(new Set(outcomes)).toEqual(new Set(['isomer-access-0', 'FORBIDDEN']));
  });

  test("no Secret gives it a token, nothing of its holds up a purge, and nothing of its names B's", async () => {
    const { spec } = await a.namespace.get('function', 'app');
    const annotations = { 'kubernetes.io/service-account.name': 'default' };
    const packageref = { ...spec.package.packageref, namespace: b.name };
    const hold = [
      'patch',
      'secret',
      'words',
      '--dry-run=server',
      '--patch={"metadata":{"finalizers":["a.example/b"]}}',
    ];
    // As if its rights had changed between the API server's two checks.
    const otherwise = [`--as=system:serviceaccount:${a.name}:isomer-developer`, '--as-group=system:masters'];
    const cases = [
      [a.kubectl(hold), /may not add a finalizer/],
      [attempt('kubectl', [...hold, `--namespace=${a.name}`, ...otherwise]), /may not add a finalizer/],
      [create(secret({ name: 'plain' })), /^$/],
      [create(manifest('Function', 'plain', spec)), /^$/],
      [create(secret({ name: 't', annotations }, { type: 'kubernetes.io/service-account-token' })), /Account's token/],
      [create(secret({ name: 'held', finalizers: ['example.com/hold'] })), /may not add a finalizer/],
      [
        create({
          ...manifest('Function', '', spec),
          metadata: { name: 'f', finalizers: ['fission.io/state-cleanup'] },
        }),
        /may not add a finalizer/,
      ],
      [a.kubectl(['delete', 'secret', NAMESPACE_KEYS_SECRET, '--dry-run=server']), /is the platform's/],
      [create(manifest('Function', 'f', { ...spec, package: { packageref } })), /packageref.namespace/],
      [
        create(manifest('Function', 'f', { ...spec, secrets: [{ name: 'words', namespace: b.name }] })),
        /secrets.*namespace/,
      ],
    ];
    for (const [outcome, said] of cases) expect((await outcome).stderr).toMatch(said);
  });

  test("a Package cannot take B's archive, nor a route B's path", async () => {
    const { spec } = await a.namespace.get('function', 'app');
    const deployment = { type: 'url', url: archiveUrl(archives[b.name]) };
    const functionref = { type: 'name', name: 'app' };
    const items = [
      manifest('Package', 'taken', { environment: spec.environment, deployment }),
      manifest('Function', 'taken', {
        ...spec,
        state: null,
        package: { packageref: { name: 'taken', namespace: a.name } },
      }),
      manifest('HTTPTrigger', 'taken', { relativeurl: `/${b.name}/app`, methods: ['GET'], functionref }),
    ];
    await succeeds(a.kubectl(['create', '--filename=-'], { apiVersion: 'v1', kind: 'List', items }));
    const readiness = async (kind) =>
      (await a.namespace.get(kind, 'taken')).status.conditions.find(({ type }) => type === 'Ready');
    await eventually(async () =>
      expect(await Promise.all(['function', 'httptrigger'].map(readiness))).toMatchObject([
        { status: 'False', message: expect.stringContaining('has no archive') },
        { status: 'False' },
      ]),
    );
    expect(await statusOf(fetch(`${urls.router}/${b.name}/app`))).toBe(404);
  });

  test('it may ask for a failed build again, and write no other status', async () => {
    const client = await connect({ kubeconfig: `${a.folder}/kubeconfig` });
    const spec = { environment: { name: 'node', namespace: a.name }, source: { literal: btoa('source') } };
    const { metadata } = await client.create(packages, { metadata: { name: 'unbuilt' }, spec });
    const read = async () => (await client.get(packages, metadata)).status;
    const failed = ['--subresource=status', '--type=merge', '--patch={"status":{"buildstatus":"failed"}}'];
    await a.namespace.kubectl('patch', 'package', 'unbuilt', ...failed);
    for (const status of [
      { buildstatus: 'succeeded' },
      { buildstatus: 'pending', contentHash: 'forged' },
      { buildstatus: 'pending', conditions: [] },
    ]) {
      await expect(client.patchStatus(packages, metadata, { status })).rejects.toThrow('from failed to pending');
    }
    await succeeds(a.cli('pkg rebuild unbuilt'));
    expect((await read()).buildstatus).toBe('pending');
    await client.close();
  });

  test('at storedBytes its Packages may lose code, and take no more', async () => {
    const client = await connect({ kubeconfig: `${a.folder}/kubeconfig` });
    const setQuota = (storedBytes) =>
      kubectl(
        'patch',
        'fissiontenant',
        a.name,
        '--type=merge',
        '-p',
        JSON.stringify({ spec: { quotas: { storedBytes } } }),
      );
    const environment = { name: 'node', namespace: a.name };
    const add = (deployment) =>
      client.create(packages, { metadata: { generateName: 'code-' }, spec: { environment, deployment } });
    const { metadata } = await add({ literal: btoa('123456') });
    const change = (spec) => client.patch(packages, metadata, { spec });
    await setQuota('1');
    await eventually(() => expect(add({ literal: btoa('1') })).rejects.toThrow('quotas.storedBytes'));
    await expect(change({ source: { literal: btoa('1') } })).rejects.toThrow('quotas.storedBytes');
    await change({ deployment: { literal: btoa('123') } });
    await add({ url: archiveUrl(archives[a.name]) });
    await setQuota(null);
    await eventually(() => add({ literal: btoa('1') }));
    await client.close();
  });

  const note = (ns) => `/v1/state/note?scope-namespace=${ns}&scope-keyspace=app`;
  test.each([
    ['logs', 'executor', (ns) => `/v1/namespaces/${ns}/functions/app/logs`],
    ['instances', 'executor', (ns) => `/v1/namespaces/${ns}/instances`],
    ['archive', 'storagesvc', (ns) => `/v1/archive?namespace=${ns}&id=${encodeURIComponent(archives[ns])}`],
    ['list of archives', 'storagesvc', (ns) => `/v1/archive?namespace=${ns}`],
    ['state', 'statesvc', note],
    ['state, to write', 'statesvc', note, { method: 'PUT', body: 'by A' }],
    ['private function', 'router-internal', (ns) => `/fission-function/${ns}/app`],
    ['results', 'router-internal', (ns) => `/v1/async/result?namespace=${ns}&id=${invocations[ns]}`],
    ['dead letters', 'router-internal', (ns) => `/v1/async/dlq/list?namespace=${ns}`],
    ['dead letters, to purge', 'router-internal', (ns) => `/v1/async/dlq/purge?namespace=${ns}`, POST],
    ['topic', 'router-internal', (ns) => `/v1/eventing/topic/peek?namespace=${ns}&topic=news`],
    ['topic, to publish', 'router-internal', (ns) => `/v1/eventing/topic/publish?namespace=${ns}&topic=news`, POST],
    ['export', 'tenant-controller', (ns) => `/v1/namespaces/${ns}/export`],
  ])("the services give it its own %s, and not B's", async (...row) => {
    const [, service, path, init] = row;
    const [own, theirs] = await Promise.all(
      [a, b].map(({ name }) => statusOf(a.withToken(urls[service] + path(name), init))),
    );
    expect([own, theirs]).toEqual([init?.method === 'PUT' ? 204 : 200, 403]);
  });

  test("it reads its own run's history, also through the relay, and not B's", async () => {
    const runs = await Promise.all([a.startApproval(), b.startApproval()]);
    const answers = runs.map(({ metadata }) => statusOf(a.withToken(urls.workflow + historyPath(metadata))));
    expect(await Promise.all(answers)).toEqual([200, 403]);
    expect(await succeeds(a.cli(`wf runs history ${runs[0].metadata.name}`))).toContain('CallbackAwaited');
  });

  test("B's ids find nothing under A's name, and A may purge nobody", async () => {
    const archive = `${urls.storagesvc}/v1/archive?namespace=${a.name}&id=${encodeURIComponent(archives[b.name])}`;
    const answers = [
      a.withToken(archive),
      a.withToken(archive, { method: 'DELETE' }),
      a.withToken(`${urls['router-internal']}/v1/async/result?namespace=${a.name}&id=${invocations[b.name]}`),
      ...[a, b].map(({ name }) => a.withToken(`${urls['tenant-controller']}/v1/namespaces/${name}/purge`, POST)),
    ];
    expect(await Promise.all(answers.map(statusOf))).toEqual([404, 400, 404, 403, 403]);
  });
});

describe("from A's pod, with its namespace's keys and its function's tokens", () => {
  let keys;
  beforeAll(async () => {
    keys = await a.keys();
  });
  const statuses = (...answers) => Promise.all(answers.map(statusOf));

  test("the storage key opens A's archives alone, and no other service", async () => {
    const signed = (claimed) => signedWith(keys.storageKey, claimed, fromPod);
    const archive = ({ name }) => `${urls.storagesvc}/v1/archive?id=${encodeURIComponent(archives[name])}`;
    expect(
      await statuses(
        signed(a.name)(archive(a), { method: 'HEAD' }),
        signed(a.name)(archive(b)),
        signed(a.name)(archive(b), { method: 'DELETE' }),
        signed(a.name)(`${archive(b)}&namespace=${b.name}`),
        signed(a.name)(`${urls.storagesvc}/v1/namespace?namespace=${b.name}`, { method: 'DELETE' }),
        signed(b.name)(archive(b)),
        signed(undefined)(archive(b)),
        signed(a.name)(`${urls['router-internal']}/fission-function/${b.name}/app`),
        signed(a.name)(`${urls.statesvc}/v1/state/note?scope-namespace=${b.name}&scope-keyspace=app`),
      ),
    ).toEqual([200, 404, 400, 403, 403, 401, 401, 401, 401]);
  });

  test("B's spare pod is neither claimed, released nor specialized", async () => {
    const readyPod = (tenant, selector) =>
      eventually(async () => {
        const { items } = await tenant.namespace.get('pods', `--selector=${selector}`);
        const { metadata, status } = items.find(({ metadata }) => !metadata.deletionTimestamp);
        expect(status.conditions).toContainEqual(expect.objectContaining({ type: 'Ready', status: 'True' }));
        return { host: `http://${status.podIP}`, query: `?podUid=${metadata.uid}` };
      });
    const [own, spare] = await Promise.all([readyPod(a, 'functionName=app'), readyPod(b, 'managed=true')]);
    const signed = (claimed) => signedWith(keys.fetcherKey, claimed, fromPod);
    expect(
      await statuses(
        signed(a.name)(`${own.host}:8000${PROBE_RUNTIME_PATH}${own.query}`),
        ...[a.name, b.name, undefined].map((claimed) => signed(claimed)(`${spare.host}:8000${CLAIM_PATH}`, POST)),
        signed(b.name)(`${spare.host}:8000${RELEASE_PATH}${spare.query}`, POST),
        // From its fetcher this body would get 400. From elsewhere it is a call, and there is no function to take it.
        fromPod(`${spare.host}:8888/v2/specialize`, POST),
      ),
    ).toEqual([204, 401, 401, 401, 401, 503]);
  });

  test("the state token opens A's keyspace, and not B's of the same name", async () => {
    const { grant } = await askApp();
    const send = (namespace, init) =>
      fromPod(`${urls.statesvc}/v1/state/note`, { ...init, headers: stateHeaders({ ...grant, namespace }) });
    const write = { method: 'PUT', body: 'by A' };
    expect(await statuses(send(a.name), send(b.name), send(b.name, write))).toEqual([200, 403, 403]);
  });

  test("no listener of the router leads to B's private function or its results", async () => {
    const [token, { metadata }] = await Promise.all([a.invokeToken(), b.namespace.get('function', 'app')]);
    const send = (path, given = token) =>
      fromPod(urls['router-functions'] + path, {
        headers: { [FUNCTION_TOKEN_HEADER]: given, 'x-isomer-namespace': b.name },
      });
    expect((await (await send('/invoke/app')).json()).grant.namespace).toBe(a.name);
    expect(
      await statuses(
        send(`/invoke/${b.name}/app`),
        send(`/invoke/${b.name}%2Fapp`),
        send(`/v1/async/result?id=${invocations[b.name]}&namespace=${b.name}`),
        send('/invoke/app', `${metadata.uid}.${token.split('.')[1]}`),
        fromPod(`${urls['router-internal']}/fission-function/${b.name}/app`),
        fromPod(`${urls.router}/fission-function/${b.name}/app`),
      ),
    ).toEqual([404, 404, 404, 401, 401, 404]);
  });

  test("the platform's headers cannot be forged on any listener", async () => {
    const names = ['x-fission-function-namespace', 'x-fission-params-id', 'x-isomer-caller', 'x-isomer-call-id'];
    const forged = Object.fromEntries([...names, 'x-isomer-api-key-name', 'x-own'].map((name) => [name, 'forged']));
    const answers = await Promise.all([
      fromPod(appUrl, { headers: forged }),
      fromPod(`${urls['router-functions']}/invoke/app`, {
        headers: { ...forged, [FUNCTION_TOKEN_HEADER]: await a.invokeToken() },
      }),
      a.withToken(`${urls['router-internal']}/fission-function/${a.name}/app`, { headers: forged }),
    ]);
    for (const answer of answers) {
      const { headers } = await answer.json();
      expect(Object.keys(headers).filter((name) => headers[name].includes('forged'))).toEqual(['x-own']);
      expect(headers['x-fission-function-namespace']).toBe(a.name);
    }
  });
});

test('after all that, B has what it had', async () => {
  const lines = ['fn test app', 'fn state get app --key note', 'topic peek news -o json'];
  const [answer, note, topic] = await Promise.all(lines.map((line) => succeeds(b.cli(line))));
  expect([JSON.parse(answer).word, note]).toEqual([`word of ${b.name}`, `of-${b.name}`]);
  expect(JSON.parse(topic).events).toHaveLength(1);
  const archive = `${urls.storagesvc}/v1/archive?namespace=${b.name}&id=${encodeURIComponent(archives[b.name])}`;
  expect(await statusOf(b.withToken(archive))).toBe(200);
});

test('suspension refuses calls and ends the pods', async () => {
  await a.manage('suspend');
  await eventually(async () => expect(await askApp()).toMatchObject({ reason: 'tenant_suspended' }));
  await a.podsGone();
  await a.manage('resume');
  await eventually(async () => expect((await askApp()).word).toBe('changed'));
});

test('deletion revokes access and ends the pods, keeps the code, and leaves nothing stuck', async () => {
  const [keys, { grant }] = await Promise.all([a.keys(), askApp()]);
  await kubectl('delete', 'fissiontenant', a.name, '--timeout=60s');
  expect((await a.kubectl(['get', 'functions'])).stderr).toMatch(/Forbidden|Unauthorized|must be logged in/);
  expect(
    await Promise.all(
      [
        fetch(appUrl),
        signedWith(keys.storageKey, a.name)(`${urls.storagesvc}/v1/archive`),
        fetch(`${urls.statesvc}/v1/state/note`, { headers: stateHeaders(grant) }),
      ].map(statusOf),
    ),
  ).toEqual([404, 401, 403]);

  const kinds = 'secrets,serviceaccounts,rolebindings,networkpolicies,resourcequotas,limitranges';
  const [made, left, fn] = await Promise.all([
    get(kinds, '--all-namespaces', `--selector=isomer.dev/tenant-namespace=${a.name}`),
    a.namespace.get('pods,deployments,services,endpointslices'),
    a.namespace.get('function', 'app'),
    a.namespace.get('secret', 'words'),
  ]);
  expect([made.items, left.items]).toEqual([[], []]);
  const download = ['pkg', 'getdeploy', fn.spec.package.packageref.name, '--output=app.zip'];
  await succeeds(a.namespace.isomer(download, { cwd: a.folder }));
  expect(readFileSync(`${a.folder}/app.zip`).includes('index.js')).toBe(true);
  // It has the state service's finalizer, which must be released although the namespace is not served.
  await a.namespace.kubectl('delete', 'function', 'app', '--timeout=30s');
});
