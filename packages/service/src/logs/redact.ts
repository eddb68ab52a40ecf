/** Takes secrets out of text and out of JSON. The fetcher loads this file, so it must import nothing. */

export const REDACTED = '[redacted]';

/** Masking a shorter value would shred the text around it, and so give it away. */
const SHORTEST_KNOWN = 6;

type Span = readonly [start: number, end: number];

const SECRET_WORDS =
  'passw(?:or)?d|passphrase|secret|token|credentials?|signature|connection[-_]?string|(?:api|access|account|encryption|master|private|secret|signing)[-_]?key';
const SECRET_HEADERS = 'authorization|cookie|x-api-key|x-[a-z-]{1,24}-(?:token|signature)';
/** What follows an `=`. */
const ASSIGNED = `("[^"]*"?|'[^']*'?|[^\\s&"']+)`;
/** From an opening quote to its unescaped partner, or to the end of the line. */
const QUOTED = `["'](${['"', "'"].map((quote) => `(?<=${quote})[^\\n]*?(?=(?<!\\\\)${quote}|\\n|$)`).join('|')})`;

/**
 * Each pattern's last group is the secret. They run in linear time, because whatever can fail after it has read on is
 * bounded, and whatever is unbounded cannot fail.
 */
const SHAPES = [
  /-----BEGIN [A-Z ]{0,32}PRIVATE KEY[A-Z ]{0,8}-----([\s\S]*?)(?=-----END |$)/g,
  // JSON in base64: a JWT, or a proof of a client certificate.
  /(eyJ[\w-]{8}[\w.-]*)/g,
  // The eight digits say which key it is, and are no secret.
  /isomer_key_(?:[0-9a-f]{8}_)?(\w+)/g,
  /isomer-callback(?:\/|%2F)([\w.~%-]+)/gi,
  // A plain word after these is prose.
  /\b(?:[Bb]earer|BEARER|Basic) (?![a-z]{1,20}(?:[\s.,;:]|$))([\w.~+/=:-]{6,})/g,
  // A UUID as a user's name, and its key.
  /-[0-9a-f]{12}:([A-Za-z0-9]{32}\w*)/g,
  // A broker's address with a login and no scheme. An image's tag and digest look the same.
  /(?<![^\s"'=(,])[\w.-]{1,64}:([^\s"@/]{1,256})@(?!sha\d)/g,
  new RegExp(`(?:${SECRET_WORDS}|;pwd|[?&#](?:sig|key|code|auth))(?:_old)?=${ASSIGNED}`, 'gi'),
  new RegExp(`_(?:KEY|AUTH|PASS)(?:_OLD)?=${ASSIGNED}`, 'g'),
  // JSON, a printed object, or a line of source. A parser's "token" is no secret.
  new RegExp(`(?<!unexpected )(?:${SECRET_WORDS}|${SECRET_HEADERS})(?:\\\\?["'])?(?:: ?| = )\\\\?${QUOTED}`, 'gi'),
  new RegExp(`(?<![\\w-])(?:password|set-cookie|${SECRET_HEADERS}): ([^\\r\\n]+)`, 'gi'),
];

