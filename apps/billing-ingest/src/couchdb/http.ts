import { type Clock, describeError, PlatformError } from '@isomer/service';
import type { Destination } from './settings.ts';

export const TIMEOUT_MS = 30_000;
/** A page of our documents has about 200 KB. The rest is room for what a provider adds. */
const MAX_ANSWER_MIB = 128;
const MAX_REASON_LENGTH = 200;

export interface Answer {
  status: number;
  /** Undefined unless it is JSON. */
  body: unknown;
}

/** Node has it, and TypeScript's library does not yet. */
const { rawJSON } = JSON as JSON & { rawJSON(text: string): unknown };

/** CouchDB keeps integers of any size, and a provider's must go back as they came. */
function keepLongIntegers(_key: string, value: unknown, context?: { source?: string }): unknown {
  const isLong = typeof value === 'number' && Math.abs(value) > Number.MAX_SAFE_INTEGER;
  return isLong && context?.source ? rawJSON(context.source) : value;
}

function parse(text: string): unknown {
  try {
    return JSON.parse(text, keepLongIntegers);
  } catch {
    return undefined;
  }
}

/** What CouchDB or a validation function said, made fit for a log, a terminal and a table. */
export function reasonIn(body: unknown): string {
  const { error, reason = error } = Object(body);
  const text = typeof reason === 'string' ? reason : (JSON.stringify(reason) ?? '');
  return text
    .slice(0, MAX_REASON_LENGTH)
    .toWellFormed()
    .replace(/\p{Cc}+/gu, ' ');
}

function adviceFor(status: number): [code: string, hint: string] {
  if (status === 401 || status === 403) {
    return [
      'COUCHDB_DENIED',
      'Check BILLING_COUCHDB_USERNAME and BILLING_COUCHDB_PASSWORD, and that the user is a member of the database.',
    ];
  }
  if (status >= 500 || status === 429) {
    return ['COUCHDB_FAILING', "Look into CouchDB's log. The export catches up once it works again."];
  }
  return [
    'COUCHDB_UNEXPECTED',
    "Check that BILLING_COUCHDB_URL is the address of the server itself, without a database's name or a redirect.",
  ];
}

/** Requests to one database, until the signal aborts. */
export class Connection {
  readonly url: string;
  readonly #headers: Record<string, string>;
  readonly #clock: Clock;
  readonly #signal: AbortSignal;

  constructor({ url, authorization }: Destination, clock: Clock, signal: AbortSignal) {
    this.url = url;
    this.#headers = {
      accept: 'application/json',
      'content-type': 'application/json',
      ...(authorization && { authorization }),
    };
    this.#clock = clock;
    this.#signal = signal;
  }

  /** Throws only if there is no answer. */
  async request(method: string, path: string, body?: unknown): Promise<Answer> {
    const timeout = new AbortController();
    const cancel = this.#clock.after(TIMEOUT_MS, () => timeout.abort());
    try {
      const response = await fetch(this.url + path, {
        method,
        headers: this.#headers,
        body: body === undefined ? null : JSON.stringify(body),
        redirect: 'manual',
        signal: AbortSignal.any([this.#signal, timeout.signal]),
      });
      return { status: response.status, body: parse(await this.#read(response)) };
    } catch (error) {
      this.#signal.throwIfAborted();
      if (error instanceof PlatformError) throw error;
      if (timeout.signal.aborted) {
        throw new PlatformError('COUCHDB_TIMEOUT', `CouchDB at ${this.url} did not answer in ${TIMEOUT_MS / 1000} s.`, {
          hint: 'Check its load, and that network policies let billing-ingest reach it.',
        });
      }
      const cause = describeError(Object(error).cause ?? error);
      throw new PlatformError('COUCHDB_UNREACHABLE', `Cannot reach CouchDB at ${this.url}: ${cause}.`, {
        hint: 'Check that it is running, and BILLING_COUCHDB_URL. The export catches up once it is back.',
      });
    } finally {
      cancel();
    }
  }

  /** The error for an answer that is of no use. */
  failure({ status, body }: Answer): PlatformError {
    const [code, hint] = adviceFor(status);
    const reason = reasonIn(body);
    const said = reason ? ` ("${reason}")` : status < 300 ? ', but not as CouchDB does' : '';
    return new PlatformError(code, `CouchDB at ${this.url} answered ${status}${said}.`, { hint });
  }

  async #read(response: Response): Promise<string> {
    const chunks: Uint8Array[] = [];
    let size = 0;
    for await (const chunk of response.body ?? []) {
      size += chunk.length;
      if (size > MAX_ANSWER_MIB * 2 ** 20) {
        throw new PlatformError(
          'COUCHDB_TOO_LARGE',
          `CouchDB at ${this.url} sent over ${MAX_ANSWER_MIB} MiB at once.`,
          {
            hint: 'Move large fields that were added to the exported documents into attachments.',
          },
        );
      }
      chunks.push(chunk);
    }
    return Buffer.concat(chunks).toString();
  }
}
