import { annotationOf, mergePairs, type Trigger } from '../entities/entity.ts';
import { isEntityName } from '../entities/names.ts';
import { deleteEntity, saveEntity } from '../entities/writer.ts';
import { removeFeed } from '../feeds/store.ts';
import { badRequest } from '../http/errors.ts';
import { type Api, NAMESPACE_PATH } from '../http/request.ts';
import type { Services } from '../services.ts';
import { bodyOf, commonBody, existing, listReply, revised, writable } from './collection.ts';
import { summary, triggerView } from './views.ts';

const PATH = `${NAMESPACE_PATH}/triggers`;

const isFeedName = (feed: unknown) =>
  typeof feed === 'string' && feed.replace(/^\//, '').split('/').every(isEntityName);

export function addTriggerRoutes(api: Api, services: Services): void {
  const { catalog } = services;

  api.get(PATH, async (c) => listReply(services, c, 'triggers', { types: ['trigger'] }, summary));

  api.get(`${PATH}/:name`, async (c) => {
    const { namespace, name } = c.get('identity');
    const { entity } = await existing(services, c, 'trigger');
    return c.json(triggerView(name, entity, await catalog.rulesOf(namespace, entity.name)));
  });

  api.put(`${PATH}/:name`, async (c) => {
    const identity = c.get('identity');
    const body = await bodyOf(c, commonBody);
    const found = await writable(services, c, 'trigger');
    const common = revised(services, found, body);
    const [feed, oldFeed] = [annotationOf(common, 'feed'), found.old && annotationOf(found.old, 'feed')];
    if (feed !== undefined && !isFeedName(feed)) throw badRequest('Feed name is not valid');
    if (found.old && feed !== undefined && feed !== oldFeed) throw badRequest('A trigger feed is not updatable');
    // Clients find by it which feed to delete.
    const annotations = mergePairs(common.annotations, oldFeed === undefined ? [] : [{ key: 'feed', value: oldFeed }]);
    const trigger: Trigger = { ...common, type: 'trigger', annotations };
    await saveEntity(services, identity, trigger, found.slot);
    return c.json(triggerView(identity.name, trigger));
  });

  api.delete(`${PATH}/:name`, async (c) => {
    const { namespace, name } = c.get('identity');
    const { entity, slot } = await existing(services, c, 'trigger');
    await removeFeed(services, namespace, entity.name);
    await deleteEntity(services, namespace, slot);
    return c.json(triggerView(name, entity));
  });
}
