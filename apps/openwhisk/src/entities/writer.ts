// Parts are written first, then the head, in one compare-and-swap. What is cut short before or after that is swept.
import { configMaps, type FissionFunction, functions, type KubeObject } from '@isomer/api';
import { ApiFailure } from '@isomer/controller';
import { ACTION_VARIABLES } from '@isomer/protocol/openwhisk';
import { describeError, errorCode } from '@isomer/service/errors';
import type { Identity } from '../credentials/credential.ts';
import { concurrentChange, tooLarge, WhiskError } from '../http/errors.ts';
import type { Services } from '../services.ts';
import type { Slot } from './catalog.ts';
import { needsBuild, storeCode } from './code.ts';
import type { Entity } from './entity.ts';
import { resolveKind } from './kinds.ts';
import {
  ENTITY_ANNOTATIONS,
  ENTITY_LABELS,
  fromResources,
  type Placement,
  secretNameOf,
  sharedSecretName,
  toResources,
} from './mapping.ts';
import { resourceName } from './names.ts';
import { nameTaken, remove, resourceOf, unlessOvertaken, written } from './objects.ts';
import { listParts, partKey, partsUsedBy, removeUnused, shareParameters } from './parts.ts';
import { awaitBuild, awaitSharedParameters, isTakenUp } from './readiness.ts';
import { prepareNamespace } from './surroundings.ts';

/** A Secret holds 1 MiB, and a resource's annotations 256 KiB. */
const MAX_BYTES = { parameters: 1_000_000, annotations: 128 * 1024, components: 32 * 1024 };

const WRITE_ATTEMPTS = 5;

const isFunction = (head: KubeObject | undefined): head is FissionFunction => head?.kind === 'Function';
const headOfOtherKind = (slot: Slot, head: KubeObject) => {
  const other = isFunction(head) ? slot.configMap : slot.fn;
  return other && fromResources(other) ? other : undefined;
};

function checkSize(entity: Entity): void {
  for (const [field, most] of Object.entries(MAX_BYTES)) {
    const bytes = Buffer.byteLength(JSON.stringify(Reflect.get(entity, field) ?? ''));
    if (bytes > most) throw tooLarge(`The entity's ${field} are`, bytes, most);
  }
}

async function checkRoom(
  { catalog, settings, tenancy }: Services,
  namespace: string,
  entity: Entity,
  slot: Slot,
): Promise<void> {
  const quota = entity.type === 'action' && !slot.fn ? tenancy.tenantOf(namespace)?.quotas.functions : undefined;
  if (slot.entity && quota === undefined) return;
  const isEntity = ({ metadata }: KubeObject) => metadata.labels?.[ENTITY_LABELS.type] !== undefined;
  const fns = await catalog.scanner.metadata([functions], { namespace }, isEntity);
  const others = await catalog.scanner.metadata(
    [configMaps],
    { namespace, labelSelector: ENTITY_LABELS.type },
    isEntity,
  );
  const full = (most: number, what: string) =>
    new WhiskError(403, `The namespace may have ${most} ${what}. Delete some, or ask the operator for more.`);
  if (quota !== undefined && fns.length >= quota) throw full(quota, 'functions');
  const count = others.length + fns.filter(Boolean).length;
  if (!slot.entity && count >= settings.OPENWHISK_MAX_ENTITIES) throw full(settings.OPENWHISK_MAX_ENTITIES, 'entities');
}

/** Keeps what was set natively, such as other labels and variables, or provisioned instances. */
function overlay(current: KubeObject, wanted: KubeObject): KubeObject {
  const { [ENTITY_ANNOTATIONS.secret]: _, ...annotations } = current.metadata.annotations ?? {};
  const metadata = {
    ...current.metadata,
    labels: { ...current.metadata.labels, ...wanted.metadata.labels },
    annotations: { ...annotations, ...wanted.metadata.annotations },
  };
  if (!isFunction(current) || !isFunction(wanted)) return { ...current, metadata };
  const ours: string[] = Object.values(ACTION_VARIABLES);
  const env = [...(wanted.spec.env ?? []), ...(current.spec.env ?? []).filter(({ name }) => !ours.includes(name))];
  const { InvokeStrategy, resources } = current.spec;
  const limits = { ...resources?.limits, ...wanted.spec.resources?.limits };
  const spec = { ...current.spec, ...wanted.spec, InvokeStrategy, env, resources: { ...resources, limits } };
  return { ...current, metadata, spec } as FissionFunction;
}

/** The executor's writes of a Function's status are no rival's change. */
async function replaceHead({ client }: Services, read: KubeObject, wanted: KubeObject): Promise<KubeObject> {
  const recordOf = ({ metadata }: KubeObject) => `${metadata.uid} ${metadata.annotations?.[ENTITY_ANNOTATIONS.record]}`;
  for (let current = read, attempt = 1; ; attempt++) {
    try {
      return await client.replace(resourceOf(wanted), overlay(current, wanted));
    } catch (error) {
      if (errorCode(error) === 'NOT_FOUND') throw concurrentChange();
      if (errorCode(error) !== 'CONFLICT' || attempt === WRITE_ATTEMPTS) throw error;
      const latest = await client.get(resourceOf(wanted), read.metadata);
      if (!latest || recordOf(latest) !== recordOf(read)) throw error;
      current = latest;
    }
  }
}

function partsOf(head: KubeObject | undefined): string[] {
  if (!head) return [];
  return [`Secret/${secretNameOf(head)}`, ...(isFunction(head) ? partsUsedBy(head.spec) : [])];
}

