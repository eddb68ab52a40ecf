/**
 * Between the executor and the fetcher, the sidecar that puts a function into its pod. Every request under `/v1/` is
 * signed with the fetcher key of the pod's namespace. Errors are JSON `FetcherFailure`.
 */
import { createCipheriv, createDecipheriv, hash, hkdfSync, randomBytes } from 'node:crypto';
import type { Grants, SpecializeRequest } from './runtime.ts';

export const FETCHER_CONTAINER = 'fetcher';
export const FETCHER_PORT = 8000;
export const RUNTIME_PORT = 8888;

/** Where both containers mount the volumes that the fetcher fills. */
export const POD_FOLDERS = { code: '/userfunc', secrets: '/secrets', configs: '/configs' } as const;

/** How a stock runtime finds the router's listener for functions, and the file that holds its token as plain text. */
export const INVOKE_VARIABLES = { url: 'ISOMER_INVOKE_URL', tokenPath: 'ISOMER_INVOKE_TOKEN_PATH' } as const;
/** In the code's folder. In a shared pod each function has its own, whose name goes on with `.<function UID>`. */
export const INVOKE_TOKEN_FILE = '.isomer-invoke-token';

/** An emptyDir that only the fetcher mounts. Its record of claims is there, and so outlives a restart of its own. */
export const FETCHER_STATE_FOLDER = '/fetcher-state';

/** The Secret in each function namespace that holds that namespace's keys, in hex, and never the master. */
export const NAMESPACE_KEYS_SECRET = 'fission-internal-auth-keys';

/** The fetcher's variables that come from that Secret, each with its key there. The old ones exist during a rotation. */
export const KEY_VARIABLES = {
  FISSION_FETCHER_KEY: 'fetcherKey',
  FISSION_FETCHER_KEY_OLD: 'fetcherKeyOld',
  FISSION_STORAGE_KEY: 'storageKey',
  FISSION_STORAGE_KEY_OLD: 'storageKeyOld',
} as const;

export const FETCHER_VARIABLES = {
  podUid: 'POD_UID',
  podNamespace: 'POD_NAMESPACE',
  storageUrl: 'STORAGE_URL',
  mode: 'FETCHER_MODE',
  keyDigest: 'FETCHER_KEY_DIGEST',
} as const;

/** On a pod: the digest of the one key that its fetcher is to keep, of the two that there are during a rotation. */
export const KEY_DIGEST_LABEL = 'isomer.dev/fetcher-key';
export const keyDigest = (key: Uint8Array) => hash('sha256', key).slice(0, 16);

/**
 * - `pool`: ready once the runtime listens; takes one claim.
 * - `shared`: the same, but takes any number of claims, each under `/userfunc/<function UID>`.
 * - `dedicated`: takes one claim, and is ready only once that has loaded. A Deployment's rollout waits for this.
 */
export type FetcherMode = 'pool' | 'shared' | 'dedicated';

/** The kubelet's requests, which are not signed and change nothing. */
export const LIVENESS_PATH = '/healthz';
export const READINESS_PATH = '/readiness-healthz';
/** Each container's preStop hook. A pod that may have calls answers only after `RELEASE_PATH`; any other, at once. */
export const AWAIT_RELEASE_PATH = '/await-release';

/** `POST` a `Claim`: 200 `Claimed`, 409 if a rival has the pod or it is stopping, 422 if the function cannot load. */
export const CLAIM_PATH = '/v1/claim';
/**
 * `POST`: no router will send another call, so the pod may stop. 204. Addresses are reused, so this and the probe take
 * `?podUid=`, which any other pod answers with 410.
 */
export const RELEASE_PATH = '/v1/release';
/** `GET`: 204 once the process that loaded the function answers, however long that takes; 410 if it is gone. */
export const PROBE_RUNTIME_PATH = '/v1/probe';

export interface Claim {
  /** A repeat with the same id gets the same answer. */
  id: string;
  /** Every pod of a namespace has the same key, so a request names the one that it is for. */
  podUid: string;
  function: { name: string; namespace: string; uid: string };
  code: { sha256: string; filename?: string | undefined; source: { literal: string } | { archiveId: string } };
  entryPoint: string;
  envVersion: number;
  keepArchive: boolean;
  /** Present if the runtime is one of ours, which then gets these and the variables. */
  limits?: Omit<NonNullable<SpecializeRequest['isomer']>, 'env' | 'grants'> | undefined;
  /** `ClaimSecrets`, from `seal`. */
  sealed: string;
}

export interface ClaimSecrets {
  variables: Record<string, string>;
  files: { root: 'secrets' | 'configs'; path: string; base64: string }[];
  grants?: Grants | undefined;
}

export interface Claimed {
  /** See `InstanceAddress.refuses`. */
  refuses: boolean;
}

export interface FetcherFailure {
  /** Of a 422: `LoadFailed`, `ChecksumMismatch`, `PackageUnavailable` or `RuntimeUnavailable`. */
  code: string;
  message: string;
}

const CIPHER = 'aes-256-gcm';
const NONCE_BYTES = 12;
const TAG_BYTES = 16;

const sealingKey = (fetcherKey: Uint8Array, podUid: string) =>
  Buffer.from(hkdfSync('sha256', fetcherKey, '', `isomer-seal-v1:${podUid}`, 32));

/** Only this pod can open it, and only as part of this claim. */
export function seal(secrets: ClaimSecrets, fetcherKey: Uint8Array, { id, podUid }: Pick<Claim, 'id' | 'podUid'>) {
  const nonce = randomBytes(NONCE_BYTES);
  const cipher = createCipheriv(CIPHER, sealingKey(fetcherKey, podUid), nonce).setAAD(Buffer.from(id));
  const body = [cipher.update(JSON.stringify(secrets)), cipher.final()];
  return Buffer.concat([nonce, cipher.getAuthTag(), ...body]).toString('base64');
}

/** Undefined if it was sealed with another key, for another pod or claim, or has been changed. */
export function unseal(
  { id, podUid, sealed }: Pick<Claim, 'id' | 'podUid' | 'sealed'>,
  fetcherKey: Uint8Array,
): ClaimSecrets | undefined {
  const bytes = Buffer.from(sealed, 'base64');
  try {
    const nonce = bytes.subarray(0, NONCE_BYTES);
    const decipher = createDecipheriv(CIPHER, sealingKey(fetcherKey, podUid), nonce, { authTagLength: TAG_BYTES });
    decipher.setAAD(Buffer.from(id)).setAuthTag(bytes.subarray(NONCE_BYTES, NONCE_BYTES + TAG_BYTES));
    const body = [decipher.update(bytes.subarray(NONCE_BYTES + TAG_BYTES)), decipher.final()];
    return JSON.parse(Buffer.concat(body).toString());
  } catch {
    return undefined;
  }
}
