import { functions, httpTriggers, namespaces, TENANT_LABEL } from '@isomer/api';
import { subjectMay } from '@isomer/controller/access-review';
import type { Deployment } from '@isomer/controller/cluster-kinds';
import { currentCondition } from '@isomer/platform-client/conditions';
import { listAll } from '../resources/store.ts';
import { unlessForbidden } from '../target/refusals.ts';
import { tenantOf } from '../tenants/find.ts';
import { servingBy, whyUnserved } from '../tenants/serving.ts';
import { type Check, failed, helmUpgrade, type Outcome, ok, type Scope, unlessAny, warning } from './finding.ts';
import { networkPolicies } from './kinds.ts';
import { platformDeployment } from './services.ts';

async function executorMayWrite({ client, namespace, platformNamespace }: Scope, executor: Deployment) {
  const account = executor.spec?.template.spec?.serviceAccountName ?? 'default';
  const identity = {
    user: `system:serviceaccount:${platformNamespace}:${account}`,
    groups: ['system:serviceaccounts', `system:serviceaccounts:${platformNamespace}`, 'system:authenticated'],
  };
  const permission = { verb: 'create', group: 'apps', resource: 'deployments', namespace };
  return subjectMay(client, identity, permission).catch(unlessForbidden);
}

const isReserved = ({ namespace, platformNamespace }: Scope) =>
  namespace === platformNamespace || namespace.startsWith('kube-');

export const namespaceServed: Check = {
  name: 'namespace',
  async run(scope) {
    const { client, namespace } = scope;
    const executor = await platformDeployment(scope, 'executor');
    if (!executor) return failed(`No executor serves "${namespace}".`, 'See "executor".');
    const serving = servingBy(executor);
    const { FISSION_RESOURCE_NAMESPACES: listed, FISSION_TENANCY_MODE: mode } = serving;
    if (isReserved(scope) && !listed.some((name) => name === namespace)) {
      const fix = 'Give -n the namespace of your functions. FISSION_NAMESPACE says where the platform is.';
      return warning(`Functions do not run in "${namespace}".`, fix);
    }
    if (mode !== 'static') {
      const unserved = await whyUnserved(scope, serving);
      if (unserved) return failed(unserved.message, unserved.fix);
    } else if (listed.length > 0 && !listed.some((name) => name === namespace)) {
      const adding = helmUpgrade(scope, `--set 'additionalFissionNamespaces={${[...listed, namespace]}}'`);
      return failed(
        `"${namespace}" is not served; these are: ${listed.join(', ')}.`,
        `Choose one with -n, or run ${adding}.`,
      );
    }
    const exists = await client.get(namespaces, { name: namespace }).then(Boolean, unlessForbidden);
    if (exists === false)
      return failed(`"${namespace}" does not exist.`, `Run \`kubectl create namespace ${namespace}\`.`);
    if ((await executorMayWrite(scope, executor)) !== false) return ok(`"${namespace}" is served.`);
    const isTenants = mode === 'dynamic' && !listed.includes(namespace);
    const fix = isTenants
      ? `See \`isomer tenant status ${namespace}\`.`
      : `Restore its RoleBinding: ${helmUpgrade(scope)}.`;
    return failed(`The executor may not create Deployments in "${namespace}".`, fix);
  },
};

async function tenantPolicies({ client, namespace }: Scope): Promise<Outcome> {
  const own = await client.list(networkPolicies, { namespace, labelSelector: TENANT_LABEL, metadataOnly: true });
  if (own.length > 0) return ok(`The tenant's pods in "${namespace}" have a NetworkPolicy.`);
  return warning(
    `The tenant's pods in "${namespace}" have no NetworkPolicy, so any pod in the cluster can call them directly.`,
    `Set the chart's networkPolicy.enabled=true, and see \`isomer tenant status ${namespace}\`.`,
  );
}

/** The chart writes policies only where its values name a namespace, though in cluster mode it serves them all. */
export const networkPolicy: Check = {
  name: 'network-policy',
  async run(scope) {
    const { client, namespace } = scope;
    if (isReserved(scope)) return [];
    const everywhere = { fieldSelector: 'metadata.name=isomer-functions', metadataOnly: true };
    const covered = (await client.list(networkPolicies, everywhere)).map(({ metadata }) => metadata.namespace);
    if (covered.includes(namespace)) return ok(`Function pods in "${namespace}" have a NetworkPolicy.`);
    if (await tenantOf(scope).catch(() => undefined)) return tenantPolicies(scope);
    const flags = `--set 'additionalFissionNamespaces={${[...covered, namespace]}}'`;
    return warning(
      `Function pods in "${namespace}" have no NetworkPolicy, so any pod in the cluster can call them directly.`,
      covered.length > 0
        ? `Run ${helmUpgrade(scope, flags)}.`
        : `Set the chart's networkPolicy.enabled=true, and add "${namespace}" to additionalFissionNamespaces.`,
    );
  },
};

/** A broken function is no fault of the installation, so these are warnings. */
export const readiness: Check = {
  name: 'functions',
  async run(scope) {
    const [fns, routes] = await Promise.all([listAll(scope, functions), listAll(scope, httpTriggers)]);
    const objects = [
      ...fns.map((object) => ({ object, noun: 'Function', command: 'fn describe' })),
      ...routes.map((object) => ({ object, noun: 'Route', command: 'route get' })),
    ];
    const problems = objects.map(({ object, noun, command }) => {
      const { name } = object.metadata;
      const ready = currentCondition(object, 'Ready');
      const unmet = [ready, currentCondition(object, 'Exposed')].find((each) => each && each.status !== 'True');
      if (ready && !unmet) return undefined;
      const state = unmet
        ? `is not ${unmet.type.toLowerCase()} (${unmet.reason}): ${unmet.message}`
        : 'has not been acted on yet.';
      return warning(`${noun} "${name}" ${state}`, `See \`isomer ${command} --name ${name} -n ${scope.namespace}\`.`);
    });
    return unlessAny(problems, `Functions: ${fns.length}, routes: ${routes.length}, none failing.`);
  },
};
