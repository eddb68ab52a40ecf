import { parseFieldSelector } from '../formats/field-selector.ts';
import { valueAt } from '../formats/json.ts';
import { parseLabelSelector } from '../formats/label-selector.ts';
import type { Kind } from '../kinds.ts';
import { badRequest } from '../status.ts';
import type { Row } from '../storage/history.ts';

/** The objects that a list, a watch or a deletion of a collection is about. */
export interface Selection {
  kind: Kind;
  /** Every selected key is above the first and at most the second. */
  keyRange: [afterKey: string, lastKey: string];
  matches(row: Row): boolean;
}

export interface Selectors {
  namespace?: string | undefined;
  labelSelector?: string | undefined;
  fieldSelector?: string | undefined;
}

const INVOLVED = ['kind', 'namespace', 'name', 'uid', 'apiVersion', 'resourceVersion', 'fieldPath'];

const BODY_FIELDS: Record<string, string[]> = {
  Namespace: ['status.phase'],
  Secret: ['type'],
  Event: [...INVOLVED.map((name) => `involvedObject.${name}`), 'reason', 'reportingComponent', 'type'],
};

const ABOVE_EVERY_NAME = '\u{10ffff}';

function fieldReader(kind: Kind, field: string): (row: Row) => unknown {
  if (field === 'metadata.namespace') return ({ key }) => key.slice(0, key.indexOf('/'));
  if (field === 'metadata.name') return ({ key }) => key.slice(key.indexOf('/') + 1);
  const others = BODY_FIELDS[kind.kind] ?? [];
  if (others.includes(field)) return ({ json }) => valueAt(JSON.parse(json), ...field.split('.')) ?? '';
  const known = ['metadata.name', 'metadata.namespace', ...others].join(', ');
  throw badRequest(`field label not supported: ${field}; ${kind.plural} can be selected by ${known}`);
}

function keyRangeOf(namespace: string | undefined, name: string | undefined): Selection['keyRange'] {
  if (namespace === undefined) return ['', ABOVE_EVERY_NAME];
  if (!name) return [`${namespace}/`, `${namespace}/${ABOVE_EVERY_NAME}`];
  const justBelow = name.slice(0, -1) + String.fromCharCode(name.charCodeAt(name.length - 1) - 1) + ABOVE_EVERY_NAME;
  return [`${namespace}/${justBelow}`, `${namespace}/${name}`];
}

export function select(kind: Kind, { namespace, labelSelector = '', fieldSelector = '' }: Selectors): Selection {
  const labelTests = parseLabelSelector(labelSelector);
  const fields = parseFieldSelector(fieldSelector);
  const name = fields.find(({ field, equal }) => field === 'metadata.name' && equal)?.value;
  if (namespace !== undefined) fields.unshift({ field: 'metadata.namespace', value: namespace, equal: true });
  const tests = fields.map(({ field, value, equal }) => {
    const read = fieldReader(kind, field);
    return (row: Row) => (read(row) === value) === equal;
  });
  if (labelTests.length > 0) {
    tests.push((row) => {
      const labels = JSON.parse(row.labels);
      return labelTests.every((test) => test(labels));
    });
  }
  return { kind, keyRange: keyRangeOf(namespace, name), matches: (row) => tests.every((test) => test(row)) };
}
