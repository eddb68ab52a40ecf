import { type KubeObject, objectKey, type Resource, type Secret, secrets } from '@isomer/api';
import type { KubeClient } from '@isomer/controller';
import { type Clock, describeError, errorCode, PlatformError } from '@isomer/service';
import type { KeyValues } from '@isomer/statestore';
import { Cursors } from '@isomer/topics';
import type { Backup, Saved } from './format.ts';
import { KINDS } from './kinds.ts';
import { lastingStatus, renewed, type Uids } from './renew.ts';
import { inWaves } from './waves.ts';

/** The new release has generated these, and the saved values must take their place. Its other Secrets are right as they are. */
const GENERATED_SECRETS = ['fission-internal-auth', 'isomer-ingest-token', 'router'];
/** Creation times are whole seconds. */
const BETWEEN_WAVES_MS = 1100;
const AT_ONCE = 16;
/** The API server's verdicts on one object. Any other failure would meet the rest too. */
const REFUSALS = ['INVALID', 'FORBIDDEN', 'NOT_FOUND', 'TOO_LARGE'];

export interface RestoreOptions {
  client: KubeClient;
  /** The platform's namespace. */
  home: string;
  /** Of the state store, once that is restored. */
  kv: KeyValues | undefined;
  clock: Clock;
}

async function put({ client, home }: RestoreOptions, kind: Resource, object: KubeObject) {
  try {
    return await client.create(kind, object);
  } catch (error) {
    if (errorCode(error) !== 'ALREADY_EXISTS') throw error;
  }
  const { namespace, name, labels, annotations } = object.metadata;
  const isPlatforms = namespace === home && kind.kind === secrets.kind;
  // An empty patch only reads it.
  if (isPlatforms && !GENERATED_SECRETS.includes(name)) return client.patch(kind, object.metadata, {});
  // The release has made it, or an earlier run. Helm must go on knowing it as its own.
  const withoutHelms = (marks = {}) =>
    Object.fromEntries(Object.entries(marks).filter(([key]) => !/^(meta\.helm\.sh|app\.kubernetes\.io)\//.test(key)));
  const metadata = { labels: withoutHelms(labels), annotations: withoutHelms(annotations) };
  return client.patch(kind, object.metadata, { metadata, data: (object as Secret).data });
}

/** A topic's reader is known by its trigger's UID, and would otherwise skip what it had yet to read. */
async function moveCursors(kv: KeyValues, uids: Uids): Promise<void> {
  const cursors = new Cursors(kv);
  for (const namespace of await cursors.namespaces()) {
    for (const id of await cursors.list(namespace)) {
      const subscriber = uids.get(id.subscriber);
      const stored = await cursors.get(id);
      if (!subscriber || subscriber === id.subscriber || !stored) continue;
      await cursors.save({ ...id, subscriber }, { ...stored.cursor, generation: 1, holder: undefined }, 0);
      await cursors.remove(id);
    }
  }
}

/** No service may be running. It can be repeated. Resolves to a sentence for each object that was refused. */
export async function restore(backup: Backup, options: RestoreOptions): Promise<string[]> {
  const { client, home, kv, clock } = options;
  if (backup.home !== home) {
    throw new PlatformError('OTHER_NAMESPACE', `The backup is of a release in "${backup.home}", not in "${home}".`, {
      hint: 'Restore it into a namespace of that name: its Packages have it in their URLs.',
    });
  }
  const unknown = backup.objects.find((object) => !KINDS.some(({ kind }) => kind === object.kind));
  if (unknown) {
    throw new PlatformError('UNKNOWN_KIND', `The backup has a ${unknown.kind}, which this release does not know.`, {
      hint: 'Restore it with the release that made it.',
    });
  }
  const uids = new Map<string, string>();
  const refused: string[] = [];

  async function restoreOne(kind: Resource, object: Saved): Promise<void> {
    try {
      const { metadata } = await put(options, kind, renewed(object, uids));
      uids.set(object.metadata.uid, metadata.uid);
      const status = lastingStatus(object);
      if (status) await client.patchStatus(kind, metadata, { status });
    } catch (error) {
      if (!REFUSALS.includes(errorCode(error) ?? '')) throw error;
      refused.push(`${kind.kind} ${objectKey(object)}: ${describeError(error)}`);
    }
  }

  for (const [index, wave] of inWaves(backup.objects).entries()) {
    if (index > 0) await clock.sleep(BETWEEN_WAVES_MS);
    for (const kind of KINDS) {
      const waiting = wave.filter((object) => object.kind === kind.kind).values();
      const worker = async () => {
        for (const object of waiting) await restoreOne(kind, object);
      };
      await Promise.all(Array.from({ length: AT_ONCE }, worker));
    }
  }
  if (kv) await moveCursors(kv, uids);
  return refused;
}
