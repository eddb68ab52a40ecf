import { randomBytes } from 'node:crypto';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Service } from '@isomer/controller/cluster-kinds';
import { createSigningFetch } from '@isomer/hmac-auth';
import { USER_TOKEN_HEADER } from '@isomer/protocol/discovery';
import { NAMESPACE_KEYS_SECRET } from '@isomer/protocol/fetcher';
import { invokeToken } from '@isomer/protocol/invoke-token';
import { afterAll, expect } from '@jest/globals';
import { parse } from 'yaml';
import { APPROVAL } from '../../support/code.ts';
import { eventually } from '../../support/patience.ts';
import { attempt, get, isomer, kubectl, type Outcome } from './commands.ts';
import { TestNamespace } from './namespace.ts';
import { imageOf, PLATFORM_NAMESPACE } from './target.ts';

/** It tells what it has, or sends the request in its body from inside its pod. */
const APP = `module.exports = async ({ request: { query, body, headers }, state, invoke }) => {
  if (body?.url) {
    const response = await fetch(body.url, body.init);
    return { status: 200, body: { status: response.status, text: await response.text() } };
  }
  if (query.who) console.log('asked by ' + query.who);
  if (query.note) await state.set('note', query.note, { as: 'text' });
  if (query.inner) await invoke('app');
  const read = (file) => require('node:fs').readFileSync(file, 'utf8');
  const grant = JSON.parse(read('/userfunc/.fission-state-token'));
  return { status: 200, body: { word: read('/secrets/' + grant.namespace + '/words/WORD'), headers, grant } };
};`;
/** More than a Package holds by itself. */
const UPLOAD_BYTES = 300_000;

/** Each Service's address, by its name. */
export async function serviceUrls(): Promise<Record<string, string>> {
  const { items } = await get('services', '--namespace', PLATFORM_NAMESPACE);
  return Object.fromEntries(
    items.map(({ metadata, spec }: Service) => [metadata.name, `http://${spec?.clusterIP}:${spec?.ports?.[0]?.port}`]),
  );
}

export const masterSecret = () => get('secret', 'fission-internal-auth', '--namespace', PLATFORM_NAMESPACE);

export async function succeeds(outcome: Promise<Outcome>): Promise<string> {
  const { code, stdout, stderr } = await outcome;
  if (code !== 0) throw new Error(`The command ended with ${code}:\n${stderr}${stdout}`);
  return stdout.trim();
}

/** A customer. `namespace` acts as the administrator, and `cli` and `kubectl` with the tenant's kubeconfig alone. */
export class TestTenant {
  readonly namespace: TestNamespace;
  readonly name: string;
  readonly folder = mkdtempSync(join(tmpdir(), 'isomer-tenant-'));
  readonly #kubeconfig = join(this.folder, 'kubeconfig');
  token = '';

  constructor(topic: string) {
    this.namespace = new TestNamespace(topic);
    this.name = this.namespace.name;
  }

  cli = (line: string) => isomer(line.split(' '), { cwd: this.folder, env: { KUBECONFIG: this.#kubeconfig } });
  kubectl = (args: string[], object?: object) =>
    attempt('kubectl', args, { input: JSON.stringify(object), env: { KUBECONFIG: this.#kubeconfig } });
  /** `isomer tenant COMMAND`, as the administrator. */
  manage = (command: string, ...flags: string[]) =>
    succeeds(isomer(['tenant', command, this.name, ...flags], { cwd: this.folder }));

  async onboard(): Promise<void> {
    const { name } = this;
    this.namespace.reportOnFailure();
    await this.namespace.apply({
      apiVersion: 'fission.io/v1',
      kind: 'FissionTenant',
      metadata: { name },
      spec: { namespace: name },
    });
    await this.connect();
  }

  /** Gets its kubeconfig, once it is ready. */
  async connect(): Promise<void> {
    await kubectl('wait', `fissiontenant/${this.name}`, '--for=condition=Ready', '--timeout=60s');
    const config = await this.manage('kubeconfig', '--output=-');
    writeFileSync(this.#kubeconfig, config, { mode: 0o600 });
    this.token = parse(config).users[0].user.token;
  }

  /** The function `app`, from an archive, with state and the Secret `words`. */
  async deploy({ poolsize = 0, flags = '' } = {}): Promise<string> {
    mkdirSync(join(this.folder, 'app'), { recursive: true });
    writeFileSync(join(this.folder, 'app/index.js'), APP);
    writeFileSync(join(this.folder, 'app/blob'), randomBytes(UPLOAD_BYTES));
    await Promise.all([
      succeeds(this.cli(`env create node --image=${imageOf('node-env')} --poolsize=${poolsize} --version=3`)),
      succeeds(this.kubectl(['create', 'secret', 'generic', 'words', `--from-literal=WORD=word of ${this.name}`])),
    ]);
    return succeeds(this.cli(`deploy app --env=node --state --secret=words --concurrency=1 ${flags}`.trim()));
  }

  /** Resolves to the WorkflowRun, once it waits for an answer. */
  async startApproval() {
    writeFileSync(join(this.folder, 'approval.json'), APPROVAL);
    await succeeds(this.cli('wf create approval -f approval.json'));
    await succeeds(this.cli('wf run approval'));
    await this.namespace.kubectl('wait', 'workflowruns', '--all', '--for=jsonpath={.status.phase}=Running');
    return (await this.namespace.get('workflowruns')).items[0];
  }

  async archiveId(): Promise<string> {
    const [{ spec }] = (await this.namespace.get('packages')).items;
    return new URL(spec.deployment.url).searchParams.get('id') ?? '';
  }

  /** A `fetch` with its developers' token. */
  withToken = (url: string, init: RequestInit = {}) =>
    fetch(url, { ...init, headers: { ...init.headers, [USER_TOKEN_HEADER]: this.token } });

  /** What its namespace's Secret holds now. */
  async keys(): Promise<Record<string, Buffer>> {
    const { data } = await this.namespace.get('secret', NAMESPACE_KEYS_SECRET);
    return Object.fromEntries(
      Object.entries<string>(data).map(([name, text]) => [name, Buffer.from(atob(text), 'hex')]),
    );
  }

  /** The token that its pod has. Our runtime keeps it from the function, and a stock one would not. */
  async invokeToken(): Promise<string> {
    const [{ data }, { metadata }] = await Promise.all([masterSecret(), this.namespace.get('function', 'app')]);
    return invokeToken({ current: atob(data.secret) }, metadata.uid);
  }

  podsGone = () => eventually(async () => expect((await this.namespace.get('pods,deployments')).items).toEqual([]));

  async remove(): Promise<void> {
    rmSync(this.folder, { recursive: true, force: true });
    // A tenant would make its Namespace again.
    await kubectl('delete', 'fissiontenant', this.name, '--ignore-not-found', '--timeout=60s').finally(() =>
      this.namespace.delete(),
    );
  }
}

export function useTenants(...topics: string[]): TestTenant[] {
  const tenants = topics.map((topic) => new TestTenant(topic));
  afterAll(() => Promise.all(tenants.map((tenant) => tenant.remove())), 120_000);
  return tenants;
}

export const signedWith = (key: Buffer, namespace?: string, through = fetch) =>
  createSigningFetch({ key, namespace, fetch: through });

export const stateHeaders = ({ token, namespace, keyspace }: Record<string, string>) => ({
  authorization: `Bearer ${token}`,
  'x-fission-state-namespace': namespace,
  'x-fission-state-keyspace': keyspace,
});

export async function statusOf(answer: Promise<Response>): Promise<number> {
  const response = await answer;
  await response.arrayBuffer();
  return response.status;
}
