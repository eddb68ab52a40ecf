import { isRecord } from '@isomer/api';
import { badRequest } from '../status.ts';
import { type JsonObject, valueAt } from './json.ts';

/** The lists of our built-in kinds that merge, and what identifies an item. Every other list is replaced. */
const MERGED_LISTS = new Map<string, (item: unknown) => unknown>([
  ['.metadata.finalizers', (item) => item],
  ['.metadata.ownerReferences', (item) => valueAt(item, 'uid')],
  ['.status.conditions', (item) => valueAt(item, 'type')],
]);

const LIST_DIRECTIVE = /^\$(setElementOrder|deleteFromPrimitiveList)\/(.+)$/;

function asList(value: unknown): unknown[] {
  return Array.isArray(value) ? value : [];
}

function mergeList(target: unknown[], patch: unknown[], path: string): unknown[] {
  const identify = MERGED_LISTS.get(path);
  const items = patch.filter((item) => valueAt(item, '$patch') !== 'replace');
  if (!identify || items.length < patch.length) return items;
  const merged = new Map(target.map((item) => [identify(item), item]));
  for (const item of items) {
    const id = identify(item);
    if (id === undefined) throw badRequest(`an item of ${path.slice(1)} in the patch lacks its merge key`);
    if (valueAt(item, '$patch') === 'delete') merged.delete(id);
    else merged.set(id, applyStrategicPatch(merged.get(id), item, `${path}[]`));
  }
  return [...merged.values()];
}

function applyListDirective(directive: string, list: unknown[], argument: unknown[], path: string): unknown[] {
  const identify = MERGED_LISTS.get(path) ?? ((item) => item);
  const places = new Map(argument.map((item, place) => [identify(item), place]));
  if (directive === 'deleteFromPrimitiveList') return list.filter((item) => !places.has(item));
  const placeOf = (item: unknown) => places.get(identify(item)) ?? argument.length;
  return list.toSorted((a, b) => placeOf(a) - placeOf(b));
}

function mergeObject(target: JsonObject, { $retainKeys, ...patch }: JsonObject, path: string): JsonObject {
  const retained = Array.isArray($retainKeys) ? new Set($retainKeys) : undefined;
  const merged = new Map(Object.entries(target).filter(([name]) => retained?.has(name) ?? true));
  for (const [name, value] of Object.entries(patch)) {
    if (value === null) merged.delete(name);
    else if (!LIST_DIRECTIVE.test(name))
      merged.set(name, applyStrategicPatch(merged.get(name), value, `${path}.${name}`));
  }
  for (const [key, argument] of Object.entries(patch)) {
    const [, directive, name] = LIST_DIRECTIVE.exec(key) ?? [];
    if (!directive || !name || !merged.has(name)) continue;
    merged.set(name, applyListDirective(directive, asList(merged.get(name)), asList(argument), `${path}.${name}`));
  }
  return Object.fromEntries(merged);
}

/** Kubernetes' strategic merge patch, which kubectl sends for built-in kinds. Changes neither argument. */
export function applyStrategicPatch(target: unknown, patch: unknown, path = ''): unknown {
  if (Array.isArray(patch)) return mergeList(asList(target), patch, path);
  if (!isRecord(patch)) return patch;
  const { $patch: directive, ...fields } = patch;
  if (directive === undefined) return mergeObject(isRecord(target) ? target : {}, fields, path);
  if (directive === 'replace') return fields;
  if (directive === 'delete') return {};
  throw badRequest(`$patch must be "replace" or "delete", not ${JSON.stringify(directive)}`);
}
