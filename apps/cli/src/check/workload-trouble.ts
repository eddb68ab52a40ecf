import { events } from '@isomer/api';
import type { KubeClient } from '@isomer/controller';
import { type Deployment, type Pod, pods } from '@isomer/controller/cluster-kinds';
import { pairsText } from '../output/wording.ts';
import { unlessForbidden } from '../target/refusals.ts';
import { isReady } from '../target/tunnel.ts';
import { failed, type Outcome, warning } from './finding.ts';

interface Trouble {
  cause: string;
  fix: string;
}

const IMAGE_TROUBLE = /^(ErrImage|ImagePull|InvalidImageName|ImageInspect|RegistryUnavailable)/;
const USUAL_WAITS = ['ContainerCreating', 'PodInitializing'];
/** Long enough to pull an image. */
const STARTING_MS = 120_000;

const sentence = (text = '') => text.trim().slice(-400).replace(/\.?$/, '.');

/** What the pod's own status says is wrong with it. */
export function troubleWith({ metadata: { name, namespace }, status = {} }: Pod): Trouble | undefined {
  const describe = `\`kubectl describe pod -n ${namespace} ${name}\``;
  const unscheduled = status.conditions?.find(({ reason }) => reason === 'Unschedulable');
  if (unscheduled) {
    const fix = 'Add a node or volume that fits, or lower its requests, or correct its node selector and tolerations.';
    return { cause: `no node takes its pod: ${sentence(unscheduled.message)}`, fix };
  }
  for (const container of [...(status.initContainerStatuses ?? []), ...(status.containerStatuses ?? [])]) {
    const { waiting, terminated } = container.state ?? {};
    const reason = waiting?.reason ?? '';
    if (IMAGE_TROUBLE.test(reason)) {
      const fix = "Correct the image's name, push or load the image, or give a pull secret for its registry.";
      return { cause: `the image ${container.image} cannot be pulled (${reason}).`, fix };
    }
    const ended = reason === 'CrashLoopBackOff' ? container.lastState?.terminated : terminated;
    if (ended?.reason === 'OOMKilled') {
      return { cause: `container ${container.name} runs out of memory.`, fix: 'Raise its memory limit.' };
    }
    if (ended && (ended.exitCode !== 0 || container.restartCount > 0)) {
      const fix = `Read why: \`kubectl logs -n ${namespace} ${name} -c ${container.name}\`.`;
      const last = ended.message ? `: ${sentence(ended.message)}` : '.';
      return { cause: `container ${container.name} exits with code ${ended.exitCode}${last}`, fix };
    }
    if (reason && !USUAL_WAITS.includes(reason)) {
      const cause = `container ${container.name} cannot start (${reason}): ${sentence(waiting?.message)}`;
      return { cause, fix: `Create or correct what that names. See ${describe}.` };
    }
  }
  return undefined;
}

/** A sandbox or a volume that cannot be set up shows only in events. */
async function troubleInEvents(client: KubeClient, { metadata }: Pod): Promise<Trouble | undefined> {
  const query = { namespace: metadata.namespace, fieldSelector: `involvedObject.uid=${metadata.uid},type=Warning` };
  const found = await client.list(events, query).catch(unlessForbidden);
  const event = found?.findLast(({ reason }) => reason === 'FailedCreatePodSandBox' || reason === 'FailedMount');
  const fix =
    event?.reason === 'FailedMount'
      ? 'Create or correct that volume.'
      : "Check the node's network plugin, and that its container runtime has the RuntimeClass's handler.";
  return event && { cause: `its pod cannot be set up: ${sentence(event.message)}`, fix };
}

/** Why a Deployment or a StatefulSet lacks ready pods, if it does. `subject` starts the message. */
export async function deploymentProblem(
  client: KubeClient,
  { metadata: { namespace, name }, spec, status }: Deployment,
  subject: string,
  kind: 'deploy' | 'statefulset' = 'deploy',
): Promise<Outcome | undefined> {
  const [wanted, ready] = [spec?.replicas ?? 1, status?.readyReplicas ?? 0];
  const summary = `${subject} has ${ready} of ${wanted} pods ready`;
  const refused = status?.conditions?.find(({ type, status }) => type === 'ReplicaFailure' && status === 'True');
  if (refused) {
    const fix = 'Create what is missing, or change the quota or policy that refuses it.';
    return failed(`${summary}, and a new one is refused: ${sentence(refused.message)}`, fix);
  }
  if (ready >= wanted && !status?.unavailableReplicas) return undefined;
  const all = await client.list(pods, { namespace, labelSelector: pairsText(spec?.selector.matchLabels) });
  // An evicted pod lingers, and says nothing of its successor.
  const unready = all.filter(
    (pod) => !isReady(pod) && !pod.metadata.deletionTimestamp && pod.status?.phase !== 'Failed',
  );
  const pending = unready.find((pod) => pod.status?.phase === 'Pending');
  const trouble = unready.map(troubleWith).find(Boolean) ?? (pending && (await troubleInEvents(client, pending)));
  if (trouble) return failed(`${summary}, and ${trouble.cause}`, trouble.fix);
  const stuck = unready.find(({ metadata }) => Date.now() - Date.parse(metadata.creationTimestamp ?? '') > STARTING_MS);
  if (stuck) return failed(`${summary}.`, `See \`kubectl describe pod -n ${namespace} ${stuck.metadata.name}\`.`);
  return warning(
    `${summary}, and is starting more.`,
    `Wait: \`kubectl rollout status -n ${namespace} ${kind}/${name}\`.`,
  );
}
