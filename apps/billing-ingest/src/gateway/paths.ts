/** The part of a path that may name a function. A segment that can be no name is empty. */
export interface Place {
  prefix: string;
  first: string;
  second: string;
}

export interface LoggedPath {
  /** Absent outside the prefixes. */
  place: Place | undefined;
  /**
   * The place as it reads if a name ends at a `:`, which begins an alias for Fission, or at a `?` that may have been a
   * `%3F`. Only the router knew which is right.
   */
  shortened: Place | undefined;
  /** It is a `:`, and not a `?`. */
  isAliased: boolean;
  /** Other places that the router may have been sent, since it resolves no `..` or `//`. */
  rivals: (Place | undefined)[];
}

const NAME = /^[a-z0-9][a-z0-9.-]{0,252}$/;
const UNCLEAN = /\/(\.\.?)?\/|\/\.\.?$/;
const KEPT_FOR_OPENWHISK = /^\/v1\/(namespaces|web)(\/|$)/;
const NO_RIVALS: LoggedPath['rivals'] = [];

const asName = (segment = '') => (NAME.test(segment) ? segment : '');

function beforeMark(text: string): string {
  const mark = text.indexOf('?');
  return mark < 0 ? text : text.slice(0, mark);
}

/** Once, as nginx and the router do. Names are ASCII, so the other bytes need not make sense. */
const decode = (path: string) =>
  path.replace(/%([0-9a-f]{2})/gi, (_, hex: string) => String.fromCharCode(Number.parseInt(hex, 16)));

function clean(path: string): string {
  const kept: string[] = [];
  for (const segment of path.split('/')) {
    if (segment === '..') kept.pop();
    else if (segment && segment !== '.') kept.push(segment);
  }
  return `/${kept.join('/')}`;
}

function placeOf(path: string, prefixes: readonly string[]): Place | undefined {
  const prefix = prefixes.find((candidate) => path.startsWith(candidate));
  if (!prefix || KEPT_FOR_OPENWHISK.test(path)) return undefined;
  const slash = path.indexOf('/', prefix.length);
  if (slash < 0) return { prefix, first: asName(path.slice(prefix.length)), second: '' };
  const next = path.indexOf('/', slash + 1);
  const second = path.slice(slash + 1, next < 0 ? undefined : next);
  return { prefix, first: asName(path.slice(prefix.length, slash)), second: asName(second) };
}

function withoutAlias(path: string, { prefix }: Place): Place | undefined {
  const [, namespace, name] = /^(?:([^/:]+)\/)?([^/:]+):[^/]/.exec(path.slice(prefix.length)) ?? [];
  if (name === undefined) return undefined;
  if (namespace === undefined || namespace === 'default') return { prefix, first: asName(name), second: '' };
  return { prefix, first: asName(namespace), second: asName(name) };
}

export interface PathFields {
  /** Decoded by the gateway, so never again here. It may have the query. */
  normalised: string | undefined;
  /** As the caller sent it. */
  raw: string | undefined;
  /** The gateway saw a query. */
  hasQuery: boolean;
}

export function readPath({ normalised, raw, hasQuery }: PathFields, prefixes: readonly string[]): LoggedPath {
  const sent = raw === undefined ? undefined : decode(beforeMark(raw));
  const whole = normalised ?? sent ?? '';
  const short = beforeMark(whole);
  const isUnclean = UNCLEAN.test(short);
  const path = isUnclean ? clean(short) : short;
  const rivals =
    isUnclean || sent !== undefined ? [short, sent ?? short].map((one) => placeOf(one, prefixes)) : NO_RIVALS;
  const place = placeOf(path, prefixes);
  if (!place) return { place, shortened: undefined, isAliased: false, rivals };
  const unaliased = path.includes(':') ? withoutAlias(path, place) : undefined;
  const isMarkInDoubt =
    short !== whole && (sent === undefined ? !hasQuery || whole.includes('?', short.length + 1) : sent.includes('?'));
  if (!isMarkInDoubt) return { place, shortened: unaliased, isAliased: unaliased !== undefined, rivals };
  return { place: placeOf(`${path}?`, prefixes), shortened: unaliased ?? place, isAliased: false, rivals };
}
