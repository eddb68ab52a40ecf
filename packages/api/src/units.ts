export const QUANTITY_PATTERN = /^([+-]?(?:\d+(?:\.\d*)?|\.\d+))([KMGTPE]i|[numkMGTPE]|[eE][+-]?\d+)?$/;

const DECIMAL_EXPONENTS: Record<string, number> = { n: -9, u: -6, m: -3, k: 3, M: 6, G: 9, T: 12, P: 15, E: 18 };

/** A Kubernetes quantity in its base unit: bytes for `128Mi`, cores for `250m`. */
export function parseQuantity(quantity: string | number): number | undefined {
  const value = typeof quantity === 'number' ? quantity : parseQuantityText(quantity);
  return Number.isFinite(value) ? value : undefined;
}

/** A byte or more, with a unit: people mean many things by a bare `512`, and `512m` is half a byte. */
export const isSize = (text: string): boolean =>
  /^[\d.]+([KMGTP]i|[kMGTP])$/.test(text) && Number(parseQuantity(text)) >= 1;

function parseQuantityText(text: string): number {
  const [, digits, suffix = ''] = QUANTITY_PATTERN.exec(text) ?? [];
  if (digits === undefined) return Number.NaN;
  if (suffix.endsWith('i')) return Number(digits) * 1024 ** ('KMGTPE'.indexOf(suffix.charAt(0)) + 1);
  const exponent = DECIMAL_EXPONENTS[suffix];
  // Parsed as one literal, because multiplying by 0.001 would round twice.
  return Number(exponent === undefined ? digits + suffix : `${digits}e${exponent}`);
}

const NANOSECONDS: Record<string, number> = { ns: 1, us: 1e3, µs: 1e3, μs: 1e3, ms: 1e6, s: 1e9, m: 60e9, h: 3600e9 };
const MAX_NANOSECONDS = 2 ** 63;

/** A Go duration such as `1h30m`, in milliseconds. */
export function parseDuration(duration: string): number | undefined {
  const terms = duration.replace(/^[+-]/, '');
  if (terms === '0') return 0;
  let total = 0;
  let read = 0;
  for (const [term, digits, unit = ''] of terms.matchAll(/(\d+(?:\.\d*)?|\.\d+)([^\d.]+)/gy)) {
    total += Number(digits) * Number(NANOSECONDS[unit]);
    read += term.length;
  }
  if (read === 0 || read < terms.length || !(total <= MAX_NANOSECONDS)) return undefined;
  return (duration.startsWith('-') && total > 0 ? -total : total) / 1e6;
}
