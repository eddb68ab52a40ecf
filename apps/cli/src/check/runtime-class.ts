import { basename, dirname } from 'node:path/posix';
import { configMaps } from '@isomer/api';
import { parse } from 'yaml';
import { pairsText } from '../output/wording.ts';
import { settingOf } from '../tenants/serving.ts';
import { type Check, failed, helmUpgrade, ok, type Scope, warning } from './finding.ts';
import { type ClusterNode, nodes, type Placement, runtimeClasses, type Toleration } from './kinds.ts';
import { platformDeployment } from './services.ts';

/** The executor's pod policy, from the ConfigMap that it mounts. */
async function readPolicy(scope: Scope): Promise<string | undefined> {
  const executor = await platformDeployment(scope, 'executor');
  const path = executor && settingOf(executor, 'POD_POLICY_PATH');
  if (!path) return undefined;
  const pod = executor.spec?.template.spec;
  const mount = pod?.containers[0]?.volumeMounts?.find(({ mountPath }) => mountPath === dirname(path));
  const name = pod?.volumes?.find((volume) => volume.name === mount?.name)?.configMap?.name;
  const found = name ? await scope.client.get(configMaps, { namespace: scope.platformNamespace, name }) : undefined;
  return found?.data?.[basename(path)];
}

/** The taints that keep a pod with these tolerations off the node. */
export function barringTaints({ spec }: ClusterNode, tolerations: readonly Toleration[]): string[] {
  const barring = (spec?.taints ?? []).filter(({ key, value = '', effect }) => {
    const tolerates = (each: Toleration) =>
      (each.key || key) === key &&
      (each.effect || effect) === effect &&
      (each.operator === 'Exists' || (each.value ?? '') === value);
    return effect !== 'PreferNoSchedule' && !tolerations.some(tolerates);
  });
  return barring.map(({ key, effect }) => `${key}:${effect}`);
}

export const runtimeClass: Check = {
  name: 'runtime-class',
  async run(scope) {
    const { client } = scope;
    const policy = await readPolicy(scope);
    if (policy === undefined) return failed('The executor has no pod policy.', `Restore it: ${helmUpgrade(scope)}.`);
    const pod: Placement & { runtimeClassName?: string } = parse(policy)?.runtimePodSpec ?? {};
    const name = pod.runtimeClassName;
    const found = name ? await client.get(runtimeClasses, { name }) : undefined;
    if (name && !found) {
      const fix =
        "Install that runtime and its RuntimeClass, or take runtimeClassName out of the chart's runtimePodSpec.";
      return failed(`Functions are to run under RuntimeClass "${name}", which does not exist.`, fix);
    }
    const labelSelector = pairsText({ ...pod.nodeSelector, ...found?.scheduling?.nodeSelector });
    const tolerations = [...(pod.tolerations ?? []), ...(found?.scheduling?.tolerations ?? [])];
    const selected = await client.list(nodes, { labelSelector });
    // An autoscaler may add the first node when a pod needs it, so these two are no failures.
    if (selected.length === 0) {
      return warning(
        `No node has the labels ${labelSelector}.`,
        "Label or add one, or correct runtimePodSpec's nodeSelector.",
      );
    }
    const barring = selected.map((node) => barringTaints(node, tolerations));
    const open = barring.filter((taints) => taints.length === 0).length;
    if (open === 0) {
      const message = `Taints keep functions off every node: ${[...new Set(barring.flat())].join(', ')}.`;
      return warning(message, "Add tolerations to the chart's runtimePodSpec, or mend the nodes.");
    }
    const runtime = found ? `RuntimeClass "${name}" (handler ${found.handler})` : "the nodes' default runtime";
    return ok(`Functions run under ${runtime}. Nodes that take them: ${open}.`);
  },
};
