import { randomInt } from 'node:crypto';
import { admit, endpointSlices, isRecord, namespaces } from '@isomer/api';
import { v7 as timeOrderedUuid } from 'uuid';
import { z } from 'zod';
import { canonicalJson, type JsonObject, valueAt } from '../formats/json.ts';
import { type ApiObject, isCustom, type Kind, type Metadata, withMetadata } from '../kinds.ts';
import { badRequest, invalid, parseRequest } from '../status.ts';

const text = z.string().nullish();

const draftSchema = z.looseObject({
  apiVersion: text,
  kind: text,
  metadata: z
    .looseObject({ name: text, generateName: text, namespace: text, uid: text, resourceVersion: text })
    .nullish(),
});

/** What a client sent, checked only as far as is needed to tell which object it means. */
export type Draft = z.output<typeof draftSchema>;

export interface Admitted {
  object: ApiObject;
  unknownFields: string[];
}

const SERVER_METADATA = [
  'uid',
  'resourceVersion',
  'generation',
  'creationTimestamp',
  'deletionTimestamp',
  'deletionGracePeriodSeconds',
  'managedFields',
  'selfLink',
];

/** Left out when they are empty, so that `labels: {}` is no change. */
const COLLECTIONS = ['labels', 'annotations', 'finalizers', 'ownerReferences'];

/** No vowels, so no words. */
const SUFFIX_LETTERS = 'bcdfghjklmnpqrstvwxz2456789';
const SUFFIX_LENGTH = 5;
const MAX_GENERATED_NAME = 63;

export function generateName(prefix: string): string {
  const suffix = Array.from({ length: SUFFIX_LENGTH }, () => SUFFIX_LETTERS[randomInt(SUFFIX_LETTERS.length)]);
  return prefix.slice(0, MAX_GENERATED_NAME - SUFFIX_LENGTH) + suffix.join('');
}

function checkAgreement(what: string, inBody: string | null | undefined, inUrl: string | undefined): void {
  if (!inBody || !inUrl || inBody === inUrl) return;
  throw badRequest(`the object's ${what} is ${JSON.stringify(inBody)}, but the URL is for ${JSON.stringify(inUrl)}`);
}

export function toDraft(kind: Kind, body: unknown, url: { namespace?: string; name?: string }): Draft {
  const draft = parseRequest(draftSchema, body, `an object of kind ${kind.kind}`);
  checkAgreement('apiVersion', draft.apiVersion, kind.apiVersion);
  checkAgreement('kind', draft.kind, kind.kind);
  checkAgreement('namespace', draft.metadata?.namespace, url.namespace);
  checkAgreement('name', draft.metadata?.name, url.name);
  return draft;
}

function without(object: object, names: readonly string[]): JsonObject {
  return Object.fromEntries(
    Object.entries(object).filter(([name, value]) => value !== undefined && !names.includes(name)),
  );
}

function isEmptyCollection(value: unknown): boolean {
  return typeof value === 'object' && value !== null && Object.keys(value).length === 0;
}

/** `kept` is the metadata that the server decides, whatever the client sent. */
function check(kind: Kind, draft: Draft, kept: Metadata, previous?: ApiObject): Admitted {
  const { name, namespace } = kept;
  const empty = COLLECTIONS.filter((field) => isEmptyCollection(draft.metadata?.[field]));
  const metadata = without({ ...draft.metadata, name, namespace }, [...SERVER_METADATA, ...empty]);
  const candidate = without({ ...draft, apiVersion: kind.apiVersion, kind: kind.kind, metadata }, []);
  const result = admit(kind, candidate, previous);
  if (!result.ok) throw invalid(kind, name, result.problems);
  return { object: withMetadata(result.object as ApiObject, kept), unknownFields: result.unknownFields };
}

function withNamespaceDefaults(draft: Draft, name: string, previous?: ApiObject): Draft {
  const given = draft.metadata?.labels ?? {};
  const labels = isRecord(given) ? { ...given, 'kubernetes.io/metadata.name': name } : given;
  const { spec = { finalizers: ['kubernetes'] }, status = { phase: 'Active' } }: JsonObject = previous ?? {};
  return { ...draft, metadata: { ...draft.metadata, labels }, spec, status };
}

function withoutStatus(kind: Kind, draft: Draft, name: string, previous?: ApiObject): Draft {
  if (kind === namespaces) return withNamespaceDefaults(draft, name, previous);
  return kind.hasStatus ? { ...draft, status: previous?.status } : draft;
}

export function admitNew(kind: Kind, draft: Draft, given: Omit<Metadata, 'uid'>): Admitted {
  const generation = isCustom(kind) || kind === endpointSlices ? 1 : undefined;
  // Creation times are whole seconds; these UIDs let the router tell which of two triggers came first within one.
  return check(kind, withoutStatus(kind, draft, given.name), { ...given, uid: timeOrderedUuid(), generation });
}

function keptMetadata({ metadata }: ApiObject): Metadata {
  const { name, namespace, uid, resourceVersion, generation, creationTimestamp } = metadata;
  const { deletionTimestamp, deletionGracePeriodSeconds } = metadata;
  const deletion = { deletionTimestamp, deletionGracePeriodSeconds };
  return { name, namespace, uid, resourceVersion, generation, creationTimestamp, ...deletion };
}

function specOf(kind: Kind, object: ApiObject): string {
  return canonicalJson(without(object, kind.hasStatus ? ['metadata', 'status'] : ['metadata']));
}

function checkNoNewFinalizers(kind: Kind, { metadata }: ApiObject, previous: ApiObject): void {
  const known = new Set(previous.metadata.finalizers);
  if (!metadata.deletionTimestamp || (metadata.finalizers ?? []).every((name) => known.has(name))) return;
  const message = 'no finalizer can be added to an object that is being deleted';
  throw invalid(kind, metadata.name, [{ field: 'metadata.finalizers', message }]);
}

export function admitUpdate(kind: Kind, draft: Draft, previous: ApiObject): Admitted {
  const { name, generation } = previous.metadata;
  const admitted = check(kind, withoutStatus(kind, draft, name, previous), keptMetadata(previous), previous);
  checkNoNewFinalizers(kind, admitted.object, previous);
  if (!generation || specOf(kind, admitted.object) === specOf(kind, previous)) return admitted;
  return { ...admitted, object: withMetadata(admitted.object, { generation: generation + 1 }) };
}

export function admitStatus(kind: Kind, draft: Draft, previous: ApiObject): Admitted {
  const candidate = { ...previous, metadata: { ...previous.metadata }, status: draft.status ?? undefined };
  const { object, unknownFields } = check(kind, candidate, keptMetadata(previous), previous);
  const phase = valueAt(previous, 'status', 'phase');
  if (kind === namespaces && valueAt(object, 'status', 'phase') !== phase) {
    throw invalid(kind, previous.metadata.name, [{ field: 'status.phase', message: `must stay ${phase}` }]);
  }
  return { object: { ...previous, status: object.status }, unknownFields };
}
