// A key is shown once, to whoever makes it. What is stored is a ConfigMap with its hash, in the namespace that it opens.
import { hash, randomBytes } from 'node:crypto';
import type { ConfigMap } from '@isomer/api';

/** Not `Authorization`: that is the function's own, or carries the router's login, and a call may need both. */
export const API_KEY_HEADER = 'x-api-key';
/** Tells the function which key the call came with. */
export const API_KEY_NAME_HEADER = 'X-Isomer-Api-Key-Name';
export const API_KEY_LABEL = 'isomer.dev/api-key';
export const API_KEY_SELECTOR = `${API_KEY_LABEL}=true`;
/** Of a namespace that has more, only the oldest so many work. */
export const MAX_API_KEYS = 1000;

/** Lets secret scanners, and the router, tell our keys from those that a function checks for itself. */
const KEY_PREFIX = 'isomer_key_';
const KEY = /^isomer_key_[0-9a-f]{8}_[0-9a-f]{64}$/;
const CONFIG_MAP_PREFIX = 'isomer-api-key-';

/** A key has one use: whoever may call a route must not reach private functions as tools, nor an agent the routes. */
export type KeyUse = 'http' | 'mcp';

export interface ApiKeyRecord {
  name: string;
  /** The part of the key after its prefix. It is no secret, and says which record a stray key belongs to. */
  id: string;
  hash: string;
  use: KeyUse;
  /** In milliseconds since 1970. */
  expiresAt: number | undefined;
}

export const isApiKey = (text: string): boolean => KEY.test(text);
/** Whether the text holds a key, or a damaged one. */
export const mentionsApiKey = (text: string): boolean => text.includes(KEY_PREFIX);

/** With 256 random bits there is nothing to guess, so a slow or salted hash would add only cost. */
export const hashApiKey = (key: string): string => hash('sha256', key);

export const apiKeyConfigMapName = (name: string): string => CONFIG_MAP_PREFIX + name;

/** `name` must be a DNS label. Creating the ConfigMap grants the key, and deleting it revokes the key. */
export function createApiKey(options: {
  namespace: string;
  name: string;
  expiresAt?: Date | undefined;
  use?: KeyUse;
}): {
  key: string;
  configMap: ConfigMap;
} {
  const { namespace, name, expiresAt, use } = options;
  const id = randomBytes(4).toString('hex');
  const key = `${KEY_PREFIX}${id}_${randomBytes(32).toString('hex')}`;
  const configMap = {
    metadata: { namespace, name: apiKeyConfigMapName(name), labels: { [API_KEY_LABEL]: 'true' } },
    data: {
      id,
      sha256: hashApiKey(key),
      ...(use === 'mcp' && { use }),
      ...(expiresAt && { expiresAt: expiresAt.toISOString() }),
    },
  };
  return { key, configMap };
}

/** Undefined for a ConfigMap that opens nothing. An expiry that cannot be read counts as one that has passed. */
export function readApiKey({ metadata, data }: ConfigMap): ApiKeyRecord | undefined {
  const { id = '', sha256 = '', use, expiresAt } = data ?? {};
  const name = metadata.name?.startsWith(CONFIG_MAP_PREFIX) && metadata.name.slice(CONFIG_MAP_PREFIX.length);
  if (!name || !/^[0-9a-f]{64}$/.test(sha256)) return undefined;
  return {
    name,
    id: /^[0-9a-f]{8}$/.test(id) ? id : '',
    hash: sha256,
    use: use === 'mcp' ? use : 'http',
    expiresAt:
      expiresAt === undefined ? undefined : (/^\d{4}-\d\d-\d\dT/.test(expiresAt) && Date.parse(expiresAt)) || 0,
  };
}
