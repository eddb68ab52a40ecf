import { type Package, secrets } from '@isomer/api';
import type { KubeClient } from '@isomer/controller';
import { type ImageReference, normalizeRegistry, parseImageReference } from '@isomer/protocol/image-reference';
import { MAX_LOGINS, type RegistryLogin } from '@isomer/protocol/storage';
import { z } from 'zod';

export type Image = NonNullable<NonNullable<Package['spec']['deployment']>['oci']>;

const MAX_SECRETS = 32;

const entry = z.object({
  username: z.string().optional(),
  password: z.string().optional(),
  auth: z.string().optional(),
});
const entries = z.record(z.string(), entry);

const decode = (base64: string) => Buffer.from(base64, 'base64').toString();

/** Undefined if the Secret's data is no Docker configuration. */
function entriesIn(data: Record<string, string>): z.output<typeof entries> | undefined {
  const { '.dockerconfigjson': current, '.dockercfg': older = '' } = data;
  try {
    // `trim` takes a byte order mark too.
    const parsed = JSON.parse(decode(current ?? older).trim());
    return entries.parse(current ? parsed.auths : parsed);
  } catch {
    return undefined;
  }
}

/** As the kubelet matches: a key may have a scheme, `*` for one label of the host, and the start of a repository. */
function covers(key: string, { registry, repository }: ImageReference): boolean {
  const [host = '', ...path] = key.replace(/^https?:\/\//i, '').split('/');
  const labelsOf = (name: string) => name.split(/\.|(?=:\d+$)/);
  const [wanted, given] = [labelsOf(normalizeRegistry(host)), labelsOf(registry)];
  const matches = (label: string, index: number) =>
    label === given[index] || (label === '*' && !given[index]?.startsWith(':'));
  if (wanted.length !== given.length || !wanted.every(matches)) return false;
  const names = path.filter((name, index) => name && !(index === 0 && /^v[12]$/.test(name)));
  return names.every((name, index) => name === repository.split('/')[index]);
}

function loginOf({ username, password, auth }: z.output<typeof entry>): RegistryLogin[] {
  if (!auth) return username && password ? [{ username, password }] : [];
  const [name = '', ...rest] = decode(auth).split(':');
  return [{ username: name, password: rest.join(':').replace(/\r?\n$/, '') }];
}

/** The logins for this image, the most specific first. Undefined if the Secret's data is no Docker configuration. */
export function loginsIn(data: Record<string, string>, reference: ImageReference): RegistryLogin[] | undefined {
  const found = entriesIn(data);
  return (
    found &&
    Object.entries(found)
      .filter(([key]) => covers(key, reference))
      .sort(([a], [b]) => b.length - a.length)
      .flatMap(([, value]) => loginOf(value))
  );
}

/** A Secret that is of no use is passed over, as the image may be public. `remarks` say why, should the pull fail. */
export async function readPullSecrets(client: KubeClient, namespace: string, image: Image, signal: AbortSignal) {
  const reference = parseImageReference(image.image);
  const logins: RegistryLogin[] = [];
  const remarks: string[] = [];
  for (const { name } of image.imagePullSecrets?.slice(0, MAX_SECRETS) ?? []) {
    if (!name || !reference) continue;
    const secret = await client.get(secrets, { namespace, name }, { signal });
    const found = secret && loginsIn(secret.data ?? {}, reference);
    logins.push(...(found ?? []));
    if (!secret) remarks.push(`Namespace "${namespace}" has no Secret "${name}".`);
    else if (!found) remarks.push(`Secret "${name}" is no pull secret: use "kubectl create secret docker-registry".`);
    else if (found.length === 0) remarks.push(`Secret "${name}" has no login for ${reference.registry}.`);
  }
  return { logins: logins.slice(0, MAX_LOGINS), remarks };
}
