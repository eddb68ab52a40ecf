import { coreResources, fissionResources, type OwnerReference, type Resource } from '@isomer/api';

export type Kind = Resource;

export const KINDS: readonly Kind[] = [...coreResources, ...fissionResources];

export interface Metadata {
  name: string;
  namespace?: string;
  uid: string;
  resourceVersion?: string;
  generation?: number;
  creationTimestamp: string;
  deletionTimestamp?: string;
  deletionGracePeriodSeconds?: number;
  labels?: Record<string, string>;
  finalizers?: string[];
  ownerReferences?: OwnerReference[];
}

/** An admitted object of any kind. */
export interface ApiObject {
  metadata: Metadata;
  [field: string]: unknown;
}

export interface Ref {
  name: string;
  namespace?: string | undefined;
}

export function keyOf({ namespace = '', name }: Ref): string {
  return `${namespace}/${name}`;
}

/** On a cluster the Fission kinds are custom resources, whose rules differ a little from those of built-in kinds. */
export function isCustom(kind: Kind): boolean {
  return kind.group === 'fission.io';
}

export function withMetadata(object: ApiObject, changes: Partial<Metadata>): ApiObject {
  return { ...object, metadata: { ...object.metadata, ...changes } };
}
