import { randomBytes } from 'node:crypto';
import { eventually } from '@isomer/service/testing';
import { apply, get, isomer, kubectl, type RunOptions, run } from './commands.ts';
import { describeCluster } from './diagnostics.ts';
import { routerUrl } from './network.ts';

const namespaces = new Set<string>();
// environment.js calls this when a test fails.
Object.assign(globalThis, { describeCluster: () => describeCluster(namespaces) });

/** A namespace that no other test uses, and commands that act in it. */
export class TestNamespace {
  readonly name: string;
  #routerUrl: string | undefined;

  constructor(topic: string) {
    this.name = `test-${topic}-${randomBytes(3).toString('hex')}`;
  }

  reportOnFailure(): void {
    namespaces.add(this.name);
  }

  /** It is served as the operator's own, by a trusted tenant that goes when it does. */
  async create(labels: Record<string, string> = {}): Promise<void> {
    const { name } = this;
    const type = { apiVersion: 'v1', kind: 'Namespace' };
    const input = JSON.stringify({ ...type, metadata: { name, labels } });
    const uid = await run('kubectl', ['create', '--filename=-', '--output=jsonpath={.metadata.uid}'], { input });
    this.reportOnFailure();
    const metadata = { name, ownerReferences: [{ ...type, name, uid }] };
    await apply({
      apiVersion: 'fission.io/v1',
      kind: 'FissionTenant',
      metadata,
      spec: { namespace: name, trusted: true },
    });
    await kubectl('wait', `fissiontenant/${name}`, '--for=condition=Ready', '--timeout=50s');
    // Pods are refused until it exists.
    await eventually(() => this.kubectl('get', 'serviceaccount', 'default'));
  }

  async delete(): Promise<void> {
    namespaces.delete(this.name);
    await kubectl('delete', 'namespace', this.name, '--wait=false', '--ignore-not-found');
  }

  apply = (manifests: string | object | object[]) => apply(manifests, this.name);
  kubectl = (...args: string[]) => kubectl('--namespace', this.name, ...args);
  get = (...args: string[]) => get('--namespace', this.name, ...args);
  isomer = (args: string[], options?: RunOptions) => isomer([...args, '--namespace', this.name], options);

  /** The token of a user who may do only this, to the namespace's functions. It lasts three hours. */
  async tokenThatMay(verbs: string[]): Promise<string> {
    const apiVersion = 'rbac.authorization.k8s.io/v1';
    const metadata = { name: `may-${verbs.join('-')}` };
    await this.apply([
      { apiVersion: 'v1', kind: 'ServiceAccount', metadata },
      {
        apiVersion,
        kind: 'Role',
        metadata,
        rules: [{ apiGroups: ['fission.io'], resources: ['functions'], verbs }],
      },
      {
        apiVersion,
        kind: 'RoleBinding',
        metadata,
        roleRef: { apiGroup: 'rbac.authorization.k8s.io', kind: 'Role', ...metadata },
        subjects: [{ kind: 'ServiceAccount', namespace: this.name, ...metadata }],
      },
    ]);
    return (await this.kubectl('create', 'token', metadata.name, '--duration=3h')).trim();
  }

  /** Calls the public router. Routes belong to the whole cluster, so put `name` in yours. */
  async call(path: string, init?: RequestInit): Promise<Response> {
    this.#routerUrl ??= await routerUrl();
    return fetch(this.#routerUrl + path, init);
  }
}
