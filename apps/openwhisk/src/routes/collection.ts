// What the four collections have in common.
import { z } from 'zod';
import type { Slot } from '../entities/catalog.ts';
import { type Entity, type EntityOf, keyValue, mergePairs, parameter } from '../entities/entity.ts';
import { parseQualified } from '../entities/names.ts';
import { forbidden, lostSecret, malformed, notFound, otherKind, WhiskError } from '../http/errors.ts';
import { type ApiContext, entityName, pageOf, queryFlag, readObject } from '../http/request.ts';
import type { Services } from '../services.ts';

/** Room for the largest parameters and annotations, even with indentation. */
export const MAX_ENTITY_BYTES = 2 * 2 ** 20;

export const commonBody = z.object({
  version: z
    .string()
    .regex(/^\d{1,9}(\.\d{1,9}){0,2}$/, 'must be a version such as 1.0.2')
    .nullish(),
  publish: z.boolean().nullish(),
  annotations: z.array(keyValue).nullish(),
  parameters: z.array(parameter).nullish(),
});

export async function bodyOf<Schema extends z.ZodType>(
  c: ApiContext,
  schema: Schema,
  maxBytes = MAX_ENTITY_BYTES,
): Promise<z.output<Schema>> {
  const { data, error } = schema.safeParse(await readObject(c, maxBytes));
  if (!error) return data;
  throw malformed(
    error.issues
      .slice(0, 5)
      .map(({ path, message }) => `${path.join('.')}: ${message}`)
      .join('\n'),
  );
}

export async function listReply<Type extends Entity['type']>(
  { catalog }: Services,
  c: ApiContext,
  collection: string,
  which: { types: readonly Type[]; parent?: string },
  view: (namespace: string, item: EntityOf<Type>) => unknown,
): Promise<Response> {
  const { namespace, name } = c.get('identity');
  const [selection, page] = [{ ...which, namespace }, pageOf(c)];
  if (queryFlag(c, 'count'))
    return c.json({ [collection]: Math.max(0, (await catalog.lists.count(selection)) - page.skip) });
  return c.json((await catalog.lists.page(selection, page)).map((item) => view(name, item)));
}

type Found<Type extends Entity['type']> = { name: string; slot: Slot; old: EntityOf<Type> | undefined };

async function lookUp<Type extends Entity['type']>(
  { catalog }: Services,
  c: ApiContext,
  types: readonly Type[],
): Promise<Found<Type>> {
  const name = entityName(c);
  const slot = await catalog.read(c.get('identity').namespace, name);
  if (slot.entity && !types.some((type) => type === slot.entity?.type)) throw otherKind();
  return { name, slot, old: slot.entity as EntityOf<Type> | undefined };
}

export async function existing<Type extends Entity['type']>(services: Services, c: ApiContext, ...types: Type[]) {
  const { old, slot } = await lookUp(services, c, types);
  if (!old) throw notFound();
  return { entity: old, slot };
}

export async function writable<Type extends Entity['type']>(
  services: Services,
  c: ApiContext,
  ...types: Type[]
): Promise<Found<Type>> {
  const found = await lookUp(services, c, types);
  if (found.old && !queryFlag(c, 'overwrite')) throw new WhiskError(409, 'resource already exists');
  return found;
}

function versionAfter(old: string | undefined, given: string | null | undefined): string {
  const [major = 0, minor = 0, patch = 0] = (given ?? old ?? '').split('.').map(Number);
  return `${major}.${minor}.${given ? patch : patch + 1}`;
}

/** What the body names replaces what was there. `updated` only ever rises, since it tells revisions apart. */
export function revised(
  { clock }: Services,
  { name, slot }: { name: string; slot: Slot },
  body: z.output<typeof commonBody>,
) {
  const old = slot.entity;
  if (slot.lostSecret && !body.parameters) throw lostSecret(name, slot.lostSecret);
  return {
    name,
    version: versionAfter(old?.version, body.version),
    publish: body.publish ?? old?.publish ?? false,
    updated: Math.max(clock.now(), (old?.updated ?? 0) + 1),
    annotations: mergePairs(body.annotations ?? old?.annotations ?? []),
    parameters: mergePairs(body.parameters ?? old?.parameters ?? []),
  };
}

/** The name within the caller's namespace. */
export function ownName(c: ApiContext, qualified: string): string {
  const own = c.get('identity').name;
  const parsed = parseQualified(qualified, own);
  if (!parsed)
    throw malformed(`'${qualified.slice(0, 800)}' is not a fully qualified name, such as /_/package/action.`);
  if (parsed.namespace !== own) throw forbidden(`${parsed.namespace}/${parsed.name}`);
  return parsed.name;
}
