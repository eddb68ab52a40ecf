// Entities as ordinary resources, and back. Each entity has one head, a Function or a ConfigMap, which names its parts.
// A revision has parts of its own, so one write of the head moves the whole entity from old to new.
import type { Archive, ConfigMap, FissionFunction, KubeObject, Package, Secret } from '@isomer/api';
import { ACTION_VARIABLES } from '@isomer/protocol/openwhisk';
import { z } from 'zod';
import { parseJson } from '../json.ts';
import {
  adaptedFunction,
  adapterDescription,
  codePackage,
  fromSecret,
  WEB_AUTH,
  wantsApiKey,
  webSecretOf,
} from './action-function.ts';
import { annotationOf, type CodeAction, type Entity, entity as entitySchema, parameter } from './entity.ts';
import { resolveKind, unsupportedKind } from './kinds.ts';
import { resourceName, shortHash, splitName } from './names.ts';
import { decodeData, encodeData } from './secret-data.ts';

export const ENTITY_LABELS = {
  /** On a head: the entity's type. */
  type: 'isomer.dev/openwhisk-entity',
  /** On the head of an action in a package, and of a rule: the name of the package's or the trigger's head. */
  parent: 'isomer.dev/openwhisk-parent',
  /** On a Package or Secret: the name of its head. */
  partOf: 'isomer.dev/openwhisk-part-of',
} as const;

export const ENTITY_ANNOTATIONS = {
  name: 'isomer.dev/openwhisk-name',
  /** On a head: the entity as JSON, without its name and its secrets. */
  record: 'isomer.dev/openwhisk-record',
  /** On a head that has a Secret: its name. */
  secret: 'isomer.dev/openwhisk-secret',
  /** On a part: the `updated` of the revision that it was made for. */
  updated: 'isomer.dev/openwhisk-updated',
} as const;

export interface Placement {
  /** The Kubernetes namespace. */
  namespace: string;
  /** The OpenWhisk namespace. */
  name: string;
  /** An action's code. */
  archive?: Archive | undefined;
  /** The archive names dependencies that it lacks, so it is a source for the Environment's builder. */
  needsBuild?: boolean | undefined;
  /** In place of `archive`: the Package that the action already has. */
  packageName?: string | undefined;
  /** `uuid:key`. It is stored only for an action that is to have it. */
  apiKey?: string | undefined;
}

export interface Resources {
  head: FissionFunction | ConfigMap;
  parts: (Package | Secret)[];
}

/** A copy of a package's parameters under a lasting name, for calls that reach its actions without this service. */
export const sharedSecretName = (pkg: string) => `${resourceName(pkg)}-shared`;

const revisionName = ({ name, version, updated }: Entity) =>
  `${resourceName(name)}-${shortHash(`${version} ${updated}`, 10)}`;

function partMetadata(entity: Entity, namespace: string, name = revisionName(entity)) {
  const labels = { [ENTITY_LABELS.partOf]: resourceName(entity.name) };
  return { name, namespace, labels, annotations: { [ENTITY_ANNOTATIONS.updated]: String(entity.updated) } };
}

function secretOf(entity: Entity, { namespace, apiKey }: Placement, name?: string): Secret | undefined {
  const webSecret = webSecretOf(entity);
  const data = encodeData({
    parameters: entity.parameters.length > 0 ? JSON.stringify(entity.parameters) : undefined,
    webSecret,
    webSecretJson: webSecret === undefined ? undefined : JSON.stringify(annotationOf(entity, WEB_AUTH)),
    apiKey: entity.type === 'action' && wantsApiKey(entity) ? apiKey : undefined,
  });
  if (Object.keys(data).length === 0) return undefined;
  return { apiVersion: 'v1', kind: 'Secret', metadata: partMetadata(entity, namespace, name), data };
}

export function sharedSecretOf(pkg: Entity, namespace: string): Secret | undefined {
  return secretOf({ ...pkg, annotations: [] }, { namespace, name: '' }, sharedSecretName(pkg.name));
}