async function place(
  services: Services,
  identity: Identity & { auth: string },
  entity: Entity,
  slot: Slot,
  code?: Buffer,
): Promise<Placement> {
  const { namespace, name, auth: apiKey } = identity;
  const language = entity.type === 'action' && resolveKind(entity.exec.kind)?.language;
  if (!language) return { namespace, name };
  const builds = code !== undefined && (await needsBuild(code, language));
  await prepareNamespace(services, namespace, language, builds);
  if (!code) return { namespace, name, apiKey, packageName: slot.fn?.spec.package.packageref?.name };
  return { namespace, name, apiKey, needsBuild: builds, archive: await storeCode(services, namespace, code) };
}

/** After a change, until no replica can answer from before it. */
export async function whileCachesExpire(
  { catalog, clock, isAlone, settings }: Services,
  namespace: string,
  work?: Promise<unknown>,
): Promise<void> {
  catalog.forget(namespace);
  await Promise.all([work, isAlone || clock.sleep(settings.OPENWHISK_CACHE_MS)]);
}

/** The change has been made, so a failure here is not the caller's. False if the executor has not taken it up. */
async function tidyUp(
  services: Services,
  namespace: string,
  entity: Entity,
  old: KubeObject | undefined,
  head?: KubeObject,
): Promise<boolean> {
  let isInEffect = true;
  try {
    if (entity.type === 'package') {
      await shareParameters(services, namespace, entity.name);
      isInEffect = await awaitSharedParameters(services, namespace, entity.name);
    }
    // Until then the executor may still need the old parts.
    if (isFunction(head) && !(await isTakenUp(services, head))) return false;
    const retired = new Set(partsOf(old)).difference(new Set(partsOf(head)));
    if (retired.size === 0) return isInEffect;
    const parts = await listParts(services, namespace, resourceName(entity.name));
    await removeUnused(
      services,
      namespace,
      parts.filter((part) => retired.has(partKey(part))),
    );
  } catch (error) {
    services.log.warn({ namespace, name: entity.name, cause: describeError(error) }, 'left for the next sweep');
  }
  return isInEffect;
}

/** Functions and ConfigMaps share the entities' names, but not the API server's check that a name is free. */
async function claimName(
  { client, catalog }: Services,
  namespace: string,
  name: string,
  before: Slot,
  head: KubeObject,
): Promise<void> {
  const rival = headOfOtherKind(await catalog.read(namespace, name), head);
  if (!rival) return;
  const isReplaced = rival.metadata.uid === headOfOtherKind(before, head)?.metadata.uid;
  await remove(client, isReplaced ? rival : head);
  if (!isReplaced) throw concurrentChange();
}

/** `slot` is what the change was worked out from. An action without `code` keeps its Package. */
export async function saveEntity(
  services: Services,
  identity: Identity & { auth: string },
  entity: Entity,
  slot: Slot,
  code?: Buffer,
): Promise<void> {
  const { client } = services;
  const { namespace } = identity;
  checkSize(entity);
  const current = entity.type === 'action' ? slot.fn : slot.configMap;
  if (current?.metadata.deletionTimestamp) throw concurrentChange();
  if (current && !fromResources(current)) throw nameTaken(current);
  await checkRoom(services, namespace, entity, slot);
  const placement = await place(services, identity, entity, slot, code);
  const wanted = toResources(entity, placement);
  const made: KubeObject[] = [];
  let head: KubeObject;
  try {
    for (const part of wanted.parts.filter(({ metadata }) => metadata.name !== sharedSecretName(entity.name))) {
      made.push(await client.create(resourceOf(part), written(part)));
      if (part.kind === 'Package' && placement.needsBuild) await awaitBuild(services, part);
    }
    const resource = resourceOf(wanted.head);
    head = await (current ? replaceHead(services, current, wanted.head) : client.create(resource, wanted.head));
    if (!current || headOfOtherKind(slot, head))
      await claimName(services, namespace, entity.name, slot, head).catch(keepingParts);
  } catch (error) {
    // After any other failure the head may have been written.
    const isRefusal = error instanceof WhiskError || (error instanceof ApiFailure && error.httpStatus < 500);
    if (isRefusal) await Promise.allSettled(made.map((part) => remove(client, part)));
    throw error;
  }
  const tidying = tidyUp(services, namespace, entity, slot.head, head);
  await whileCachesExpire(services, namespace, tidying);
  // A new action has nothing older to run in the meantime: its calls wait.
  if (current && !(await tidying)) {
    const seconds = services.settings.OPENWHISK_READY_SECONDS;
    throw new WhiskError(
      503,
      `Version ${entity.version} is saved, but the executor has not taken it up within ${seconds} s. Until it does, calls may run what was there before. See \`isomer check\`.`,
    );
  }
}

/** The head stands, and as the later one it wins. */
function keepingParts(error: unknown): void {
  if (error instanceof WhiskError) throw error;
}

export async function deleteEntity(services: Services, namespace: string, slot: Slot): Promise<void> {
  const { entity, head } = slot;
  if (!entity || !head) return;
  // Left by a change of kind that was cut short, it would come back to life.
  const outdated = headOfOtherKind(slot, head);
  if (outdated) await unlessOvertaken(remove(services.client, outdated));
  await remove(services.client, head);
  await whileCachesExpire(services, namespace, tidyUp(services, namespace, entity, head));
}
