import { backoffDelay, parseRetryAfter, sleep } from './delay.ts';
import { allowsRetry, isIdempotent, judgeError, judgeStatus, type NonIdempotentPolicy } from './policy.ts';
import { prepareBody } from './replay.ts';

export interface Retry {
  /** The attempt that failed, counted from 1. */
  attempt: number;
  delayMs: number;
  /** Set if the server answered. */
  status?: number;
  /** Set if it did not. */
  error?: unknown;
}

export interface RetryOptions {
  /** Makes each attempt. Default: the global `fetch`. */
  fetch?: typeof fetch | undefined;
  /** The first attempt included. Default: 4. */
  attempts?: number | undefined;
  /** The ceiling of the first pause. Default: 100. */
  baseMs?: number | undefined;
  /** The ceiling of any backoff. Default: 5,000. */
  capMs?: number | undefined;
  /** A longer `Retry-After` is cut to this. Default: 30,000. */
  maxRetryAfterMs?: number | undefined;
  /** A longer stream is sent once. Default: 8 MiB. */
  maxReplayBytes?: number | undefined;
  /** Default: `when-refused`. */
  nonIdempotent?: NonIdempotentPolicy | undefined;
  /** Called before each pause. */
  onRetry?: ((retry: Retry) => void) | undefined;
  sleep?: ((ms: number, signal?: AbortSignal) => Promise<void>) | undefined;
  random?: (() => number) | undefined;
  /** Milliseconds since the Unix epoch. */
  now?: (() => number) | undefined;
}

type Outcome = { response: Response } | { error: unknown };

/** Node runs a longer timer after 1 ms instead. */
const MAX_TIMER_MS = 2 ** 31 - 1;

/** A `fetch` that repeats failed requests. The last attempt's response or error reaches the caller as it is. */
export function createRetryingFetch(options: RetryOptions = {}): typeof fetch {
  const { attempts, maxReplayBytes, nonIdempotent, ...timing } = withDefaults(options);
  const pause = options.sleep ?? sleep;

  return async (input, init = {}) => {
    const request = typeof input === 'object' && 'method' in input ? input : undefined;
    const signal = (init.signal === undefined ? request?.signal : init.signal) ?? undefined;
    const headers = new Headers(init.headers ?? request?.headers);
    const policy = isIdempotent(init.method ?? request?.method ?? 'GET', headers) ? 'always' : nonIdempotent;
    const send = options.fetch ?? fetch;
    if (attempts === 1 || policy === 'never') return send(input, init);
    const body = await prepareBody(init.body ?? request?.body ?? null, maxReplayBytes, signal);

    for (let attempt = 1; ; attempt++) {
      signal?.throwIfAborted();
      const outcome = await settle(() => send(input, { ...init, ...body.init }));
      const verdict = 'response' in outcome ? judgeStatus(outcome.response.status) : judgeError(outcome.error);
      if (attempt === attempts || !body.replayable || !allowsRetry(policy, verdict)) {
        if ('response' in outcome) return outcome.response;
        throw outcome.error;
      }
      // An unread body would hold its connection.
      if ('response' in outcome) outcome.response.body?.cancel().catch(() => {});
      const delayMs = delayAfter(attempt, outcome, timing);
      options.onRetry?.({
        attempt,
        delayMs,
        ...('response' in outcome ? { status: outcome.response.status } : outcome),
      });
      await pause(delayMs, signal);
    }
  };
}

async function settle(send: () => Promise<Response>): Promise<Outcome> {
  try {
    return { response: await send() };
  } catch (error) {
    return { error };
  }
}

type Timing = Pick<ReturnType<typeof withDefaults>, 'baseMs' | 'capMs' | 'maxRetryAfterMs' | 'random' | 'now'>;

function delayAfter(attempt: number, outcome: Outcome, timing: Timing): number {
  const header = 'response' in outcome ? outcome.response.headers.get('retry-after') : undefined;
  const asked = parseRetryAfter(header, timing.now()) ?? 0;
  return Math.max(backoffDelay(attempt, timing), Math.min(asked, timing.maxRetryAfterMs));
}

function withDefaults(options: RetryOptions) {
  const { attempts = 4, nonIdempotent = 'when-refused', random = Math.random, now = Date.now } = options;
  if (!Number.isInteger(attempts) || attempts < 1) {
    throw new RangeError(`attempts must be a whole number of at least 1, not ${attempts}.`);
  }
  if (!['never', 'when-refused', 'always'].includes(nonIdempotent)) {
    throw new RangeError(`nonIdempotent must be "never", "when-refused" or "always", not "${nonIdempotent}".`);
  }
  const { baseMs = 100, capMs = 5000, maxRetryAfterMs = 30_000, maxReplayBytes = 8 * 1024 * 1024 } = options;
  const amounts = { baseMs, capMs, maxRetryAfterMs, maxReplayBytes };
  for (const [name, value] of Object.entries(amounts)) {
    if (!(value >= 0 && value <= MAX_TIMER_MS)) {
      throw new RangeError(`${name} must be from 0 to ${MAX_TIMER_MS}, not ${value}.`);
    }
  }
  return { attempts, nonIdempotent, random, now, ...amounts };
}
