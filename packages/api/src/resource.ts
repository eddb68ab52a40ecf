import { type ZodType, z } from 'zod';
import type { Problems } from './problem.ts';
import type { ObjectMeta, OwnerReference } from './shapes/metadata.ts';

export interface KubeObject {
  apiVersion?: string | undefined;
  kind?: string | undefined;
  metadata: ObjectMeta;
}

type ClusterKind = { kind?: 'Namespace' | 'FissionTenant' | undefined };

/** An object as a server returns it. */
export type Stored<T> = T & {
  metadata: { uid: string; resourceVersion: string; creationTimestamp: string } & ([T] extends [ClusterKind]
    ? unknown
    : { namespace: string });
};

/** A column of `kubectl get`, after the name. */
export interface Column {
  name: string;
  type: 'string' | 'integer' | 'date';
  jsonPath: string;
}

/** One kind: where the API serves it, and what it accepts. */
export interface Resource<T = KubeObject> {
  readonly kind: string;
  readonly apiVersion: string;
  /** Empty for the core group. */
  readonly group: string;
  readonly version: string;
  readonly plural: string;
  readonly singular: string;
  readonly shortNames: readonly string[];
  readonly namespaced: boolean;
  readonly hasStatus: boolean;
  /** The shape alone. `admit` applies it together with everything below. */
  readonly schema: ZodType<T>;
  readonly columns?: readonly Column[];
  /** Rewrites a well-shaped object into the form that is stored. */
  normalize?(object: T): T;
  /** What a shape cannot say. `previous` is the stored object, on an update. */
  rules?(object: T, previous: T | undefined): Problems;
}

/** A namespaced kind that another project defines and validates. */
export function externalKind<T extends KubeObject>(apiVersion: string, kind: string, plural: string): Resource<T> {
  const [version = '', group = ''] = apiVersion.split('/').reverse();
  const names = { kind, plural, singular: kind.toLowerCase(), shortNames: [] };
  return { ...names, apiVersion, group, version, namespaced: true, hasStatus: true, schema: z.custom<T>() };
}

interface Named {
  name: string;
  namespace?: string | undefined;
}

/** `namespace/name`, or the name alone for a cluster-scoped object. */
export function objectKey(object: Named | { metadata: Named }): string {
  const { namespace, name } = 'metadata' in object ? object.metadata : object;
  return namespace ? `${namespace}/${name}` : name;
}

/** Of the `objectKey` of a namespaced object. */
export const namespaceOf = (key: string) => key.slice(0, key.indexOf('/'));

/** The `ownerReferences` of an object that is to be deleted with `owner`. */
export function ownedBy<T>({ apiVersion, kind }: Resource<T>, owner: { name: string; uid: string }): OwnerReference[] {
  return [{ apiVersion, kind, name: owner.name, uid: owner.uid }];
}
