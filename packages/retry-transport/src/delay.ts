export interface BackoffOptions {
  baseMs: number;
  capMs: number;
  /** Returns a number from 0 up to 1. Default: `Math.random`. */
  random?: (() => number) | undefined;
}

/**
 * The pause after failed attempt number `attempt`, counted from 1. Its ceiling starts at `baseMs` and doubles up to
 * `capMs`. The pause falls in the upper half of that, so clients spread out yet none comes straight back.
 */
export function backoffDelay(attempt: number, { baseMs, capMs, random = Math.random }: BackoffOptions): number {
  // Past 2 ** 1023 lies Infinity, and 0 times that is NaN.
  const doublings = Math.min(Math.max(attempt - 1, 0), 1023);
  const ceiling = Math.min(capMs, baseMs * 2 ** doublings);
  return (ceiling * (1 + random())) / 2;
}

const MONTHS = ['Jan', 'Feb', 'Mar', 'Apr', 'May', 'Jun', 'Jul', 'Aug', 'Sep', 'Oct', 'Nov', 'Dec'];

// The three forms of RFC 9110, section 5.6.7. `Date.parse` would take "1.5" for a date, and the third for local time.
const HTTP_DATES = [
  /^[A-Z][a-z]{2}, (?<day>\d\d) (?<month>\w{3}) (?<year>\d{4}) (?<time>\d\d:\d\d:\d\d) GMT$/,
  /^[A-Z][a-z]{5,8}, (?<day>\d\d)-(?<month>\w{3})-(?<year>\d\d) (?<time>\d\d:\d\d:\d\d) GMT$/,
  /^[A-Z][a-z]{2} (?<month>\w{3}) (?<day>[ \d]\d) (?<time>\d\d:\d\d:\d\d) (?<year>\d{4})$/,
];

/** The wait in milliseconds that a `Retry-After` value asks for, or undefined if it is neither seconds nor a date. */
export function parseRetryAfter(value: string | null | undefined, nowMs = Date.now()): number | undefined {
  const text = value?.trim() ?? '';
  if (/^\d+$/.test(text)) return Math.min(Number(text) * 1000, Number.MAX_SAFE_INTEGER);
  const date = parseHttpDate(text, nowMs);
  return Number.isNaN(date) ? undefined : Math.max(0, date - nowMs);
}

function parseHttpDate(text: string, nowMs: number): number {
  const fields = HTTP_DATES.map((form) => form.exec(text)?.groups).find(Boolean);
  if (!fields) return Number.NaN;
  const { day = '', month = '', year = '', time } = fields;
  const monthNumber = String(MONTHS.indexOf(month) + 1).padStart(2, '0');
  return Date.parse(`${fullYear(year, nowMs)}-${monthNumber}-${day.replace(' ', '0')}T${time}Z`);
}

/** Two digits mean the latest such year that is at most 50 years ahead. */
function fullYear(year: string, nowMs: number): string {
  if (year.length === 4) return year;
  const latest = new Date(nowMs).getUTCFullYear() + 50;
  return String(latest - ((latest - Number(year)) % 100));
}

/** Rejects with the signal's reason, as `fetch` does. */
export function sleep(ms: number, signal?: AbortSignal): Promise<void> {
  return new Promise((resolve, reject) => {
    signal?.throwIfAborted();
    const abort = () => {
      clearTimeout(timer);
      reject(signal?.reason);
    };
    const timer = setTimeout(() => {
      signal?.removeEventListener('abort', abort);
      resolve();
    }, ms);
    signal?.addEventListener('abort', abort, { once: true });
  });
}
