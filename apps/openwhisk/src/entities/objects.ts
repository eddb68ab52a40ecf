// Careful writes of single resources.
import {
  configMaps,
  functions,
  type KubeObject,
  messageQueueTriggers,
  packages,
  type Resource,
  secrets,
  timeTriggers,
} from '@isomer/api';
import type { KubeClient } from '@isomer/controller';
import { errorCode } from '@isomer/service/errors';
import { WhiskError } from '../http/errors.ts';

/** This service made the resource. One from a manifest may be applied long before what uses it, so it is never swept. */
const WRITTEN = 'isomer.dev/openwhisk-written';

const RESOURCES = [configMaps, functions, messageQueueTriggers, packages, secrets, timeTriggers] as Resource[];

export function resourceOf({ kind }: KubeObject): Resource {
  const resource = RESOURCES.find((each) => each.kind === kind);
  if (!resource) throw new Error(`No entity has a ${kind}.`);
  return resource;
}

export const written = <T extends KubeObject>(object: T): T => ({
  ...object,
  metadata: { ...object.metadata, annotations: { ...object.metadata.annotations, [WRITTEN]: 'true' } },
});

export const isWritten = ({ metadata }: KubeObject) => metadata.annotations?.[WRITTEN] === 'true';

export const nameTaken = ({ kind, metadata }: KubeObject) =>
  new WhiskError(
    409,
    `The ${kind} "${metadata.name}" is in the way, and is no OpenWhisk entity. Remove it, or choose another name.`,
  );

/** For a write that a rival may as well have made. */
export async function unlessOvertaken(write: Promise<unknown>): Promise<void> {
  await write.catch((error: unknown) => {
    if (errorCode(error) !== 'ALREADY_EXISTS' && errorCode(error) !== 'CONFLICT') throw error;
  });
}

/** Only that very object, not a later one with its name. */
export function remove(client: KubeClient, object: KubeObject): Promise<boolean> {
  const { uid = '' } = object.metadata;
  return client.delete(resourceOf(object), object.metadata, { preconditions: { uid } });
}
