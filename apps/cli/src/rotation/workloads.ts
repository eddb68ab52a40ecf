// Who holds the master, and who still holds keys that derive from the old one.

import { LABELS, MASTER_LABELS, secrets } from '@isomer/api';
import { servedNamespaces } from '@isomer/controller';
import { type Deployment, deployments, type Pod, pods } from '@isomer/controller/cluster-kinds';
import { CONNECTOR_LABEL } from '@isomer/protocol/connector';
import { NAMESPACE_KEYS_SECRET } from '@isomer/protocol/fetcher';
import { KEYS_LABEL } from '@isomer/protocol/pod-keys';
import { deploymentProblem } from '../check/workload-trouble.ts';
import { pairsText } from '../output/wording.ts';
import type { Target } from '../target/target.ts';
import { allTenants, isAdmitted } from '../tenants/find.ts';
import type { NamespaceSettings } from '../tenants/serving.ts';
import { ROTATION_ANNOTATION, type Rotation } from './master-secret.ts';

const stampOf = ({ id, step }: Rotation) => `${id}/${step}`;

/** A pod that is being deleted still counts: it may be finishing calls. */
const mayRun = ({ status }: Pod) => status?.phase !== 'Failed' && status?.phase !== 'Succeeded';

export function masterSecretName({ spec }: Deployment): string | undefined {
  const variables = spec?.template.spec?.containers.flatMap(({ env = [] }) => env);
  return variables?.find(({ name }) => name === 'FISSION_INTERNAL_AUTH_SECRET')?.valueFrom?.secretKeyRef?.name;
}

function secretsOf({ spec }: Deployment): (string | undefined)[] {
  const { containers = [], initContainers = [], volumes = [] } = spec?.template.spec ?? {};
  return [
    ...[...containers, ...initContainers].flatMap(({ env = [], envFrom = [] }) => [
      ...env.map(({ valueFrom }) => valueFrom?.secretKeyRef?.name),
      ...envFrom.map(({ secretRef }) => secretRef?.name),
    ]),
    ...volumes.flatMap(({ secret, projected }) => [
      secret?.secretName,
      ...(projected?.sources ?? []).map((source) => source.secret?.name),
    ]),
  ];
}

export async function holdersOf({ client, platformNamespace }: Target, secret: string): Promise<Deployment[]> {
  const all = await client.list(deployments, { namespace: platformNamespace });
  return all.filter((deployment) => secretsOf(deployment).includes(secret));
}

/** The stamp is the step's, so a run that resumes restarts nothing twice. */
export async function restart({ client }: Target, { metadata, spec }: Deployment, at: Rotation): Promise<void> {
  if (spec?.template.metadata?.annotations?.[ROTATION_ANNOTATION] === stampOf(at)) return;
  const template = { metadata: { annotations: { [ROTATION_ANNOTATION]: stampOf(at) } } };
  await client.patch(deployments, metadata, { spec: { template } });
}

/** As `kubectl rollout status` judges it, and no pod from before the step is left. */
export async function hasRolledOut({ client }: Target, { metadata, spec, status }: Deployment, at: Rotation) {
  const wanted = spec?.replicas ?? 1;
  const { observedGeneration = 0, updatedReplicas = 0, availableReplicas = 0, replicas = 0 } = status ?? {};
  if (spec?.template.metadata?.annotations?.[ROTATION_ANNOTATION] !== stampOf(at)) return false;
  if (observedGeneration < (metadata.generation ?? 0)) return false;
  if (updatedReplicas < wanted || replicas > updatedReplicas || availableReplicas < updatedReplicas) return false;
  const labelSelector = pairsText(spec.selector.matchLabels);
  const own = await client.list(pods, { namespace: metadata.namespace, labelSelector });
  return own.filter(mayRun).every((pod) => pod.metadata.annotations?.[ROTATION_ANNOTATION] === stampOf(at));
}

export async function whyNotRolledOut({ client }: Target, deployment: Deployment): Promise<string> {
  const subject = `Deployment ${deployment.metadata.name}`;
  const problem = await deploymentProblem(client, deployment, subject);
  return problem ? `${problem.message} ${problem.fix}` : `${subject} still has pods from before this step.`;
}

/** No executor replaces the pods of a namespace that is not served, and no call reaches them. */
export async function podsWithOldKeys(target: Target, serving: NamespaceSettings, { id, oldPods }: Rotation) {
  const selectors = [oldPods, `${CONNECTOR_LABEL},${KEYS_LABEL}!=${id}`];
  const lists = await Promise.all(selectors.map((labelSelector) => target.client.list(pods, { labelSelector })));
  const found = lists.flat().filter(mayRun);
  if (found.length === 0) return [];
  const tenants = serving.FISSION_TENANCY_MODE === 'static' ? [] : await allTenants(target);
  const withTenant = new Set(tenants.map(({ spec }) => spec.namespace));
  const servedAnyway = servedNamespaces(serving);
  return found.filter(({ metadata: { namespace = '' } }) => withTenant.has(namespace) || servedAnyway(namespace));
}

/** The namespaces of tenants whose Secret of keys has yet to follow the step. The executor writes the others as it needs them. */
export async function tenantsBehind(target: Target, { step, id }: Rotation): Promise<string[]> {
  const found = await target.client.list(secrets, {
    fieldSelector: `metadata.name=${NAMESPACE_KEYS_SECRET}`,
    labelSelector: `${step === 'accept' ? MASTER_LABELS.previous : MASTER_LABELS.current}!=${id}`,
    metadataOnly: true,
  });
  if (found.length === 0) return [];
  const served = (await allTenants(target)).filter((one) => isAdmitted(one) && !one.metadata.deletionTimestamp);
  const withTenant = new Set(served.map(({ spec }) => spec.namespace));
  return found.map(({ metadata }) => metadata.namespace ?? '').filter((namespace) => withTenant.has(namespace));
}

export function ownerOf({ metadata: { namespace, name, labels } }: Pod): string {
  const fn = labels?.[LABELS.functionName];
  return fn ? `function ${namespace}/${fn}` : `pod ${namespace}/${name}`;
}
