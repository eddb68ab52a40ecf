import { type KubeObject, objectKey, type Package, packages, type Resource } from '@isomer/api';
import type { SpecDocument } from './documents.ts';
import type { SpecKind } from './kinds.ts';

export const ARCHIVE_SCHEME = 'archive://';
export const ARCHIVE_PARTS = ['source', 'deployment'] as const;

/** What marks objects as applied from these specs. */
export interface Deployment {
  name: string;
  uid: string;
}

/** An ArchiveUploadSpec. */
export interface ArchiveSpec {
  name: string;
  /** The folder that the patterns start from. */
  root: string;
  include: string[];
  exclude: string[];
  document: SpecDocument;
}

export interface Spec<T extends KubeObject = KubeObject> {
  kind: SpecKind;
  /** With its namespaces and the server's defaults. */
  object: T & { metadata: { namespace: string } };
  document: SpecDocument;
  /** Its namespace was chosen when the command ran, so that another run may have put it elsewhere. */
  isFloating: boolean;
}

export interface Specs {
  directory: string;
  deployment: Deployment | undefined;
  /** The valid ones, in the order of applying. */
  objects: Spec[];
  /** Also those that are not valid, so that one mistake is not reported again wherever its object is named. */
  declared: Map<string, Spec>;
  archives: Map<string, ArchiveSpec>;
  /** The identities of objects that were skipped because they are encrypted. */
  encrypted: Set<string>;
  emptyFiles: string[];
}

type Named = Parameters<typeof objectKey>[0];

/** `Function default/hello`: a key, and a name for messages. */
export const identify = ({ kind }: Pick<Resource, 'kind'>, object: Named) => `${kind} ${objectKey(object)}`;
export const identityOf = ({ kind, object }: { kind: SpecKind; object: KubeObject }) => identify(kind.resource, object);

export function isOfKind<T extends KubeObject>(spec: Spec, resource: Resource<T>): spec is Spec<T> {
  return spec.kind.resource.kind === resource.kind;
}

export function specsOf<T extends KubeObject>({ objects }: Specs, resource: Resource<T>): Spec<T>[] {
  return objects.filter((spec) => isOfKind(spec, resource));
}

export const isPackage = (object: KubeObject): object is Package => object.kind === packages.kind;

export function archiveNameIn(url: unknown): string | undefined {
  return typeof url === 'string' && url.startsWith(ARCHIVE_SCHEME) ? url.slice(ARCHIVE_SCHEME.length) : undefined;
}
