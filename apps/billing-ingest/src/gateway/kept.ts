/** What the quarantine keeps of an entry: numbers, ids of a known form and names, and never text as it came. */
import type { QuarantinedEntry } from '@isomer/protocol/gateway-logs';
import { normalHost } from '@isomer/protocol/host-rules';
import type { Catalog } from './catalog.ts';
import type { Entry } from './entry.ts';
import { digestOf } from './keys.ts';
import type { Place } from './paths.ts';

export type Kept = QuarantinedEntry['entry'];

const HOST_NAME = /^[a-z0-9.-]{1,253}$/;

/**
 * The second segment may be a function's name, or the start of a secret path below the default function `first`. Where
 * nothing says which, its digest is enough to know the function by once it appears.
 */
function keptPath({ prefix, first, second }: Place, catalog: Catalog): { namespace: string; fields: Kept } {
  const short = { path: prefix + first };
  if (!first || !second) return { namespace: first && 'default', fields: short };
  const isDefault = catalog.knows('default', first);
  if (first !== 'default' && (catalog.knows(first, second) || (catalog.knows(first) && !isDefault))) {
    return { namespace: first, fields: { path: `${prefix}${first}/${second}` } };
  }
  if (isDefault) return { namespace: 'default', fields: short };
  return { namespace: first, fields: { ...short, name_digest: digestOf(`${first}/${second}`) } };
}

/** `namespace` is the one whose purge removes it. */
export function keep(entry: Entry, catalog: Catalog): { namespace: string; kept: Kept } {
  const place = entry.path.shortened ?? entry.path.place;
  const { namespace = '', fields = {} } = place ? keptPath(place, catalog) : {};
  const host = normalHost(entry.host);
  const all = {
    id: entry.id,
    start: entry.startMs || undefined,
    end: entry.endMs || undefined,
    ...fields,
    host: HOST_NAME.test(host) && catalog.tenants.ownerOf(host) ? host : undefined,
    up_ms: entry.upMs,
    status: entry.status || undefined,
    bytes_in: entry.bytesIn || undefined,
    bytes_out: entry.bytesOut || undefined,
    call_id: entry.callId,
    component: entry.component,
  };
  return {
    namespace,
    kept: Object.fromEntries(Object.entries(all).filter(([, value]) => value !== undefined)) as Kept,
  };
}

/** Puts the function's name back, if one with that digest has appeared. */
export function withName(kept: Record<string, unknown>, catalog: Catalog): Record<string, unknown> {
  const { path, name_digest: digest } = kept;
  if (typeof path !== 'string' || digest === undefined) return kept;
  const namespace = path.slice(path.lastIndexOf('/') + 1);
  const name = catalog.namesIn(namespace).find((candidate) => digestOf(`${namespace}/${candidate}`) === digest);
  return name ? { ...kept, path: `${path}/${name}` } : kept;
}
