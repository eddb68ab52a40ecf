import { isDnsSubdomain, isLabelValue, isQualifiedName, SUBDOMAIN_ADVICE } from '../names.ts';
import { type Problems, problem, quote } from '../problem.ts';
import type { ObjectMeta } from '../shapes/metadata.ts';
import { label } from './common.ts';

const MAX_ANNOTATION_BYTES = 256 * 1024;
const WORD_ADVICE = 'at most 63 letters, digits, "-", "_" and ".", with a letter or digit at each end';

function badName(field: string, name: string) {
  return problem(field, `${quote(name)} must be ${WORD_ADVICE}, after an optional prefix such as "example.com/"`);
}

export function* labelMapRules(field: string, labels: Record<string, string> = {}): Problems {
  for (const [key, value] of Object.entries(labels)) {
    if (!isQualifiedName(key)) yield badName(field, key);
    if (!isLabelValue(value)) {
      yield problem(field, `the value of ${quote(key)} must be ${WORD_ADVICE}; other text belongs in an annotation`);
    }
  }
}

function* annotationRules(annotations: Record<string, string> = {}): Problems {
  let bytes = 0;
  for (const [key, value] of Object.entries(annotations)) {
    if (!isQualifiedName(key.toLowerCase())) yield badName('metadata.annotations', key);
    bytes += Buffer.byteLength(key) + Buffer.byteLength(value);
  }
  if (bytes > MAX_ANNOTATION_BYTES) {
    const advice = '"kubectl apply" copies the whole object into one, and "kubectl create" does not';
    yield problem('metadata.annotations', `hold ${bytes} bytes, over the limit of ${MAX_ANNOTATION_BYTES}; ${advice}`);
  }
}

export function* metadataRules(metadata: ObjectMeta): Problems {
  if (!isDnsSubdomain(metadata.name)) yield problem('metadata.name', SUBDOMAIN_ADVICE);
  if (metadata.namespace) yield* label('metadata.namespace', metadata.namespace);
  yield* labelMapRules('metadata.labels', metadata.labels);
  yield* annotationRules(metadata.annotations);
  for (const finalizer of metadata.finalizers ?? []) {
    if (!isQualifiedName(finalizer)) yield badName('metadata.finalizers', finalizer);
  }
  if ((metadata.ownerReferences ?? []).filter((owner) => owner.controller).length > 1) {
    yield problem('metadata.ownerReferences', 'has several controllers; set controller: true on one at most');
  }
}
