// Takes a backup as K8up would: it finds the commands and claims by their annotations, and saves them with restic.
import { mkdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { KubeObject } from '@isomer/api';
import { parse } from 'yaml';
import { apply, get, kubectl, run } from './commands.ts';
import { CHECKOUT, PLATFORM_NAMESPACE as HOME, imageOf } from './target.ts';

const COMMAND = 'k8up.io/backupcommand';
const EXTENSION = 'k8up.io/file-extension';

/** A stand-in without a schema, so that the chart can be installed with `backup.enabled`. */
export const PRE_BACKUP_PODS = {
  apiVersion: 'apiextensions.k8s.io/v1',
  kind: 'CustomResourceDefinition',
  metadata: { name: 'prebackuppods.k8up.io' },
  spec: {
    group: 'k8up.io',
    scope: 'Namespaced',
    names: { kind: 'PreBackupPod', plural: 'prebackuppods' },
    versions: [
      {
        name: 'v1',
        served: true,
        storage: true,
        schema: { openAPIV3Schema: { type: 'object', 'x-kubernetes-preserve-unknown-fields': true } },
      },
    ],
  },
};

const all = async (kind: string) => (await get(kind, '--namespace', HOME)).items;
const exec = (pod: string, command: string[]) => ['kubectl', 'exec', '--namespace', HOME, pod, '--', ...command];

async function startPod(metadata: object & { name: string }, spec: object): Promise<void> {
  await apply({ apiVersion: 'v1', kind: 'Pod', metadata: { ...metadata, labels: { k8up: 'job' } }, spec }, HOME);
  await kubectl('wait', `pod/${metadata.name}`, '--namespace', HOME, '--for=condition=Ready', '--timeout=100s');
}

/** Resolves to the snapshot's id. K8up has the claim at /data, which only a relative path can stand for here. */
async function saveClaim(claimName: string, folder: string, env: NodeJS.ProcessEnv): Promise<string> {
  const schedule = parse(readFileSync(`${CHECKOUT}infra/backup/schedule.yaml`, 'utf8'));
  const volumeMounts = [{ name: 'data', mountPath: `/data/${claimName}`, readOnly: true }];
  await startPod(
    { name: `copy-${claimName}` },
    {
      securityContext: schedule.spec.podSecurityContext,
      terminationGracePeriodSeconds: 1,
      containers: [{ name: 'copy', image: imageOf('node-env'), command: ['sleep', '600'], volumeMounts }],
      volumes: [{ name: 'data', persistentVolumeClaim: { claimName } }],
    },
  );
  mkdirSync(folder);
  const tar = exec(`copy-${claimName}`, ['tar', '-c', '-C', '/', `data/${claimName}`]);
  await run('bash', ['-o', 'pipefail', '-c', '"$@" | tar -x', 'copy', ...tar], { cwd: folder });
  const report = await run('restic', ['backup', '--host', HOME, '--json', '--quiet', `data/${claimName}`], {
    cwd: folder,
    env,
  });
  return JSON.parse(report).snapshot_id;
}

/** Resolves to the ids of the claims' snapshots, by their names. */
export async function backUp(scratch: string, env: NodeJS.ProcessEnv): Promise<Record<string, string>> {
  await run('restic', ['init'], { env });
  for (const { metadata, spec } of await all('prebackuppods')) {
    const annotations = { [COMMAND]: spec.backupCommand, [EXTENSION]: spec.fileExtension };
    await startPod({ name: metadata.name, annotations } as { name: string }, spec.pod.spec);
  }
  for (const { metadata, spec } of await all('pods')) {
    const { [COMMAND]: command, [EXTENSION]: extension } = metadata.annotations ?? {};
    if (!command) continue;
    const flags = ['--host', HOME, '--stdin-filename', `/${HOME}-${spec.containers[0].name}${extension}`];
    await run(
      'restic',
      ['backup', ...flags, '--stdin-from-command', '--', ...exec(metadata.name, command.split(' '))],
      { env },
    );
  }
  const snapshots: Record<string, string> = {};
  for (const { metadata } of (await all('persistentvolumeclaims')) as KubeObject[]) {
    if (metadata.annotations?.['k8up.io/backup'] === 'false') continue;
    snapshots[metadata.name] = await saveClaim(metadata.name, join(scratch, metadata.name), env);
  }
  await kubectl('delete', 'pods', '--namespace', HOME, '--selector=k8up=job', '--wait=false');
  return snapshots;
}
