import { randomBytes } from 'node:crypto';
import {
  functions,
  type KubeObject,
  messageQueueTriggers,
  packages,
  type Resource,
  type Stored,
  secrets,
  timeTriggers,
} from '@isomer/api';
import type { Parameters } from '@isomer/protocol/openwhisk';
import { ENTITY_ANNOTATIONS } from '../entities/mapping.ts';
import { nameTaken, remove, resourceOf, unlessOvertaken, written } from '../entities/objects.ts';
import { outline } from '../entities/scanner.ts';
import { decodeData } from '../entities/secret-data.ts';
import { prepareNamespace } from '../entities/surroundings.ts';
import { whileCachesExpire } from '../entities/writer.ts';
import { parseJson } from '../json.ts';
import type { Services } from '../services.ts';
import { FEED_LABEL, type FeedRequest, feedName, feedResources } from './mapping.ts';
import { tickWindow } from './sources.ts';

/** In the order in which to delete them. */
const RESOURCES = [timeTriggers, messageQueueTriggers, functions, packages, secrets] as Resource[];

const isOfFeed = ({ metadata }: KubeObject) => metadata.labels?.[FEED_LABEL] !== undefined;
const isSource = ({ kind }: KubeObject) => kind === timeTriggers.kind || kind === messageQueueTriggers.kind;
const triggerOf = ({ metadata }: KubeObject) => metadata.annotations?.[ENTITY_ANNOTATIONS.name] ?? '';

async function objectsNamed({ client }: Services, namespace: string, name: string): Promise<KubeObject[]> {
  const found = await Promise.all(RESOURCES.map((resource) => client.get(resource, { namespace, name })));
  return found.filter((object) => object !== undefined);
}

export async function feedNames({ catalog }: Services, namespace: string): Promise<Set<string>> {
  const scan = { namespace, labelSelector: FEED_LABEL, isUrgent: true };
  return new Set(await catalog.scanner.metadata([secrets], scan, ({ metadata }) => metadata.name));
}

/** `name` is that of its resources. */
export async function readFeed({ client }: Services, namespace: string, name: string) {
  const secret = await client.get(secrets, { namespace, name });
  if (!secret || !isOfFeed(secret) || feedName(triggerOf(secret)) !== name) return undefined;
  const { token, parameters, window } = decodeData(secret.data);
  if (!token) return undefined;
  return {
    token,
    trigger: triggerOf(secret),
    parameters: Object(parseJson(parameters)) as Parameters,
    window: tickWindow.safeParse(parseJson(window)).data ?? {},
  };
}

/** The source comes last, so a feed fires only once all of it is there. */
export async function saveFeed(services: Services, namespace: string, request: FeedRequest): Promise<void> {
  const { client, clock } = services;
  const name = feedName(request.trigger);
  const token = (await readFeed(services, namespace, name))?.token ?? randomBytes(32).toString('hex');
  const wanted = feedResources(request, { namespace, token, now: clock.now() });
  const existing = await objectsNamed(services, namespace, name);
  const isWanted = ({ kind }: KubeObject) => wanted.some((object) => object.kind === kind);
  const native = existing.find((object) => isWanted(object) && !isOfFeed(object));
  if (native) throw nameTaken(native);
  await prepareNamespace(services, namespace, 'node');
  for (const object of existing) if (isOfFeed(object) && !isWanted(object)) await remove(client, object);
  for (const object of wanted) {
    const resource = resourceOf(object);
    // Read anew, since the writes before it make controllers change its status.
    const current = await client.get(resource, object.metadata);
    if (current && !isOfFeed(current)) throw nameTaken(current);
    const metadata = {
      ...current?.metadata,
      ...object.metadata,
      annotations: { ...current?.metadata.annotations, ...object.metadata.annotations },
    };
    await (current ? client.replace(resource, { ...object, metadata }) : client.create(resource, written(object)));
  }
  await whileCachesExpire(services, namespace);
}

export async function removeFeed(services: Services, namespace: string, trigger: string): Promise<void> {
  const objects = await objectsNamed(services, namespace, feedName(trigger));
  for (const object of objects.filter(isOfFeed)) await unlessOvertaken(remove(services.client, object));
  services.catalog.forget(namespace);
}

/** Removes feeds that have no source, or whose trigger is not among `triggers`. */
export async function sweepFeeds(
  { client, catalog }: Services,
  namespace: string,
  triggers: ReadonlySet<string>,
  mayGo: (object: Stored<KubeObject>) => boolean,
): Promise<void> {
  const all = await catalog.scanner.metadata(RESOURCES, { namespace, labelSelector: FEED_LABEL }, outline);
  for (const [trigger, objects] of Map.groupBy(all, triggerOf)) {
    if ((triggers.has(trigger) && objects.some(isSource)) || !objects.every(mayGo)) continue;
    for (const object of objects) await unlessOvertaken(remove(client, object));
  }
}
