import { isDeepStrictEqual } from 'node:util';
import { admit, type KubeObject, namespaces, type Resource, type Stored } from '@isomer/api';
import { poll } from '@isomer/platform-client/poll';
import { errorCode, PlatformError } from '@isomer/service/errors';
import { someOf } from '../output/wording.ts';
import type { Target } from '../target/target.ts';

const MAX_WRITE_ATTEMPTS = 10;
const DELETION_WAIT_MS = 20_000;

export function nameList(objects: readonly KubeObject[]): string {
  return someOf(objects.map(({ metadata }) => metadata.name));
}

export function find<T extends KubeObject>({ client, namespace }: Target, resource: Resource<T>, name: string) {
  return client.get(resource, { namespace, name });
}

/** `find` before a write. One that is being deleted would take the write with it, so its end is awaited. */
export async function findLasting<T extends KubeObject>(
  target: Target,
  resource: Resource<T>,
  name: string,
  limitMs = DELETION_WAIT_MS,
): Promise<Stored<T> | undefined> {
  let finalizers: readonly string[] = [];
  const settled = await poll(async () => {
    const found = await find(target, resource, name);
    finalizers = found?.metadata.finalizers ?? [];
    return found?.metadata.deletionTimestamp ? undefined : { found };
  }, limitMs);
  if (settled) return settled.found;
  const problem = `${resource.kind} "${name}" is still being deleted, and waits for ${finalizers.join(', ')}.`;
  throw new PlatformError('TIMED_OUT', problem, {
    hint: 'Try again when it is gone. If it lasts, run `isomer check`.',
  });
}

export function listAll<T extends KubeObject>({ client, namespace }: Target, resource: Resource<T>) {
  return client.list(resource, { namespace });
}

export async function notFound<T extends KubeObject>(target: Target, resource: Resource<T>, name: string) {
  const others = await listAll(target, resource).catch(() => []);
  const hint = others.length > 0 ? `It has: ${nameList(others)}.` : 'Create it, or choose another namespace with -n.';
  return new PlatformError('NOT_FOUND', `${resource.kind} "${name}" not found in namespace "${target.namespace}".`, {
    hint,
  });
}

export async function mustFind<T extends KubeObject>(target: Target, resource: Resource<T>, name: string) {
  const found = await find(target, resource, name);
  if (found) return found;
  throw await notFound(target, resource, name);
}

/** Applies the server's rules beforehand, so that a command that writes several objects fails before the first. */
export function validated<T extends KubeObject>(resource: Resource<T>, object: T): T {
  const whole = JSON.parse(JSON.stringify({ apiVersion: resource.apiVersion, kind: resource.kind, ...object }));
  const result = admit(resource, whole);
  if (result.ok) return whole;
  const problems = result.problems.map(({ field, message }) => `\n  ${field}: ${message}`);
  throw new PlatformError('INVALID', `${resource.kind} "${object.metadata.name}" is not valid:${problems.join('')}`);
}

/** Returns false if the namespace was there already. */
export async function createNamespace({ client, namespace, terminal }: Target): Promise<boolean> {
  try {
    await client.create(namespaces, { metadata: { name: namespace } });
    terminal.progress(`Created namespace "${namespace}".`);
    return true;
  } catch (error) {
    if (errorCode(error) === 'ALREADY_EXISTS') return false;
    throw error;
  }
}

/** The state store takes any namespace's name. Only the API server's clear no counts, since few users may ask it. */
export async function refuseMissingNamespace({ client, namespace }: Target): Promise<void> {
  if (await client.get(namespaces, { name: namespace }).catch(() => true)) return;
  throw new PlatformError('NOT_FOUND', `There is no namespace "${namespace}".`, { hint: 'Choose one with -n.' });
}

/** In standalone a missing namespace is made on the way, because its user may have no kubectl. */
export async function create<T extends KubeObject>(
  target: Target,
  resource: Resource<T>,
  object: T,
): Promise<Stored<T>> {
  try {
    return await target.client.create(resource, object);
  } catch (error) {
    if (errorCode(error) === 'ALREADY_EXISTS') throw alreadyExists(target, resource, object.metadata.name);
    if (errorCode(error) !== 'NOT_FOUND' || target.kind !== 'standalone') throw error;
    await createNamespace(target);
    return target.client.create(resource, object);
  }
}

function alreadyExists<T extends KubeObject>({ namespace }: Target, { kind }: Resource<T>, name: string) {
  return new PlatformError('ALREADY_EXISTS', `${kind} "${name}" already exists in namespace "${namespace}".`, {
    hint: 'Change it with the update command, or choose another --name.',
  });
}

export async function mustBeFree<T extends KubeObject>(target: Target, resource: Resource<T>, name: string) {
  if (await findLasting(target, resource, name)) throw alreadyExists(target, resource, name);
}

export interface Saved<T> {
  object: Stored<T>;
  change: 'created' | 'updated' | 'unchanged';
}

/**
 * Makes the object what `desired` says, and writes nothing if it is so already. `desired` gets a copy of the current
 * object, and is asked again when another writer was quicker.
 */
export async function save<T extends KubeObject>(
  target: Target,
  resource: Resource<T>,
  name: string,
  desired: (current: Stored<T> | undefined) => T | Promise<T>,
): Promise<Saved<T>> {
  for (let attempt = 1; ; attempt++) {
    const current = await findLasting(target, resource, name);
    const next = await desired(structuredClone(current));
    if (current && isDeepStrictEqual(JSON.parse(JSON.stringify(next)), current)) {
      return { object: current, change: 'unchanged' };
    }
    try {
      if (!current) return { object: await create(target, resource, next), change: 'created' };
      const object = await target.client.replace(resource, next);
      const same = object.metadata.resourceVersion === current.metadata.resourceVersion;
      return { object, change: same ? 'unchanged' : 'updated' };
    } catch (error) {
      const raced = errorCode(error) === 'CONFLICT' || errorCode(error) === 'ALREADY_EXISTS';
      if (!raced || attempt === MAX_WRITE_ATTEMPTS) throw error;
    }
  }
}

/** `save` for an object that has to exist. */
export function update<T extends KubeObject>(
  target: Target,
  resource: Resource<T>,
  name: string,
  desired: (current: Stored<T>) => T | Promise<T>,
): Promise<Saved<T>> {
  return save(target, resource, name, async (current) => {
    if (!current) throw await notFound(target, resource, name);
    return desired(current);
  });
}
