import { loadCode } from '../entities/code.ts';
import { mergePairs } from '../entities/entity.ts';
import { deleteEntity } from '../entities/writer.ts';
import { concurrentChange, notFound, otherKind, WhiskError } from '../http/errors.ts';
import { type Api, type ApiContext, entityName, NAMESPACE_PATH, queryFlag } from '../http/request.ts';
import type { Services } from '../services.ts';
import { checkPackage, putAction } from './action-put.ts';
import { existing, listReply, MAX_ENTITY_BYTES } from './collection.ts';
import { Transfers } from './transfers.ts';
import { actionSummary, actionView } from './views.ts';

const PATHS = [`${NAMESPACE_PATH}/actions/:name`, `${NAMESPACE_PATH}/actions/:pkg/:name`];
const TYPES = ['action', 'sequence'] as const;
const READ_ATTEMPTS = 3;

export function addActionRoutes(api: Api, services: Services): void {
  const { catalog } = services;
  const transfers = new Transfers();

  /** The code and the rest are of one revision, whatever updates go on. */
  async function withCode(namespace: string, name: string) {
    for (let attempt = 1; attempt <= READ_ATTEMPTS; attempt++) {
      const { entity, fn } = await catalog.read(namespace, name);
      if (entity?.type !== 'action') throw entity ? concurrentChange() : notFound();
      const ref = { namespace, name: fn?.spec.package.packageref?.name ?? '' };
      const bytes = await loadCode(services, ref, (work) => transfers.run(namespace, work));
      if (bytes) return { action: entity, code: bytes.toString(entity.exec.binary ? 'base64' : 'utf8') };
    }
    throw new WhiskError(409, `The Package with the code of '${name}' is missing. Update the action with its code.`);
  }

  async function getAction(c: ApiContext): Promise<Response> {
    const { namespace, name: own } = c.get('identity');
    const resolved = await catalog.resolveAction(namespace, entityName(c));
    if (!resolved)
      throw (await catalog.get(namespace, entityName(c))) && !c.req.param('pkg') ? otherKind() : notFound();
    const needsCode = queryFlag(c, 'code', true) && resolved.action.type === 'action';
    const { action, code } = needsCode
      ? await withCode(namespace, resolved.action.name)
      : { ...resolved, code: undefined };
    return c.json(actionView(own, { ...action, parameters: mergePairs(resolved.inherited, action.parameters) }, code));
  }

  api.get(`${NAMESPACE_PATH}/actions`, async (c) => listReply(services, c, 'actions', { types: TYPES }, actionSummary));
  api.get(`${NAMESPACE_PATH}/actions/:name/`, async (c) => {
    const { entity } = await existing(services, c, 'package');
    return listReply(services, c, 'actions', { types: TYPES, parent: entity.binding ?? entity.name }, actionSummary);
  });
  api.on('GET', PATHS, getAction);
  api.on('PUT', PATHS, (c) => {
    const isSmall = Number(c.req.header('content-length')) <= MAX_ENTITY_BYTES;
    return isSmall ? putAction(services, c) : transfers.run(c.get('identity').namespace, () => putAction(services, c));
  });
  api.on('DELETE', PATHS, async (c) => {
    const { namespace, name } = c.get('identity');
    await checkPackage(services, c, false);
    const { entity, slot } = await existing(services, c, ...TYPES);
    await deleteEntity(services, namespace, slot);
    return c.json(actionView(name, entity));
  });
}
