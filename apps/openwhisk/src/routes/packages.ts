import { z } from 'zod';
import { mergePairs, type WhiskPackage } from '../entities/entity.ts';
import { SYSTEM_NAMESPACE } from '../entities/names.ts';
import { deleteEntity, saveEntity } from '../entities/writer.ts';
import { systemActionsOf } from '../feeds/actions.ts';
import { badRequest, WhiskError } from '../http/errors.ts';
import { type Api, type ApiContext, NAMESPACE_PATH, queryFlag } from '../http/request.ts';
import type { Services } from '../services.ts';
import { bodyOf, commonBody, existing, listReply, ownName, revised, writable } from './collection.ts';
import { bindingView, contentsView, packageSummary, packageView } from './views.ts';

const PATH = `${NAMESPACE_PATH}/packages`;
const DELETES_AT_ONCE = 8;

const packageBody = commonBody.extend({
  binding: z
    .union([z.object({ namespace: z.string(), name: z.string() }), z.strictObject({}).transform(() => undefined)])
    .nullish(),
});

export function addPackageRoutes(api: Api, services: Services): void {
  const { catalog } = services;
  const actionsIn = (namespace: string, parent: string) => ({
    namespace,
    types: ['action', 'sequence'] as const,
    parent,
  });

  async function checkedBinding(
    c: ApiContext,
    { namespace, name }: { namespace: string; name: string },
  ): Promise<string> {
    const qualified = `/${namespace}/${name}`;
    if (systemActionsOf(qualified).length > 0) return qualified;
    const target =
      namespace === SYSTEM_NAMESPACE
        ? undefined
        : await catalog.get(c.get('identity').namespace, ownName(c, qualified));
    if (!target) throw badRequest('Binding references a package that does not exist.');
    if (target.type !== 'package') throw new WhiskError(409, 'Cannot bind to a resource that is not a package.');
    if (target.binding !== undefined) throw badRequest('Cannot bind to another package binding.');
    return target.name;
  }

  api.get(PATH, async (c) => listReply(services, c, 'packages', { types: ['package'] }, packageSummary));

  api.get(`${PATH}/:name`, async (c) => {
    const { namespace, name: own } = c.get('identity');
    const { entity } = await existing(services, c, 'package');
    const builtIn = systemActionsOf(entity.binding);
    if (builtIn.length > 0) return c.json({ ...packageView(own, entity), ...contentsView(builtIn) });
    const bound = entity.binding === undefined ? entity : await catalog.getOf('package', namespace, entity.binding);
    if (!bound) throw badRequest('Binding references a package that does not exist.');
    const parameters = mergePairs(bound.parameters, entity.parameters);
    return c.json({
      ...packageView(own, { ...entity, parameters }),
      ...contentsView(await catalog.lists.page(actionsIn(namespace, bound.name))),
    });
  });

  api.put(`${PATH}/:name`, async (c) => {
    const identity = c.get('identity');
    const body = await bodyOf(c, packageBody);
    const found = await writable(services, c, 'package');
    if (found.name === 'default') throw new WhiskError(403, "Package name 'default' is reserved.");
    if (body.binding && found.old && found.old.binding === undefined)
      throw new WhiskError(409, 'Resource is a package and cannot be converted into a binding.');
    const binding = body.binding ? await checkedBinding(c, body.binding) : found.old?.binding;
    const common = revised(services, found, body);
    const annotations = common.annotations.filter(({ key }) => key !== 'binding');
    if (binding !== undefined) annotations.push({ key: 'binding', value: bindingView(identity.name, binding) });
    const pkg: WhiskPackage = { ...common, type: 'package', annotations, binding };
    await saveEntity(services, identity, pkg, found.slot);
    return c.json(packageView(identity.name, pkg));
  });

  api.delete(`${PATH}/:name`, async (c) => {
    const { namespace, name: own } = c.get('identity');
    const { entity, slot } = await existing(services, c, 'package');
    const contents = await catalog.lists.brief(actionsIn(namespace, entity.name));
    if (contents.length > 0 && !queryFlag(c, 'force')) {
      const count = `${contents.length} ${contents.length === 1 ? 'entity' : 'entities'}`;
      throw new WhiskError(409, `Package not empty (contains ${count}). Set force param or delete package contents.`);
    }
    const deleteAction = async ({ name }: { name: string }) =>
      deleteEntity(services, namespace, await catalog.read(namespace, name));
    while (contents.length > 0) await Promise.all(contents.splice(0, DELETES_AT_ONCE).map(deleteAction));
    await deleteEntity(services, namespace, slot);
    return c.json(packageView(own, entity));
  });
}
