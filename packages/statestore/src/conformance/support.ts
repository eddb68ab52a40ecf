import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Scope } from '../key-values.ts';
import type { Lane, Leased, NewMessage, Queues } from '../queues.ts';
import type { Clock, Store } from '../store.ts';

export const START = Date.UTC(2030, 0, 1);
export const YEAR_MS = 365 * 86_400_000;
export const LEASE_MS = 1000;
const HEARING_MS = 20_000;

export class VirtualClock implements Clock {
  #now = START;
  readonly #timers = new Set<{ at: number; callback: () => void }>();

  now(): number {
    return this.#now;
  }

  after(ms: number, callback: () => void): () => void {
    const timer = { at: this.#now + ms, callback };
    this.#timers.add(timer);
    return () => void this.#timers.delete(timer);
  }

  advance(ms: number): void {
    this.#now += ms;
    for (const timer of [...this.#timers].sort((a, b) => a.at - b.at)) {
      if (timer.at <= this.#now && this.#timers.delete(timer)) timer.callback();
    }
  }
}

export interface Context extends Pick<Store, 'kv' | 'queues' | 'log'> {
  store: Store;
  clock: VirtualClock;
}

export type Cases = Record<string, (context: Context) => Promise<void>>;

export const scope: Scope = { namespace: 'team', owner: 'state', keyspace: 'carts' };
export const lane: Lane = { queue: 'calls', namespace: 'team', lane: 'resize' };
export const wholeQueue = { queue: lane.queue };

/** In the order of their UTF-8 bytes, which is that neither of any locale nor of UTF-16 (the last two). */
export const ODD_NAMES = [
  ...['\u0001', ' ', '"', '%', "'; --", ',', '01', '1', 'B', 'NULL', '\\', '_', '__proto__', 'a', 'a ', 'a/b'],
  ...['e\u0301', '{}', '\u00e9', '\ud7ff', '\ue000', '\ufeffa', '\uffff', '\u{1f600}', '\u{10ffff}'],
];
export const EVERY_BYTE = Uint8Array.from({ length: 256 }, (_, byte) => byte);

export const bytes = (text: string): Uint8Array => new TextEncoder().encode(text);
export const text = (value: Uint8Array | undefined) => value && Buffer.from(value).toString();
export const range = (count: number, from = 0) => Array.from({ length: count }, (_, index) => from + index);
export const race = <T>(count: number, run: (index: number) => Promise<T>) => Promise.all(range(count).map(run));
export const events = (...payloads: string[]) => payloads.map((payload) => ({ type: 'test', payload: bytes(payload) }));

/** A driver may return a Buffer for a Uint8Array, and may leave out a property that is undefined. */
function plain(value: unknown): unknown {
  if (typeof value !== 'object' || value === null) return value;
  if (ArrayBuffer.isView(value)) {
    return { bytes: Buffer.from(value.buffer, value.byteOffset, value.byteLength).toString('latin1') };
  }
  if (Array.isArray(value)) return Array.from(value, plain);
  const defined = Object.entries(value).filter(([, item]) => item !== undefined);
  return Object.fromEntries(defined.map(([key, item]) => [key, plain(item)]));
}

export function same(actual: unknown, expected: unknown): void {
  assert.deepEqual(plain(actual), plain(expected));
}

export function sameInAnyOrder(actual: readonly object[], expected: readonly object[]): void {
  const sorted = (items: readonly object[]) => items.map((item) => JSON.stringify(Object.entries(item).sort())).sort();
  same(sorted(actual), sorted(expected));
}

/** Compares only the properties that `expected` names. */
export function has<T extends object>(actual: T | undefined, expected: Partial<T>): void {
  assert.ok(actual, 'Nothing was found.');
  same(Object.fromEntries(Object.keys(expected).map((key) => [key, actual[key as keyof T]])), expected);
}

export function tally(outcomes: readonly string[]): Record<string, number> {
  const counts: Record<string, number> = {};
  for (const outcome of outcomes) counts[outcome] = (counts[outcome] ?? 0) + 1;
  return counts;
}

export async function enqueue(queues: Queues, body: string, more: Partial<NewMessage> = {}): Promise<string> {
  const { id, duplicate } = await queues.enqueue({ ...lane, body: bytes(body), ...more });
  same(duplicate, false);
  return id;
}

export const leaseAll = (queues: Queues, from = lane) => queues.lease(from, { max: 1000, forMs: LEASE_MS });
export const bodies = (messages: readonly Leased[]) => messages.map(({ body }) => text(body)).sort();

export async function leaseOne(queues: Queues, from = lane): Promise<Leased> {
  const [message, ...others] = await queues.lease(from, { max: 1, forMs: LEASE_MS });
  assert.ok(message, 'A message is due, but none was leased.');
  same(others, []);
  return message;
}

/** Enqueues a message in a lane that has nothing due, and leases it. */
export async function held(queues: Queues, body = 'work', more: Partial<NewMessage> = {}): Promise<Leased> {
  await enqueue(queues, body, more);
  const { queue, namespace, lane: name } = { ...lane, ...more };
  return leaseOne(queues, { queue, namespace, lane: name });
}

/** A watch may take a while to connect, and misses what happens meanwhile, so the write is repeated. */
export async function untilHeard(clock: VirtualClock, write: () => Promise<unknown>, wasHeard: () => boolean) {
  for (const deadline = Date.now() + HEARING_MS; !wasHeard(); await sleep(10)) {
    assert.ok(Date.now() < deadline, 'The watch heard nothing.');
    await write();
    clock.advance(10);
  }
}
