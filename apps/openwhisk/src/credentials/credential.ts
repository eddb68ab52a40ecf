// A credential is a Secret in the platform's own namespace, where no tenant can write. It holds only the key's hash.
import { createHash, randomInt, randomUUID } from 'node:crypto';
import { isDnsLabel, type Secret } from '@isomer/api';
import { PlatformError } from '@isomer/service/errors';
import { z } from 'zod';
import { isEntityName, SYSTEM_NAMESPACE } from '../entities/names.ts';
import { decodeData, encodeData } from '../entities/secret-data.ts';

/** Its value is the Kubernetes namespace that the credential opens. */
export const CREDENTIAL_LABEL = 'isomer.dev/openwhisk-credential';

const AUTH = /^([0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}):([!-9;-~]{64,256})$/i;
const KEY_CHARACTERS = 'abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789';

const stored = z.object({
  uuid: z.string(),
  keySha256: z.string().regex(/^[0-9a-f]{64}$/),
  subject: z.string(),
  /** The OpenWhisk namespace. */
  name: z.string().refine((name) => isEntityName(name) && name !== '_' && name !== SYSTEM_NAMESPACE),
  /** The Kubernetes namespace. */
  namespace: z.string().refine(isDnsLabel),
  blocked: z.stringbool().default(false),
  /** The namespace's when the credential was made, so that it opens nothing of a later tenant with the same name. */
  keyGeneration: z.coerce.number().int().default(0),
});

export type Credential = z.output<typeof stored>;

/** Whom a request acts as. */
export type Identity = Pick<Credential, 'uuid' | 'subject' | 'name' | 'namespace'>;

export const credentialName = (uuid: string) => `openwhisk-key-${uuid.toLowerCase()}`;

/** Keys are long and random, so a slow hash would add nothing. */
export const hashKey = (key: string) => createHash('sha256').update(key).digest('hex');

export function parseAuth(auth: string): { uuid: string; key: string } | undefined {
  const [, uuid, key] = AUTH.exec(auth.trim()) ?? [];
  return uuid && key ? { uuid: uuid.toLowerCase(), key } : undefined;
}

/** A new `uuid:key`. */
export const newAuth = () =>
  `${randomUUID()}:${Array.from({ length: 64 }, () => KEY_CHARACTERS[randomInt(KEY_CHARACTERS.length)]).join('')}`;

export interface CredentialRequest {
  /** `uuid:key`. */
  auth: string;
  name: string;
  namespace: string;
  /** The platform's own namespace. */
  home: string;
  subject?: string | undefined;
  blocked?: boolean | undefined;
  keyGeneration?: number | undefined;
}

export function credentialObject({ auth, name, namespace, home, ...rest }: CredentialRequest): Secret {
  const parsed = parseAuth(auth);
  if (!parsed) {
    const hint = 'Give the value of AUTH in .wskprops: a UUID, a colon, and a key of 64 characters.';
    throw new PlatformError('INVALID_CREDENTIAL', 'That is not an OpenWhisk credential.', { hint });
  }
  const data = {
    uuid: parsed.uuid,
    keySha256: hashKey(parsed.key),
    subject: rest.subject ?? name,
    name,
    namespace,
    blocked: String(rest.blocked ?? false),
    keyGeneration: String(rest.keyGeneration ?? 0),
  };
  if (!stored.safeParse(data).success) {
    const message = `OpenWhisk namespace ${JSON.stringify(name)} cannot be tied to ${JSON.stringify(namespace)}.`;
    const hint = `Give a name that OpenWhisk allows, other than ${SYSTEM_NAMESPACE}, and a Kubernetes namespace.`;
    throw new PlatformError('INVALID_CREDENTIAL', message, { hint });
  }
  const metadata = { name: credentialName(parsed.uuid), namespace: home, labels: { [CREDENTIAL_LABEL]: namespace } };
  return { apiVersion: 'v1', kind: 'Secret', metadata, data: encodeData(data) };
}

export function readCredential({ metadata, data }: Secret): Credential | undefined {
  const credential = stored.safeParse(decodeData(data)).data;
  return credential && metadata.name === credentialName(credential.uuid) ? credential : undefined;
}