function headMetadata(entity: Entity, namespace: string, secret: Secret | undefined) {
  const { name, parameters: _, ...record } = entity;
  // Without its Secret the annotation still asks for a credential.
  const hides = webSecretOf(entity) !== undefined;
  const annotations = record.annotations.map((pair) =>
    hides && pair.key === WEB_AUTH ? { ...pair, value: true } : pair,
  );
  const parent = entity.type === 'rule' ? entity.trigger : splitName(name).pkg;
  return {
    name: resourceName(name),
    namespace,
    labels: { [ENTITY_LABELS.type]: entity.type, ...(parent && { [ENTITY_LABELS.parent]: resourceName(parent) }) },
    annotations: {
      [ENTITY_ANNOTATIONS.name]: name,
      [ENTITY_ANNOTATIONS.record]: JSON.stringify({ ...record, annotations }),
      ...(secret && { [ENTITY_ANNOTATIONS.secret]: secret.metadata.name }),
    },
  };
}

function actionResources(action: CodeAction, placement: Placement, secret: Secret | undefined): Resources {
  const { namespace, archive, needsBuild, packageName = revisionName(action) } = placement;
  const language = resolveKind(action.exec.kind)?.language;
  if (!language) throw new Error(unsupportedKind(action.exec.kind));
  const { pkg } = splitName(action.name);
  const variables = (['parameters', 'webSecret', 'apiKey'] as const).flatMap((key) =>
    secret?.data?.[key] === undefined ? [] : fromSecret(ACTION_VARIABLES[key], secret.metadata.name, key),
  );
  if (pkg) variables.push(fromSecret(ACTION_VARIABLES.packageParameters, sharedSecretName(pkg), 'parameters', true));
  const run = {
    packageName,
    description: adapterDescription(action, placement.name),
    limits: action.limits,
    variables,
  };
  const placed = { metadata: partMetadata(action, namespace, packageName), language };
  const code = archive && codePackage(placed, archive, { binary: action.exec.binary, needsBuild });
  return {
    head: adaptedFunction({ metadata: headMetadata(action, namespace, secret), language }, run),
    parts: [code, secret].filter((part) => part !== undefined),
  };
}

export function toResources(entity: Entity, placement: Placement): Resources {
  const secret = secretOf(entity, placement);
  if (entity.type === 'action') return actionResources(entity, placement, secret);
  const shared = entity.type === 'package' ? sharedSecretOf(entity, placement.namespace) : undefined;
  return {
    head: { apiVersion: 'v1', kind: 'ConfigMap', metadata: headMetadata(entity, placement.namespace, secret) },
    parts: [secret, shared].filter((part) => part !== undefined),
  };
}

export const secretNameOf = ({ metadata }: KubeObject) => metadata.annotations?.[ENTITY_ANNOTATIONS.secret];

export const isPartOf = (part: KubeObject, headName: string) =>
  part.metadata.labels?.[ENTITY_LABELS.partOf] === headName;

/** Undefined for a resource that is no entity. Without `secret` the entity has no parameters. */
export function fromResources(head: KubeObject, secret?: Secret): Entity | undefined {
  const { labels = {}, annotations = {} } = head.metadata;
  const record = Object(parseJson(annotations?.[ENTITY_ANNOTATIONS.record]));
  const found = entitySchema.safeParse({
    ...record,
    name: annotations?.[ENTITY_ANNOTATIONS.name],
    parameters: [],
  }).data;
  if (!found || labels?.[ENTITY_LABELS.type] !== found.type || head.metadata.name !== resourceName(found.name))
    return undefined;
  if ((found.type === 'action') !== (head.kind === 'Function') || head.metadata.deletionTimestamp) return undefined;
  if (!secret || !isPartOf(secret, head.metadata.name)) return found;
  const { parameters, webSecretJson } = decodeData(secret.data);
  const value = parseJson(webSecretJson) ?? true;
  return {
    ...found,
    parameters: z.array(parameter).safeParse(parseJson(parameters)).data ?? [],
    annotations: found.annotations.map((pair) => (webSecretJson && pair.key === WEB_AUTH ? { ...pair, value } : pair)),
  };
}
