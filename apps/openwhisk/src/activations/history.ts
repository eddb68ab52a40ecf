/** Reads the platform's invocation history and the executor's logs, with the service's own Kubernetes token. */
import {
  ACTIVATIONS_PATH,
  type Activation,
  type ActivationList,
  type ActivationLogs,
} from '@isomer/protocol/billing-api';
import { USER_TOKEN_HEADER } from '@isomer/protocol/discovery';
import { logsPath } from '@isomer/protocol/executor-api';
import { MAX_LOG_BYTES } from '@isomer/protocol/openwhisk';
import type { CallLogLine } from '@isomer/protocol/usage';
import { type Clock, describeError, type Logger } from '@isomer/service';
import { WhiskError } from '../http/errors.ts';
import { logLine } from './record.ts';

export interface HistoryOptions {
  /** Undefined where billing is off. */
  billingUrl: string | undefined;
  executorUrl: string;
  token(): Promise<string | undefined>;
  clock: Clock;
  log: Logger;
}

const TIMEOUT_MS = 10_000;
const PAGE_SIZE = 1000;
const MAX_PAGES = 10;
const MAX_LOG_LINES = 2000;
const WARN_EVERY_MS = 30_000;
/** The last instant that RFC 3339 can write. */
const LAST_INSTANT = Date.UTC(9999, 11, 31);

const instant = (at: number) => new Date(Math.min(at, LAST_INSTANT)).toISOString();

function lastLines(lines: readonly CallLogLine[]): string[] {
  let bytesLeft = MAX_LOG_BYTES;
  const texts = lines.map(logLine);
  const lastOmitted = texts.findLastIndex((text) => {
    bytesLeft -= Buffer.byteLength(text);
    return bytesLeft < 0;
  });
  return texts.slice(lastOmitted + 1);
}

export class History {
  readonly #options: HistoryOptions;
  #quietUntil = 0;

  constructor(options: HistoryOptions) {
    this.#options = options;
  }

  get isOn(): boolean {
    return this.#options.billingUrl !== undefined;
  }

  /** Newest first, and at most 10,000. */
  async *calls(
    namespace: string,
    { functionName, since, upto }: { functionName?: string | undefined; since: number; upto: number },
  ): AsyncGenerator<Activation> {
    const query = { namespace, function: functionName ?? '', since: instant(since), until: instant(upto + 1) };
    let cursor = '';
    for (let pages = 0; pages < MAX_PAGES; pages++) {
      const page = await this.#fromBilling<ActivationList>('', { ...query, limit: String(PAGE_SIZE), cursor });
      yield* page?.activations ?? [];
      if (!page?.next) return;
      cursor = page.next;
    }
  }

  call(namespace: string, callId: string): Promise<Activation | undefined> {
    return this.#fromBilling(`/${callId}`, { namespace });
  }

  /** History has the lines of failed calls, and the executor those of any recent one. */
  async logs(namespace: string, functionName: string, callId: string, hasFailed: boolean): Promise<string[]> {
    const kept = hasFailed
      ? await this.#fromBilling<ActivationLogs>(`/${callId}/logs`, { namespace }).catch(() => undefined)
      : undefined;
    if (kept) return lastLines(kept.lines);
    const path = logsPath(namespace, functionName, { callId, tail: MAX_LOG_LINES });
    const lines = (await this.#read('The executor', this.#options.executorUrl, path))?.split('\n') ?? [];
    return lastLines(lines.filter(Boolean).map((line) => JSON.parse(line)));
  }

  async #fromBilling<T>(path: string, query: Record<string, string>): Promise<T | undefined> {
    const { billingUrl } = this.#options;
    if (!billingUrl) return undefined;
    const target = `${ACTIVATIONS_PATH}${path}?${new URLSearchParams(query)}`;
    const text = await this.#read('The invocation history', billingUrl, target);
    return text === undefined ? undefined : JSON.parse(text);
  }

  /** Undefined for 404. */
  async #read(service: string, origin: string, path: string): Promise<string | undefined> {
    const { token, clock, log } = this.#options;
    try {
      const response = await fetch(new URL(path, origin), {
        headers: { [USER_TOKEN_HEADER]: (await token()) ?? '' },
        redirect: 'error',
        signal: AbortSignal.timeout(TIMEOUT_MS),
      });
      const text = await response.text();
      if (response.ok) return text;
      if (response.status === 404) return undefined;
      throw new Error(`It answers ${response.status}: ${text.slice(0, 300)}`);
    } catch (error) {
      if (clock.now() >= this.#quietUntil) {
        this.#quietUntil = clock.now() + WARN_EVERY_MS;
        log.warn({ origin, cause: describeError(error) }, 'cannot read the calls or logs of actions');
      }
      throw new WhiskError(503, `${service} does not answer. Try again; the OpenWhisk service's log says why.`);
    }
  }
}
