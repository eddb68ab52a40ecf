import type { Resource } from '@isomer/api';
import { PlatformError } from '@isomer/service/errors';

export type Kind = Pick<Resource<unknown>, 'kind' | 'apiVersion' | 'group' | 'plural' | 'namespaced'>;

export interface ObjectRef {
  /** The client's default namespace if absent. Ignored for kinds that have none. */
  namespace?: string | undefined;
  name: string;
}

/** An empty name or a dot would address the whole collection, or its parent. */
function segment(name: string): string {
  if (/^\.{0,2}$/.test(name) || /[/%]/.test(name)) {
    throw new PlatformError('INVALID', `${JSON.stringify(name)} is not a valid name.`, {
      hint: 'Use lower-case letters, digits and hyphens.',
    });
  }
  return encodeURIComponent(name.toWellFormed());
}

/** Without a namespace, the collection spans all of them. */
export function collectionPath(kind: Kind, namespace: string | undefined): string {
  const scope = kind.namespaced && namespace !== undefined ? `/namespaces/${segment(namespace)}` : '';
  return `${kind.group ? '/apis' : '/api'}/${kind.apiVersion}${scope}/${kind.plural}`;
}

export function objectPath(kind: Kind, namespace: string, name: string): string {
  return `${collectionPath(kind, namespace)}/${segment(name)}`;
}

export function withQuery(path: string, query: Record<string, string | number | boolean | undefined>): string {
  const given = Object.entries(query).filter(([, value]) => value !== undefined && value !== '');
  return `${path}?${new URLSearchParams(given.map(([name, value]): [string, string] => [name, String(value)]))}`;
}
