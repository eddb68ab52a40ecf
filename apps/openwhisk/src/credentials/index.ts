// What an operator does with credentials.
import { annotatedGeneration, namespaces, secrets, tenants } from '@isomer/api';
import type { KubeClient } from '@isomer/controller';
import { PlatformError } from '@isomer/service/errors';
import {
  CREDENTIAL_LABEL,
  type Credential,
  type CredentialRequest,
  credentialName,
  credentialObject,
  readCredential,
} from './credential.ts';

export * from './credential.ts';

const clash = (message: string, hint: string) => new PlatformError('CREDENTIAL_CLASH', message, { hint });

/** Of one Kubernetes namespace, or of all. */
export async function listCredentials(client: KubeClient, home: string, namespace?: string): Promise<Credential[]> {
  const labelSelector = namespace === undefined ? CREDENTIAL_LABEL : `${CREDENTIAL_LABEL}=${namespace}`;
  return (await client.list(secrets, { namespace: home, labelSelector })).flatMap((one) => readCredential(one) ?? []);
}

/** As `Tenancy` reckons it. */
async function keyGenerations(client: KubeClient): Promise<(namespace: string) => Promise<number>> {
  const all = await client.list(tenants);
  return async (name) => {
    const annotated = annotatedGeneration(await client.get(namespaces, { name }));
    const admitted = all.filter(({ spec }) => spec.namespace === name).map(({ status }) => status?.keyGeneration ?? 0);
    return Math.max(annotated, ...admitted);
  };
}

type SaveRequest = Omit<CredentialRequest, 'name' | 'keyGeneration' | 'home'> & { name?: string | undefined };

/** Lists the credentials once, for any number of saves. */
export async function credentialWriter(client: KubeClient, home: string) {
  const [all, generationOf] = await Promise.all([listCredentials(client, home), keyGenerations(client)]);
  async function write(request: SaveRequest): Promise<Credential> {
    const { namespace } = request;
    const keyGeneration = await generationOf(namespace);
    const sibling = all.find((one) => one.namespace === namespace && one.keyGeneration === keyGeneration);
    const name = request.name ?? sibling?.name ?? namespace;
    if (sibling && sibling.name !== name)
      throw clash(
        `Namespace "${namespace}" is already OpenWhisk's "${sibling.name}".`,
        'Use that name, or another namespace.',
      );
    for (const other of all.filter((one) => one.name === name && one.namespace !== namespace)) {
      if (other.keyGeneration !== (await generationOf(other.namespace))) continue;
      throw clash(
        `OpenWhisk's "${name}" is already namespace "${other.namespace}".`,
        'Use that namespace, or revoke its credentials.',
      );
    }
    const subject = request.subject ?? name;
    const blocked = request.blocked ?? all.some((one) => one.subject === subject && one.blocked);
    const object = credentialObject({ ...request, home, name, blocked, keyGeneration });
    const current = await client.get(secrets, object.metadata);
    if (!current) return readCredential(await client.create(secrets, object)) as Credential;
    if (readCredential(current)?.namespace !== namespace)
      throw clash('That uuid already belongs to another namespace.', 'Revoke it there first.');
    return readCredential(await client.replace(secrets, { ...current, data: object.data })) as Credential;
  }
  return {
    /** Can be repeated. Without `name`, the OpenWhisk namespace is the one that `namespace` has, or else has its name. */
    async save(request: SaveRequest): Promise<Credential> {
      const saved = await write(request);
      all.push(saved);
      return saved;
    },
    /** One that was made for an earlier tenant of that name does not. */
    async opens(namespace: string): Promise<boolean> {
      const keyGeneration = await generationOf(namespace);
      return all.some((one) => one.namespace === namespace && one.keyGeneration === keyGeneration);
    },
  };
}

export async function saveCredential(client: KubeClient, request: SaveRequest & { home: string }): Promise<Credential> {
  return (await credentialWriter(client, request.home)).save(request);
}

/** Whether there was one. */
export function revokeCredential(client: KubeClient, home: string, uuid: string): Promise<boolean> {
  return client.delete(secrets, { namespace: home, name: credentialName(uuid) });
}

/** A credential has `ended` once the tenant that it was made for has been deleted. */
export async function listWithStates(client: KubeClient, home: string, namespace?: string) {
  const [all, generationOf] = await Promise.all([listCredentials(client, home, namespace), keyGenerations(client)]);
  const generations = new Map<string, number>();
  for (const name of new Set(all.map((one) => one.namespace))) generations.set(name, await generationOf(name));
  return all.map((one): Credential & { state: 'active' | 'blocked' | 'ended' } => {
    if (one.keyGeneration !== generations.get(one.namespace)) return { ...one, state: 'ended' };
    return { ...one, state: one.blocked ? 'blocked' : 'active' };
  });
}
