// The Secret with the master. Every reply is asked for as metadata alone, and keys are moved by the API server.
import { randomBytes } from 'node:crypto';
import { type ObjectMeta, secrets } from '@isomer/api';
import type { KubeClient } from '@isomer/controller';
import { keyFingerprint, otherKeysSelector } from '@isomer/protocol/pod-keys';
import { errorCode, PlatformError } from '@isomer/service/errors';
import { z } from 'zod';

/** On the Secret, a `Rotation` as JSON. On a service's pods, the step that they were started for. */
export const ROTATION_ANNOTATION = 'isomer.dev/rotation';

const ROTATION_PATH = `/metadata/annotations/${ROTATION_ANNOTATION.replace('/', '~1')}`;
const METADATA_ONLY = 'application/json;as=PartialObjectMetadata;g=meta.k8s.io;v=v1';
const [CURRENT, OTHER, SPARE] = ['/data/secret', '/data/oldSecret', '/data/swapping'];

const rotation = z.object({
  /** What the Secret holds: the new master as `oldSecret`; the two swapped; the new one alone. */
  step: z.enum(['accept', 'swap', 'drop']),
  /** The new master's fingerprint, which opens nothing. */
  id: z.string(),
  /** Selects the function pods that need another master. A later run could not work it out. */
  oldPods: z.string().min(1),
});

export type Rotation = z.output<typeof rotation>;

const move = (from: string, path: string) => ({ op: 'move', from, path });
const isAt = (at: Rotation) => ({ op: 'test', path: ROTATION_PATH, value: JSON.stringify(at) });
const record = (at: Rotation) => ({ op: 'add', path: ROTATION_PATH, value: JSON.stringify(at) });

export function rotationIn({ name, annotations }: ObjectMeta): Rotation | undefined {
  const text = annotations?.[ROTATION_ANNOTATION];
  try {
    return text === undefined ? undefined : rotation.parse(JSON.parse(text));
  } catch (cause) {
    throw new PlatformError('INVALID', `The annotation ${ROTATION_ANNOTATION} of Secret "${name}" cannot be read.`, {
      hint: 'Finish the rotation with the release of this command that began it.',
      cause,
    });
  }
}

/** Each change writes the keys and the step in one patch, and only if the step is still the one that it follows. */
export class MasterSecret {
  readonly name: string;
  readonly #client: KubeClient;
  readonly #path: string;

  constructor(client: KubeClient, namespace: string, name: string) {
    this.name = name;
    this.#client = client;
    this.#path = `/api/v1/namespaces/${encodeURIComponent(namespace)}/secrets/${encodeURIComponent(name)}`;
  }

  async metadata(): Promise<ObjectMeta> {
    const request = { method: 'GET', kind: secrets, path: this.#path, accept: METADATA_ONLY } as const;
    return (await this.#client.request<{ metadata: ObjectMeta }>(request)).metadata;
  }

  /** Only a key that is there can be removed, so a dry run tells without showing it. */
  async hasOldSecret(): Promise<boolean> {
    try {
      await this.#send([{ op: 'remove', path: OTHER }], '?dryRun=All');
      return true;
    } catch (error) {
      if (errorCode(error) === 'INVALID') return false;
      throw error;
    }
  }

  async begin({ resourceVersion, annotations }: ObjectMeta): Promise<Rotation> {
    const master = randomBytes(32).toString('hex');
    const first: Rotation = { step: 'accept', id: keyFingerprint(master), oldPods: otherKeysSelector(master) };
    await this.#change([
      { op: 'test', path: '/metadata/resourceVersion', value: resourceVersion },
      ...(annotations ? [] : [{ op: 'add', path: '/metadata/annotations', value: {} }]),
      { op: 'add', path: OTHER, value: Buffer.from(master).toString('base64') },
      record(first),
    ]);
    return first;
  }

  async swap(from: Rotation): Promise<Rotation> {
    const next: Rotation = { ...from, step: 'swap' };
    await this.#change([isAt(from), move(CURRENT, SPARE), move(OTHER, CURRENT), move(SPARE, OTHER), record(next)]);
    return next;
  }

  async drop(from: Rotation): Promise<Rotation> {
    const next: Rotation = { ...from, step: 'drop' };
    // Adding it first lets the removal succeed even if an upgrade has taken it away.
    await this.#change([
      isAt(from),
      { op: 'add', path: OTHER, value: '' },
      { op: 'remove', path: OTHER },
      record(next),
    ]);
    return next;
  }

  async finish(from: Rotation): Promise<void> {
    await this.#change([isAt(from), { op: 'remove', path: ROTATION_PATH }]);
  }

  async #change(operations: object[]): Promise<void> {
    await this.#send(operations).catch((cause: unknown) => {
      if (errorCode(cause) !== 'INVALID' && errorCode(cause) !== 'CONFLICT') throw cause;
      throw new PlatformError('CONFLICT', `Secret "${this.name}" refused the change: ${(cause as Error).message}`, {
        hint: 'If someone else is rotating the keys, let them finish. Otherwise run this again.',
        cause,
      });
    });
  }

  #send(body: object[], query = ''): Promise<unknown> {
    const headers = { contentType: 'application/json-patch+json', accept: METADATA_ONLY };
    return this.#client.request({ method: 'PATCH', kind: secrets, path: this.#path + query, body, ...headers });
  }
}
