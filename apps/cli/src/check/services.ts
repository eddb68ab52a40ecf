import { configMaps } from '@isomer/api';
import { type Deployment, deployments } from '@isomer/controller/cluster-kinds';
import { readAnswer, send } from '@isomer/platform-client/http';
import { listInstances, storageOf } from '@isomer/platform-client/services';
import { ENDPOINTS_CONFIG_MAP } from '@isomer/protocol/discovery';
import { describeError, errorCode } from '@isomer/service/errors';
import { unlessForbidden } from '../target/refusals.ts';
import type { Endpoint } from '../target/target.ts';
import { versionIn } from '../target/version.ts';
import { type Check, failed, helmUpgrade, type Outcome, ok, type Scope, warning } from './finding.ts';
import { deploymentProblem } from './workload-trouble.ts';

export const PROBE_MS = 30_000;
const LOCAL_ANSWER_MS = 5000;

export function platformDeployment({ client, platformNamespace: namespace }: Scope, name: string) {
  return client.get(deployments, { namespace, name });
}

export const installation: Check = {
  name: 'installed',
  async run({ client, platformNamespace: namespace }) {
    if (await client.get(configMaps, { namespace, name: ENDPOINTS_CONFIG_MAP })) return ok(`In "${namespace}".`);
    const everywhere = { fieldSelector: `metadata.name=${ENDPOINTS_CONFIG_MAP}`, metadataOnly: true };
    const [elsewhere] = (await client.list(configMaps, everywhere).catch(unlessForbidden)) ?? [];
    const fix = elsewhere
      ? `Set FISSION_NAMESPACE=${elsewhere.metadata.namespace}.`
      : 'Install the Helm chart, or choose another cluster with --kube-context.';
    return failed(`Isomer is not installed in "${namespace}": it has no ConfigMap ${ENDPOINTS_CONFIG_MAP}.`, fix);
  },
};

export async function workloadState(
  scope: Scope,
  workload: Deployment,
  name: string,
  kind: 'deploy' | 'statefulset',
): Promise<Outcome> {
  const { client, platformNamespace: namespace } = scope;
  const subject = `${kind === 'deploy' ? 'Deployment' : 'StatefulSet'} ${namespace}/${name}`;
  const wanted = workload.spec?.replicas ?? 1;
  if (wanted === 0) {
    return failed(`${subject} is scaled to 0.`, `Run \`kubectl scale -n ${namespace} ${kind}/${name} --replicas 1\`.`);
  }
  return (await deploymentProblem(client, workload, subject, kind)) ?? ok(`${wanted} of ${wanted} pods ready.`);
}

export async function deploymentState(scope: Scope, name: string): Promise<Outcome> {
  const deployment = await platformDeployment(scope, name);
  if (deployment) return workloadState(scope, deployment, name, 'deploy');
  return failed(`There is no Deployment ${scope.platformNamespace}/${name}.`, `Restore it: ${helmUpgrade(scope)}.`);
}

/** For a service of standalone: a failure, unless it answers. */
export async function silenceAt(url: string, path: string): Promise<Outcome | undefined> {
  try {
    const reply = await fetch(url + path, { signal: AbortSignal.timeout(LOCAL_ANSWER_MS) });
    await reply.body?.cancel();
    if (!reply.ok) throw new Error(`status ${reply.status}`);
    return undefined;
  } catch (error) {
    return failed(`${url} does not answer: ${describeError(error)}.`, 'Restart `isomer up`.');
  }
}

export function serviceCheck(name: string, probe: (scope: Scope) => Promise<Outcome | Outcome[]>): Check {
  const ask = (scope: Scope) =>
    probe(scope).catch((error: unknown) => {
      const log = `\`kubectl logs -n ${scope.platformNamespace} deploy/${name}\``;
      const message = (error as Error).message ?? describeError(error);
      if (errorCode(error) === 'NO_TOKEN' || errorCode(error) === 'NOT_INSTALLED') throw error;
      if (errorCode(error) === 'FORBIDDEN') return { status: 'skipped' as const, message, fix: 'See "rights".' };
      return failed(message, `Read its log: ${scope.kind === 'cluster' ? log : 'the output of `isomer up`'}.`);
    });
  return {
    name,
    async run(scope) {
      if (scope.kind === 'standalone') return ask(scope);
      // A tenant may not see the Deployment, but can still ask the service.
      const state = await deploymentState(scope, name).catch(unlessForbidden);
      if (!state) return ask(scope);
      if (state.status === 'failed') return state;
      const answer = await ask(scope);
      if (state.status !== 'ok' || Array.isArray(answer)) return [state, answer].flat();
      return { ...answer, message: `${state.message} ${answer.message}` };
    },
  };
}

async function get(scope: Scope, endpoint: Endpoint, path: string) {
  const response = await send(await scope.addressOf(endpoint), { path, idleMs: PROBE_MS });
  return { status: response.statusCode, body: await readAnswer(response) };
}

const release = (version: string) => /\d+\.\d+/.exec(version)?.[0];

export const router = serviceCheck('router', async (scope) => {
  const [open, internal] = await Promise.all([
    get(scope, 'routerUrl', '/_version'),
    get(scope, 'routerInternalUrl', '/'),
  ]);
  if (internal.status !== 401) {
    const fix = `Sign internal calls: ${helmUpgrade(scope, '--set internalAuth.enabled=true')}.`;
    return warning('Its internal port lets anyone in the cluster call any function.', fix);
  }
  if (open.status === 401) return ok('It answers, and asks callers for a token.');
  if (open.status !== 200) throw new Error(`It answered ${open.status} when asked for its version.`);
  const version = versionIn(open.body);
  if (release(version) === release(scope.version)) return ok(`It answers, as version ${version}.`);
  return warning(`It is version ${version}, and this command is ${scope.version}.`, 'Upgrade the older of the two.');
});

export const executor = serviceCheck('executor', async (scope) => {
  await listInstances(scope, AbortSignal.timeout(PROBE_MS));
  return ok('It answers, and accepts your credentials.');
});

export const storage = serviceCheck('storagesvc', async (scope) => {
  await (await storageOf(scope, AbortSignal.timeout(PROBE_MS))).list(scope.namespace);
  return ok('It lists archives, and accepts your credentials.');
});

export const RELEASE_CONTROLLER = 'release-controller';

export const releaseController: Check = {
  name: RELEASE_CONTROLLER,
  async run(scope) {
    if (await platformDeployment(scope, RELEASE_CONTROLLER)) return deploymentState(scope, RELEASE_CONTROLLER);
    const fix = `If you need them, run ${helmUpgrade(scope, '--set releaseController.enabled=true')}.`;
    return warning('It is not installed, so routes get no Ingress or HTTPRoute.', fix);
  },
};
