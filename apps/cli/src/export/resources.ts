import { mkdir, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import {
  configMaps,
  environments,
  fissionResources,
  functions,
  isPlatformSecret,
  type KubeObject,
  packages,
  type Resource,
  secrets,
  TENANT_LABEL,
  workflowRuns,
} from '@isomer/api';
import { serialize } from '../output/formats.ts';
import { LAST_APPLIED } from '../resources/names.ts';
import { listAll } from '../resources/store.ts';
import type { Target } from '../target/target.ts';

/** What others refer to comes first, as kubectl applies a folder in the order of its names. */
const KINDS = [...new Set([secrets, configMaps, environments, packages, functions, ...fissionResources])].filter(
  ({ namespaced }) => namespaced,
) as Resource[];

function isTenantsOwn({ kind }: Resource, { metadata, type }: KubeObject & { type?: string }): boolean {
  if (metadata.labels?.[TENANT_LABEL] !== undefined) return false;
  if (kind === secrets.kind) return !isPlatformSecret(metadata.name) && type !== 'kubernetes.io/service-account-token';
  return kind !== configMaps.kind || metadata.name !== 'kube-root-ca.crt';
}

/** Without what the server adds. An owner's UID means nothing elsewhere, and would get the object collected. */
export function reappliable({ metadata, status: _, ...rest }: KubeObject & { status?: unknown }): KubeObject {
  const { name, namespace, labels } = metadata;
  const { [LAST_APPLIED]: __, ...kept } = metadata.annotations ?? {};
  const annotations = Object.keys(kept).length > 0 ? kept : undefined;
  const { apiVersion, kind, ...content } = rest;
  return { apiVersion, kind, metadata: { name, namespace, labels, annotations }, ...content };
}

export async function writeManifests(file: string, objects: readonly KubeObject[]): Promise<void> {
  async function* documents() {
    for (const object of objects) yield `---\n${await serialize(object, 'yaml')}`;
  }
  await mkdir(dirname(file), { recursive: true });
  await writeFile(file, documents(), { mode: 0o600 });
}

/** Writes one file for each kind that the namespace has, and gives the objects by kind. */
export async function exportResources(target: Target, folder: string): Promise<Map<string, KubeObject[]>> {
  const exported = new Map<string, KubeObject[]>();
  for (const [at, kind] of KINDS.entries()) {
    const all = await listAll(target, kind);
    const own = all.filter((object) => isTenantsOwn(kind, object) && !object.metadata.deletionTimestamp);
    if (own.length === 0) continue;
    exported.set(kind.kind, own);
    const file = `${String(at + 1).padStart(2, '0')}-${kind.plural}.yaml`;
    // A run is history, and applying it would start it again.
    if (kind.kind === workflowRuns.kind) await writeManifests(join(folder, `${kind.plural}.yaml`), own);
    else await writeManifests(join(folder, 'resources', file), own.map(reappliable));
  }
  return exported;
}
