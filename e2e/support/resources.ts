import {
  type Archive,
  type Environment,
  environments,
  type FissionFunction,
  type FunctionSpec,
  functions,
  httpTriggers,
  packages,
  type Stored,
  type Workflow,
  workflowRuns,
  workflows,
} from '@isomer/api';
import type { KubeClient } from '@isomer/controller';
import { type Condition, isConditionTrue } from '@isomer/k8s-conditions';
import { type Input, readyFor } from '@isomer/protocol/observed-inputs';
import { eventually } from './patience.ts';

// These make resources as a manifest would, so that they work with any platform that the client can reach.
// They use the client's default namespace.

export const base64 = (text: string | Uint8Array) => Buffer.from(text).toString('base64');
export const literal = (code: string | Uint8Array): Archive => ({ type: 'literal', literal: base64(code) });

export function addEnvironment(client: KubeClient, name = 'node', spec: Partial<Environment['spec']> = {}) {
  return client.create(environments, {
    metadata: { name, namespace: client.defaultNamespace },
    spec: { version: 3, runtime: { image: 'ghcr.io/fission/node-env' }, ...spec },
  });
}

export function addRoute(
  client: KubeClient,
  name: string,
  functionName: string,
  path: { prefix: string } | { relativeurl: string },
) {
  return client.create(httpTriggers, {
    metadata: { name, namespace: client.defaultNamespace },
    spec: { ...path, methods: ['GET', 'POST'], functionref: { type: 'name', name: functionName } },
  });
}

export function routeAdmitted(client: KubeClient, name: string, limitMs?: number): Promise<void> {
  return eventually(async () => {
    const trigger = await client.get(httpTriggers, { name, namespace: client.defaultNamespace });
    if (!isConditionTrue(trigger?.status?.conditions, 'RouteAdmitted'))
      throw new Error(`Route ${name} is not admitted.`);
  }, limitMs);
}

/** The Function's `Ready` condition, once it speaks of the current spec and of these inputs. */
export function readiness(client: KubeClient, name: string, inputs: Input[] = []): Promise<Condition> {
  return eventually(async () => {
    const fn = await client.get(functions, { name, namespace: client.defaultNamespace });
    const ready = fn && readyFor(fn, inputs);
    if (!ready) throw new Error(`Function ${name} has not settled: ${JSON.stringify(fn?.status)}`);
    return ready;
  });
}

/** Routes of all namespaces share one router. */
export const prefixOf = ({ defaultNamespace }: KubeClient, name: string) =>
  defaultNamespace === 'default' ? `/${name}` : `/${defaultNamespace}/${name}`;

/** A Package, a Function and a route at `prefixOf`. Nothing is loaded until the first call. */
export async function addFunction(
  client: KubeClient,
  name: string,
  code: string | Archive,
  spec: Partial<FunctionSpec> = {},
): Promise<Stored<FissionFunction>> {
  const metadata = { name, namespace: client.defaultNamespace };
  const environment = spec.environment ?? { name: 'node', namespace: client.defaultNamespace };
  await client.create(packages, {
    metadata: { ...metadata, annotations: { 'isomer.dev/filename': `${name}.js` } },
    spec: { environment, deployment: typeof code === 'string' ? literal(code) : code },
  });
  return addRoutedFunction(client, name, {
    environment,
    package: { packageref: metadata },
    InvokeStrategy: {},
    ...spec,
  });
}

export async function addRoutedFunction(client: KubeClient, name: string, spec: FunctionSpec) {
  const fn = await client.create(functions, { metadata: { name, namespace: client.defaultNamespace }, spec });
  await addRoute(client, name, name, { prefix: prefixOf(client, name) });
  await Promise.all([routeAdmitted(client, name), readiness(client, name)]);
  return fn;
}

export async function updateCode(client: KubeClient, name: string, code: string): Promise<Condition> {
  const { metadata } = await client.patch(
    packages,
    { name, namespace: client.defaultNamespace },
    { spec: { deployment: literal(code) } },
  );
  return readiness(client, name, [{ kind: 'Package', name, version: String(metadata.generation) }]);
}

export const addWorkflow = (client: KubeClient, name: string, spec: Workflow['spec']) =>
  client.create(workflows, { metadata: { name, namespace: client.defaultNamespace }, spec });

export const addRun = (client: KubeClient, name: string, workflowRef: string, input: unknown) =>
  client.create(workflowRuns, { metadata: { name, namespace: client.defaultNamespace }, spec: { workflowRef, input } });
