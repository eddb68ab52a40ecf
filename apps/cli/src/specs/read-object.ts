import { admit, fieldName, isRecord, type KubeObject, openApiSchema, type Problem } from '@isomer/api';
import { LAST_APPLIED } from '../resources/names.ts';
import { conform } from './conform.ts';
import type { SpecDocument } from './documents.ts';
import type { Finding, Findings } from './findings.ts';
import type { SpecKind } from './kinds.ts';
import { ARCHIVE_PARTS, isPackage, type Spec } from './model.ts';
import { type Fields, pathOfField, valuesAt } from './paths.ts';

export interface Placement {
  /** For objects that name none. */
  namespace: string;
  /** For those that do, too. */
  isForced?: boolean | undefined;
  refusesUnknownFields?: boolean;
}

/** The parts of an object that have a `namespace`, its metadata first. */
export function namespacedParts({ inOwnNamespace = [] }: SpecKind, object: unknown): Fields[] {
  return ['metadata', ...inOwnNamespace]
    .flatMap((pattern) => valuesAt(object, pattern).map(({ value }) => value))
    .filter(isRecord);
}

/** Without what a server or a controller wrote, as in a file that was saved from `kubectl get`. */
export function withoutServerFields({ status: _, metadata, ...object }: Fields): Fields {
  if (!isRecord(metadata)) return { metadata, ...object };
  const { name, namespace, labels, annotations } = metadata;
  if (isRecord(annotations)) delete annotations[LAST_APPLIED];
  return { ...object, metadata: { name, namespace, labels, annotations } };
}

export function reportProblems(
  spec: Spec,
  problems: readonly Problem[],
  findings: Findings,
  severity: Finding['severity'] = 'error',
): void {
  const { kind, object, document } = spec;
  const subject = object.metadata.name ? `${kind.resource.kind} "${object.metadata.name}"` : kind.resource.kind;
  for (const { field, message } of problems) {
    findings[severity](document.placeOf(pathOfField(field)), `${subject}: ${field && `${field} `}${message}.`);
  }
}

/** Go writes `deployment: {checksum: {}}` for no archive. */
function dropEmptyArchives(object: KubeObject): void {
  if (!isPackage(object)) return;
  for (const part of ARCHIVE_PARTS) {
    const { literal, url, oci } = object.spec[part] ?? {};
    if (!literal && !url && !oci) delete object.spec[part];
  }
}

/** The object as a server would store it. If it is not valid, only its name and namespace can be relied on. */
export function readObject(kind: SpecKind, document: SpecDocument, placement: Placement, findings: Findings) {
  const { resource } = kind;
  const { apiVersion, status: _, ...given } = document.value as Fields;
  if (apiVersion && apiVersion !== resource.apiVersion) {
    findings.warning(document.placeOf(['apiVersion']), `A ${resource.kind} is read as ${resource.apiVersion}.`);
  }
  const draft = withoutServerFields(conform(openApiSchema(resource), given, document, findings, placement));
  const metadata = isRecord(draft.metadata) ? draft.metadata : {};
  const isFloating = Boolean(placement.isForced || !metadata.namespace);
  const namespace = isFloating ? placement.namespace : String(metadata.namespace);
  for (const part of namespacedParts(kind, draft)) {
    if (placement.isForced || !part.namespace) part.namespace = namespace;
  }
  for (const { value } of valuesAt(draft, 'spec.functionref')) {
    if (isRecord(value) && value.functionweights) value.name ??= '';
  }

  const admission = admit(resource, draft);
  const name = typeof metadata.name === 'string' ? metadata.name : '';
  const object = admission.ok ? admission.object : { ...draft, metadata: { name, namespace } };
  const spec = { kind, object, document, isFloating } as Spec;
  const problems = admission.ok ? [kind.check?.(object)].filter((found) => found !== undefined) : admission.problems;
  reportProblems(spec, problems, findings);
  const remarks = (admission.ok && kind.review?.(object)) || [];
  for (const { severity, path, message } of remarks) {
    reportProblems(spec, [{ field: fieldName(['spec', ...path]), message }], findings, severity);
  }
  if (admission.ok) dropEmptyArchives(object);
  return { spec, isValid: problems.length === 0 && remarks.every(({ severity }) => severity !== 'error') };
}
