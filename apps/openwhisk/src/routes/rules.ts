import { z } from 'zod';
import type { Rule } from '../entities/entity.ts';
import { deleteEntity, saveEntity } from '../entities/writer.ts';
import { badRequest } from '../http/errors.ts';
import { type Api, NAMESPACE_PATH } from '../http/request.ts';
import type { Services } from '../services.ts';
import { bodyOf, commonBody, existing, listReply, ownName, revised, writable } from './collection.ts';
import { ruleSummary, ruleView } from './views.ts';

const PATH = `${NAMESPACE_PATH}/rules`;

/** A rule is read back with `{path, name}`, and clients send that again. */
const reference = z.union([
  z.string(),
  z.object({ path: z.string(), name: z.string() }).transform(({ path, name }) => `${path}/${name}`),
]);
const ruleBody = commonBody
  .omit({ parameters: true })
  .extend({ trigger: reference.nullish(), action: reference.nullish() });
const statusBody = z.object({
  status: z
    .string()
    .toLowerCase()
    .pipe(z.enum(['active', 'inactive'])),
});

export function addRuleRoutes(api: Api, services: Services): void {
  const { catalog, clock } = services;

  api.get(PATH, async (c) => listReply(services, c, 'rules', { types: ['rule'] }, ruleSummary));

  api.get(`${PATH}/:name`, async (c) =>
    c.json(ruleView(c.get('identity').name, (await existing(services, c, 'rule')).entity)),
  );

  api.put(`${PATH}/:name`, async (c) => {
    const identity = c.get('identity');
    const body = await bodyOf(c, ruleBody);
    const found = await writable(services, c, 'rule');
    const trigger = body.trigger ? ownName(c, body.trigger) : found.old?.trigger;
    const action = body.action ? ownName(c, body.action) : found.old?.action;
    if (!trigger || !action) throw badRequest('rule requires a valid trigger and a valid action');
    const missing = (name: string) => badRequest(`${identity.name}/${name} does not exist`);
    if (!(await catalog.getOf('trigger', identity.namespace, trigger))) throw missing(trigger);
    if (!(await catalog.resolveAction(identity.namespace, action))) throw missing(action);
    const rule: Rule = {
      ...revised(services, found, body),
      type: 'rule',
      trigger,
      action,
      status: found.old?.status ?? 'active',
    };
    await saveEntity(services, identity, rule, found.slot);
    return c.json(ruleView(identity.name, rule));
  });

  api.post(`${PATH}/:name`, async (c) => {
    const identity = c.get('identity');
    const { status } = await bodyOf(c, statusBody);
    const { entity, slot } = await existing(services, c, 'rule');
    const rule = { ...entity, status, updated: Math.max(clock.now(), entity.updated + 1) };
    if (status !== entity.status) await saveEntity(services, identity, rule, slot);
    return c.json(ruleView(identity.name, rule));
  });

  api.delete(`${PATH}/:name`, async (c) => {
    const { namespace, name } = c.get('identity');
    const { entity, slot } = await existing(services, c, 'rule');
    await deleteEntity(services, namespace, slot);
    return c.json(ruleView(name, { ...entity, status: 'inactive' }));
  });
}
