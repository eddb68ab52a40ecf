import type { Scope } from './key-values.ts';
import type { Lane, NewMessage, Selection } from './queues.ts';
import { LIMITS, StoreError } from './store.ts';

export function invalid(message: string): StoreError {
  return new StoreError('STORE_INVALID_ARGUMENT', message);
}

/** PostgreSQL cannot store NUL, and half a surrogate pair would come back as another character. */
export function checkText(what: string, text: string | undefined, maxBytes: number = LIMITS.keyBytes): void {
  if (text === undefined) return;
  if (typeof text !== 'string' || text.includes('\0') || !text.isWellFormed()) {
    throw invalid(`The ${what} must be Unicode text without NUL.`);
  }
  if (Buffer.byteLength(text) > maxBytes) throw invalid(`The ${what} is longer than ${maxBytes} bytes.`);
}

export function checkName(what: string, name: string | undefined): void {
  checkText(what, name, LIMITS.nameBytes);
}

export function checkSize(what: string, bytes: number | undefined): void {
  if ((bytes ?? 0) > LIMITS.valueBytes) throw invalid(`The ${what} is larger than ${LIMITS.valueBytes} bytes.`);
}

export function checkCount(what: string, count: number | undefined, min = 0, max = Number.MAX_SAFE_INTEGER): void {
  if (count !== undefined && !(Number.isInteger(count) && count >= min && count <= max)) {
    throw invalid(`${what} must be a whole number from ${min} to ${max}, not ${count}.`);
  }
}

/** Some 30,000 years, which leaves any time exact in a double. */
const MAX_DURATION_MS = 1e15;

export function timeAfter(now: number, what: string, ms: number): number {
  if (!(ms >= 0 && ms <= MAX_DURATION_MS)) throw invalid(`${what} must be from 0 to ${MAX_DURATION_MS}, not ${ms}.`);
  return now + Math.ceil(ms);
}

export function pageSize(limit: number | undefined): number {
  checkCount('limit', limit, 1, LIMITS.pageSize);
  return limit ?? LIMITS.pageSize;
}

export function checkScope({ namespace, owner, keyspace }: Scope): void {
  checkName('namespace', namespace);
  checkName('owner', owner);
  checkName('keyspace', keyspace);
}

export function checkSelection({ queue, namespace, lane }: Selection | Lane): void {
  checkName('queue', queue);
  checkName('namespace', namespace);
  checkName('lane', lane);
  if (lane !== undefined && namespace === undefined) throw invalid('A lane can be selected only with its namespace.');
}

export function checkMessage(message: NewMessage): void {
  checkSelection(message);
  checkText('dedup key', message.dedupKey);
  checkSize('body', message.body.length);
}
