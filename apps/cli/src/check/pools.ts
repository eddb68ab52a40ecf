import { environments, poolSize, tenantSettings } from '@isomer/api';
import { type Deployment, deployments } from '@isomer/controller/cluster-kinds';
import { poll } from '@isomer/platform-client/poll';
import { listInstances } from '@isomer/platform-client/services';
import { listAll } from '../resources/store.ts';
import { tenantOf } from '../tenants/find.ts';
import { type Check, failed, type Outcome, type Scope, unlessAny, warning } from './finding.ts';
import { deploymentProblem } from './workload-trouble.ts';

const SPARES_WAIT_MS = 5000;

/** A suspended tenant has no pools. */
async function pooledEnvironments(scope: Scope): Promise<string[]> {
  const tenant = await tenantOf(scope).catch(() => undefined);
  if (tenant && tenantSettings(tenant).isSuspended) return [];
  return (await listAll(scope, environments)).filter((env) => poolSize(env) > 0).map(({ metadata }) => metadata.name);
}

function subjectOf({ metadata }: Deployment): string {
  const { executorType, environmentName, functionName } = metadata.labels ?? {};
  return executorType === 'poolmgr' ? `The pool of environment "${environmentName}"` : `Function "${functionName}"`;
}

export const podPools: Check = {
  name: 'pools',
  async run(scope) {
    const { client, namespace, platformNamespace } = scope;
    const [pooled, workloads] = await Promise.all([
      pooledEnvironments(scope),
      client.list(deployments, { namespace, labelSelector: 'executorType in (poolmgr,newdeploy,container)' }),
    ]);
    const problems: (Outcome | undefined)[] = [];
    for (const workload of workloads) problems.push(await deploymentProblem(client, workload, subjectOf(workload)));
    const pools = workloads
      .map(({ metadata }) => metadata.labels)
      .filter((labels) => labels?.executorType === 'poolmgr');
    for (const name of pooled.filter((each) => !pools.some((labels) => labels?.environmentName === each))) {
      const fix = `Its functions' status says why, as does \`kubectl logs -n ${platformNamespace} deploy/executor\`.`;
      problems.push(warning(`Environment "${name}" has no pool.`, fix));
    }
    return unlessAny(problems, `Deployments that run functions in "${namespace}": ${workloads.length}, none failing.`);
  },
};

export const processPools: Check = {
  name: 'pools',
  async run(scope) {
    let empty = await pooledEnvironments(scope);
    const total = empty.length;
    await poll(async () => {
      const instances = await listInstances(scope);
      empty = empty.filter((name) => !instances.some(({ environment }) => environment === name));
      return empty.length === 0 || undefined;
    }, SPARES_WAIT_MS);
    const fix =
      'Give it an image whose name contains node-env or python-env. If it has one, read the output of `isomer up`.';
    const problems = empty.map((name) => failed(`The pool of environment "${name}" has no instance.`, fix));
    return unlessAny(problems, `Pools in "${scope.namespace}": ${total}, none failing.`);
  },
};
