import { z } from 'zod';
import { WEB_AUTH } from '../entities/action-function.ts';
import { MAX_CODE_BYTES } from '../entities/code.ts';
import { type Action, annotationOf, type KeyValue, MAX_SEQUENCE_LENGTH, mergePairs } from '../entities/entity.ts';
import { decodeCode, resolveKind, unsupportedKind } from '../entities/kinds.ts';
import { splitName } from '../entities/names.ts';
import { saveEntity } from '../entities/writer.ts';
import { badRequest, lostSecret, malformed, notFound, otherKind, tooLarge } from '../http/errors.ts';
import { type ApiContext, entityName } from '../http/request.ts';
import type { Services } from '../services.ts';
import { bodyOf, commonBody, MAX_ENTITY_BYTES, ownName, revised, writable } from './collection.ts';
import { limitsBody, mergeLimits, rangesIn } from './limits.ts';
import { actionView } from './views.ts';

const execBody = z.object({
  kind: z.string(),
  code: z.string().nullish(),
  main: z.string().max(1024).nullish(),
  components: z.array(z.string()).nullish(),
});

const actionBody = commonBody.extend({
  exec: execBody.nullish(),
  limits: limitsBody.nullish(),
  delAnnotations: z.array(z.string()).nullish(),
});

/** Reading and deleting go through a binding or need no package, but writing needs the package itself. */
export async function checkPackage({ catalog }: Services, c: ApiContext, isNeeded: boolean): Promise<void> {
  const { pkg } = splitName(entityName(c));
  if (pkg === undefined) return;
  const { entity } = await catalog.read(c.get('identity').namespace, pkg);
  if (!entity && isNeeded) throw notFound();
  if (entity && entity.type !== 'package') throw otherKind();
  if (entity?.binding !== undefined) throw badRequest('Operation not permitted on package binding.');
}

async function checkSequence(
  { catalog }: Services,
  namespace: string,
  name: string,
  components: readonly string[],
): Promise<void> {
  let count = 0;
  async function walk(names: readonly string[], above: readonly string[]): Promise<void> {
    // Also of a nested one, which a manifest may have written: empty ones would let the walk go on uncounted.
    if (names.length === 0) throw badRequest('No component specified for the sequence.');
    if (names.length > MAX_SEQUENCE_LENGTH || above.length > MAX_SEQUENCE_LENGTH)
      throw badRequest('Too many actions in the sequence.');
    for (const component of names) {
      const action = (await catalog.resolveAction(namespace, component))?.action;
      if (above.includes(action?.name ?? component)) throw badRequest('Sequence may not refer to itself.');
      if (!action) throw badRequest('Sequence component does not exist.');
      if (action.type === 'sequence') await walk(action.components, [...above, action.name]);
      else if (++count > MAX_SEQUENCE_LENGTH) throw badRequest('Too many actions in the sequence.');
    }
  }
  await walk(components, [name]);
}

function codeOf({ kind, code, main }: z.output<typeof execBody>) {
  const resolved = resolveKind(kind);
  if (!resolved) throw badRequest(unsupportedKind(kind));
  if (typeof code !== 'string') throw malformed(`'code' must be a string defined in 'exec' for '${kind}' actions`);
  if (Buffer.byteLength(code) > MAX_CODE_BYTES)
    throw tooLarge("The action's code is", Buffer.byteLength(code), MAX_CODE_BYTES);
  // A Package cannot hold nothing.
  const { bytes, binary } = decodeCode(code || '\n');
  return { bytes, exec: { kind: resolved.kind, binary, ...(main && { main }) } };
}

function annotationsOf(old: Action | undefined, body: z.output<typeof actionBody>, kind: string): KeyValue[] {
  const kept = (old?.annotations ?? []).filter(({ key }) => !body.delAnnotations?.includes(key));
  const isNewCode = old?.type !== 'action' && kind !== 'sequence';
  const defaults = isNewCode ? [{ key: 'provide-api-key', value: false }] : [];
  return mergePairs<KeyValue>(defaults, kept, body.annotations ?? [], [{ key: 'exec', value: kind }]);
}

export async function putAction(services: Services, c: ApiContext): Promise<Response> {
  const identity = c.get('identity');
  const body = await bodyOf(c, actionBody, MAX_CODE_BYTES + MAX_ENTITY_BYTES);
  await checkPackage(services, c, true);
  const found = await writable(services, c, 'action', 'sequence');
  const { old, slot } = found;
  // A head has `true` in place of the web secret, and `true` would let every namespace's credential in.
  const namesAuth = body.delAnnotations?.includes(WEB_AUTH) || body.annotations?.some(({ key }) => key === WEB_AUTH);
  if (slot.lostSecret && old && annotationOf(old, WEB_AUTH) === true && !namesAuth)
    throw lostSecret(found.name, slot.lostSecret, `parameters and its ${WEB_AUTH}`);
  const common = {
    ...revised(services, found, body),
    limits: mergeLimits(rangesIn(services, identity.namespace), old?.limits, body.limits),
  };
  const code = body.exec && body.exec.kind !== 'sequence' ? codeOf(body.exec) : undefined;
  const kept = body.exec ? undefined : old;
  const exec = kept?.type === 'action' ? kept.exec : code?.exec;
  let action: Action;
  if (exec) {
    const parameters = old?.type === 'sequence' && !body.parameters ? [] : common.parameters;
    action = { ...common, type: 'action', exec, parameters, annotations: annotationsOf(old, body, exec.kind) };
  } else if (body.exec || kept) {
    const components =
      kept?.type === 'sequence' ? kept.components : (body.exec?.components ?? []).map((each) => ownName(c, each));
    if (!kept) await checkSequence(services, identity.namespace, found.name, components);
    action = {
      ...common,
      type: 'sequence',
      components,
      parameters: [],
      annotations: annotationsOf(old, body, 'sequence'),
    };
  } else throw badRequest('exec undefined');
  await saveEntity(services, identity, action, slot, code?.bytes);
  return c.json(actionView(identity.name, action, code && (body.exec?.code ?? '')));
}