/** What follows a scheme, up to a space or to the next URL of a list. */
const URL_REST = /:\/\/((?:(?!:\/\/)[^\s"]){1,8192})/g;
const HOST_AND_PORT = /^(?:\[[^\]]*\]|[^:@]*)(?::\d+(?:[^\w@][^@]*)?|:)?$/;
/** A signature may go by any name. An archive's id opens nothing, and says which archive was meant. */
const PARAMETER = /[?&#](?:id=[^&#]*|(?:[\w.[\]-]{1,64}=)?([^&#]*))/g;

/** Every shape has one of these. Most texts of a line have none, and so cost one test. */
const MAY_HAVE_SHAPE = /[:=]|eyJ|isomer[-_]|bearer |basic |-----BEGIN/i;

function spansOf(pattern: RegExp, text: string, offset = 0): Span[] {
  const spans: Span[] = [];
  // `matchAll` would copy the pattern each time.
  for (let match = pattern.exec(text); match; match = pattern.exec(text)) {
    const { 0: whole, 1: secret, index } = match;
    if (!secret) continue;
    const start = offset + index + whole.lastIndexOf(secret);
    spans.push([start, start + secret.length]);
  }
  return spans;
}

function spansInUrl(rest: string, offset: number): Span[] {
  // People leave a password's `/`, `#` and `@` unescaped, so a login runs to the last `@`.
  const loginEnd = HOST_AND_PORT.test(rest.split('/', 1)[0] ?? '') ? -1 : rest.lastIndexOf('@');
  const query = rest.search(/[?#]/);
  const values = query < 0 ? [] : spansOf(PARAMETER, rest.slice(query).replace(/[.,:;)']{1,4}$/, ''), offset + query);
  return loginEnd > 0 ? [[offset, offset + loginEnd], ...values] : values;
}

function secretSpans(text: string, known: Iterable<string>): Span[] {
  const spans: Span[] = [];
  for (const value of known) {
    for (let at = text.indexOf(value); at >= 0; at = text.indexOf(value, at + value.length)) {
      spans.push([at, at + value.length]);
    }
  }
  if (!MAY_HAVE_SHAPE.test(text)) return spans;
  return spans.concat(
    SHAPES.flatMap((shape) => spansOf(shape, text)),
    spansOf(URL_REST, text).flatMap(([start, end]) => spansInUrl(text.slice(start, end), start)),
  );
}

/** Masks whatever has a secret's shape, and the `known` texts. All are found first, so that none can hide another. */
export function redactText(text: string, known: Iterable<string> = []): string {
  const spans = secretSpans(text, known);
  if (spans.length === 0) return text;
  let result = '';
  let copied = -1;
  for (const [start, end] of spans.sort(([a], [b]) => a - b)) {
    if (start > copied) result += text.slice(Math.max(0, copied), start) + REDACTED;
    copied = Math.max(copied, end);
  }
  return result + text.slice(copied);
}

/** The ways in which these values may be written in a message: the `known` of `redactText`. */
export function spellingsOf(values: Iterable<string>): string[] {
  const spellings = [...values].flatMap((given) => {
    const value = given.trim().toWellFormed();
    if (value.length < SHORTEST_KNOWN) return [];
    const base64 = Buffer.from(value)
      .toString('base64')
      .replace(/={1,2}$/, '');
    return [value, JSON.stringify(value).slice(1, -1), encodeURIComponent(value), base64];
  });
  return [...new Set(spellings)];
}

const SECRET_FIELD = new RegExp(`(?:${SECRET_WORDS}|authorization|cookie|master)s?$`, 'i');
const SECRET_VARIABLE = /(?:^|_)(?:SECRET|TOKEN|KEY|AUTH|HEADERS|PASS|CREDENTIALS?)(?:_OLD)?$|PASSWORD(?:_OLD)?$/;

/** Of a field, a header or an environment variable. */
export const isSecretName = (name: string): boolean => SECRET_FIELD.test(name) || SECRET_VARIABLE.test(name);

function decoded(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}

/** These say whose the data is, in a word such as `production` that is all over a log. */
const NAMING_HEADER = /^[^=]*(?:org-?id|tenant|dataset)=/i;

/** A server that refuses a credential quotes it without its scheme. */
function secretsInHeaders(list: string): string[] {
  const pairs = list.split(',').filter((pair) => !NAMING_HEADER.test(pair));
  return pairs.map((pair) => decoded(pair.slice(pair.indexOf('=') + 1)).replace(/^\s*(?:Bearer|Basic) /i, ''));
}

/** The secrets among a process's environment variables. */
export function secretsIn(variables: Readonly<Record<string, string | undefined>>): string[] {
  return Object.entries(variables).flatMap(([name, value = '']) => {
    if (name.endsWith('_HEADERS')) return secretsInHeaders(value);
    if (isSecretName(name)) return [value];
    const url = URL.parse(value);
    if (!url) return [];
    // A chat service's webhook has its secret in its path.
    return [url.password, decoded(url.password), ...(/(ALERT|WEBHOOK)_URL$/.test(name) ? [url.pathname] : [])];
  });
}

/** A copy of parsed JSON without the values of secret fields, and with every text passed through `clean`. */
export function redactValue(value: unknown, clean: (text: string) => string = redactText): unknown {
  if (typeof value === 'string') return clean(value);
  if (typeof value !== 'object' || value === null) return value;
  if (Array.isArray(value)) return value.map((item) => redactValue(item, clean));
  return Object.fromEntries(
    Object.entries(value).map(([name, item]) => {
      const isSecret = item && item !== true && isSecretName(name);
      return [clean(name), isSecret ? REDACTED : redactValue(item, clean)];
    }),
  );
}
