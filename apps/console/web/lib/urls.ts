export type Query = Record<string, string | number | boolean | undefined>;

function urlOf(segments: readonly string[], query: Query): string {
  const search = new URLSearchParams();
  for (const [name, value] of Object.entries(query)) {
    if (value !== undefined && value !== '') search.set(name, String(value));
  }
  return `/${segments.map(encodeURIComponent).join('/')}${search.size > 0 ? `?${search}` : ''}`;
}

export const apiUrl = (segments: readonly string[], query: Query = {}): string => urlOf(['api', ...segments], query);

export const pageUrl = (namespace: string, segments: readonly string[], query: Query = {}): string =>
  urlOf(['ns', namespace, ...segments], query);

/** The values of a pattern's `:names`, if the path is one of its own. A last `:name?` may be absent. */
export function matchPath(pattern: string, path: string): Record<string, string> | undefined {
  const wanted = pattern.split('/').filter(Boolean);
  const given = path.split('/').filter(Boolean);
  if (given.length > wanted.length) return undefined;
  const params: Record<string, string> = {};
  for (const [index, part] of wanted.entries()) {
    const segment = given[index];
    if (segment === undefined) return part.endsWith('?') ? params : undefined;
    if (part.startsWith(':')) {
      try {
        params[part.slice(1).replace('?', '')] = decodeURIComponent(segment);
      } catch {
        return undefined;
      }
    } else if (part !== segment) return undefined;
  }
  return params;
}
