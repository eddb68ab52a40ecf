import type { Catalog, Span } from './catalog.ts';
import type { Entry } from './entry.ts';
import type { Place } from './paths.ts';

type Find = (namespace: string, name: string) => Span | undefined;

/** The router's rule where a confined tenant is involved: all of `first/…` has one meaning. */
function namespaceMeant(first: string, { tenants }: Catalog, find: Find): string | undefined {
  const tenant = tenants.tenantOf(first);
  if (!tenant || first === 'default') return undefined;
  if (tenants.isConfined('default')) return first;
  if (tenant.isTrusted) return undefined;
  const rival = find('default', first);
  return rival && !rival.isPrivate && rival.order < tenant.order ? 'default' : first;
}

/** `first/second` is a function of the namespace `first` or, failing that, a path of the default function `first`. */
function lookUp({ first, second }: Place, meant: string | undefined, find: Find): Span | undefined {
  const inNamespace = first !== 'default' && (meant ?? first) === first ? find(first, second) : undefined;
  return inNamespace ?? ((meant ?? 'default') === 'default' ? find('default', first) : undefined);
}

const isSame = (a: Span | undefined, b: Span | undefined) => a?.namespace === b?.namespace && a?.name === b?.name;

/** The function that the router gave this call to, as things stood then. */
export function functionOf(entry: Entry, catalog: Catalog, isIsomer: boolean): Span | 'ambiguous' | undefined {
  const { path, startMs, status, host } = entry;
  const then: Find = (namespace, name) => catalog.at(namespace, name, startMs);
  const near: Find = (namespace, name) => catalog.near(namespace, name, startMs);
  const resolve = (place: Place | undefined) => {
    if (!place) return undefined;
    const meant = isIsomer ? (catalog.tenants.ownerOf(host) ?? namespaceMeant(place.first, catalog, then)) : undefined;
    return lookUp(place, meant, then) ?? (status === 404 ? undefined : lookUp(place, meant, near));
  };
  const literal = resolve(path.place);
  const shortened = resolve(path.shortened);
  // Had the router read it literally, it would have found the other function, or answered 404.
  if (shortened && (literal ? !isSame(literal, shortened) : status === 404 && !path.isAliased)) return 'ambiguous';
  const found = literal ?? shortened;
  const isRivalled = path.rivals.some((rival) => {
    const other = resolve(rival);
    return !isSame(other, found) && !isSame(other, literal);
  });
  return isRivalled ? 'ambiguous' : found;
}
