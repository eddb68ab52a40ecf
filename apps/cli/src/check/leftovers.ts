import { functions } from '@isomer/api';
import { deployments } from '@isomer/controller/cluster-kinds';
import { nameList } from '../resources/store.ts';
import { noneIfUnserved } from '../target/refusals.ts';
import { type Check, failed, type Outcome, type Scope, unlessAny, warning } from './finding.ts';
import { webhookKinds } from './kinds.ts';

/** Those of Fission's Deployments whose names ours do not take over. */
const FISSION_SERVICE = /^(webhook|buildermgr|canaryconfig|kubewatcher|timer|mqtrigger-.+|tenantcontroller)$/;
const CLAIM = 'fission-storage-pvc';

async function webhooks({ client }: Scope): Promise<Outcome[]> {
  const found = (await Promise.all(webhookKinds.map((kind) => client.list(kind)))).flat();
  return found
    .filter((configuration) => configuration.webhooks?.some(({ name }) => name.endsWith('.fission.io')))
    .map(({ kind = '', metadata: { name } }: { kind?: string; metadata: { name: string } }) =>
      failed(
        `Fission's webhook ${name} is still registered. Once its server is gone, it blocks every write.`,
        `Run \`kubectl delete ${kind.toLowerCase()} ${name}\`.`,
      ),
    );
}

async function services({ client, platformNamespace: namespace }: Scope): Promise<Outcome[]> {
  const names = (await client.list(deployments, { namespace, metadataOnly: true }))
    .filter(({ metadata }) => metadata.labels?.['app.kubernetes.io/part-of'] !== 'isomer')
    .map(({ metadata }) => metadata.name)
    .filter((name) => FISSION_SERVICE.test(name));
  // Uninstalling reads the keep policy from the stored manifest, and only upgrading reads it from the claim itself.
  const fix =
    `Uninstalling Fission deletes the claim ${CLAIM} with every uploaded archive. If it has that claim, run ` +
    `\`kubectl annotate pvc -n ${namespace} ${CLAIM} helm.sh/resource-policy=keep\`, then \`helm upgrade\` Fission at ` +
    `its present version with \`--reuse-values --set persistence.existingClaim=${CLAIM}\`, and only then uninstall it. ` +
    `If its release is gone, run \`kubectl delete deploy -n ${namespace} ${names.join(' ')}\`.`;
  return names.length > 0 ? [warning(`Fission's services still run: ${names.join(', ')}.`, fix)] : [];
}

async function workloads({ client, namespace }: Scope): Promise<Outcome[]> {
  const all = await client.list(deployments, { namespace, labelSelector: 'executorType', metadataOnly: true });
  const names = all
    .filter(({ metadata }) => metadata.annotations?.executorInstanceId)
    .map(({ metadata }) => metadata.name);
  const fix = `Run \`kubectl delete deploy -n ${namespace} ${names.join(' ')}\`.`;
  return names.length > 0 ? [warning(`Deployments that Fission made for functions remain: ${names.length}.`, fix)] : [];
}

async function finalizers({ client, namespace }: Scope): Promise<Outcome[]> {
  const all = await client.list(functions, { namespace, metadataOnly: true }).catch(noneIfUnserved);
  const stuck = all.filter(
    ({ metadata }) => metadata.deletionTimestamp && metadata.finalizers?.some((name) => name.startsWith('fission.io/')),
  );
  const message = `Fission's finalizers hold up the deletion of these functions: ${nameList(stuck)}.`;
  return stuck.length > 0
    ? [warning(message, 'The executor releases them once it runs and serves this namespace.')]
    : [];
}

export const leftovers: Check = {
  name: 'fission',
  async run(scope) {
    const found = await Promise.all([webhooks, services, workloads, finalizers].map((look) => look(scope)));
    return unlessAny(found.flat(), 'No webhook, service, pool or finalizer of Fission is in the way.');
  },
};
