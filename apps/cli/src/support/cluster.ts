import { type KubeObject, LABELS, type Resource } from '@isomer/api';
import { objectPath, withQuery } from '@isomer/controller';
import { autoscalers, deployments, type Pod, pods, services } from '@isomer/controller/cluster-kinds';
import { forwardPort } from '@isomer/controller/port-forward';
import { BUILDER_LABEL } from '@isomer/protocol/builder-pod';
import { CONNECTOR_LABEL } from '@isomer/protocol/connector';
import { FETCHER_CONTAINER } from '@isomer/protocol/fetcher';
import { redactText, secretsIn, spellingsOf } from '@isomer/service/redact';
import { statefulSets } from '../check/kinds.ts';
import type { Target } from '../target/target.ts';
import { isReady } from '../target/tunnel.ts';
import type { Bundle } from './bundle.ts';
import { addMetrics } from './metrics.ts';
import { addObjects } from './objects.ts';
import { sanitizeLog } from './sanitize.ts';

const PLATFORM_LABEL = 'app.kubernetes.io/part-of=isomer';
/** What marks each kind of pod that the platform makes for users. */
const WORKLOADS = { functions: LABELS.executorType, builders: BUILDER_LABEL, connectors: CONNECTOR_LABEL };

const SERVICE_LOG = { tailLines: 5000, limitBytes: 8 * 2 ** 20 };
const HELPER_LOG = { tailLines: 500, limitBytes: 2 ** 20 };
const MAX_HELPER_PODS = 50;

type Collecting = Target & { bundle: Bundle };
type Container = NonNullable<Pod['spec']>['containers'][number];

const containersOf = ({ spec }: Pod) => [...(spec?.initContainers ?? []), ...(spec?.containers ?? [])];
const metricsPort = ({ ports }: Container) => ports?.find(({ name }) => name === 'metrics')?.containerPort;

async function addLogs({ bundle, client }: Collecting, pod: Pod, container: string, bounds: object): Promise<void> {
  const { namespace = '', name } = pod.metadata;
  const statuses = [...(pod.status?.initContainerStatuses ?? []), ...(pod.status?.containerStatuses ?? [])];
  const hasRestarted = statuses.some((status) => status.name === container && status.restartCount > 0);
  for (const previous of hasRestarted ? [false, true] : [false]) {
    await bundle.add(`logs/${namespace}/${name}.${container}${previous ? '.previous' : ''}.log`, async (signal) => {
      const path = withQuery(`${objectPath(pods, namespace, name)}/log`, { container, previous, ...bounds });
      const chunks = await Array.fromAsync(client.stream({ method: 'GET', kind: pods, path, accept: '*/*', signal }));
      return sanitizeLog(Buffer.concat(chunks).toString(), bundle.redact);
    });
  }
}

/** A service's variables are its settings. Those that come from a Secret show only where from. */
function settingsOf({ env = [] }: Container): object {
  const known = spellingsOf(secretsIn(Object.fromEntries(env.map(({ name, value }) => [name, value]))));
  return Object.fromEntries(
    env.map(({ name, value = '', valueFrom }) => [name, valueFrom ?? redactText(value, known)]),
  );
}

async function addService(context: Collecting, pod: Pod, container: Container, port: number): Promise<void> {
  const { bundle, client } = context;
  const { namespace = '', name } = pod.metadata;
  const tunnel = (signal?: AbortSignal) => forwardPort(client, { namespace, name, port }, signal);
  bundle.write(`settings/${name}.json`, bundle.json(settingsOf(container)));
  await Promise.all([
    addLogs(context, pod, container.name, SERVICE_LOG),
    addMetrics(bundle, name, { url: `http://${name}:${port}`, tunnel }),
  ]);
}

/** The platform's own workloads. A database's log quotes what is stored, so only our services give theirs. */
export async function addPlatformWorkloads(context: Collecting): Promise<void> {
  const selection = { namespace: context.platformNamespace, labelSelector: PLATFORM_LABEL };
  const add = <T extends KubeObject>(kind: Resource<T>) =>
    addObjects(context, `workloads/platform/${kind.plural}.yaml`, kind, selection);
  const [found] = await Promise.all([add(pods), add(deployments), add(statefulSets), add(services)]);
  if (found.length === 0)
    context.bundle.omit("the services' logs, metrics and settings", 'No pod of the platform could be listed.');
  await Promise.all(
    found.flatMap((pod) =>
      containersOf(pod).map((container) => {
        const port = metricsPort(container);
        return port && addService(context, pod, container, port);
      }),
    ),
  );
}

/** Users' workloads, with the logs of our helpers in them. What functions and builds print is the users' own. */
export async function addUserWorkloads(context: Collecting, namespace: string | undefined): Promise<void> {
  const found = await Promise.all(
    Object.entries(WORKLOADS).map(async ([group, labelSelector]) => {
      const add = <T extends KubeObject>(kind: Resource<T>) =>
        addObjects(context, `workloads/${group}/${kind.plural}.yaml`, kind, { namespace, labelSelector });
      const others = group === 'functions' ? [add(services), add(autoscalers)] : [];
      const [own] = await Promise.all([add(pods), add(deployments), ...others]);
      return own.flatMap((pod) => {
        const container =
          group === 'connectors'
            ? pod.spec?.containers[0]
            : containersOf(pod).find(({ name }) => name === FETCHER_CONTAINER);
        return container ? [{ pod, container: container.name }] : [];
      });
    }),
  );
  const helpers = found.flat().sort((a, b) => Number(isReady(a.pod)) - Number(isReady(b.pod)));
  const rest = helpers.splice(MAX_HELPER_PODS);
  if (rest.length > 0) {
    context.bundle.omit(
      `the logs of ${rest.length} pods`,
      `A bundle has those of ${MAX_HELPER_PODS}, unready ones first. Narrow it with -n.`,
    );
  }
  await Promise.all(helpers.map(({ pod, container }) => addLogs(context, pod, container, HELPER_LOG)));
}
