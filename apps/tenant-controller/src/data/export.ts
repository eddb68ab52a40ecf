import { createHash } from 'node:crypto';
import { EXPORT_FORMAT, type ExportLine, type ExportRecord, type TenantFailure } from '@isomer/protocol/tenant-api';
import { runStreamPrefix } from '@isomer/protocol/workflow-api';
import type { ListedEntry, LoggedEvent, Message, Store } from '@isomer/statestore';
import { streamsOf } from './stored.ts';

/** With the one item that may go past it, the most that an export holds in memory. */
const PAGE_BYTES = 2 ** 20;
const CHUNK_CHARACTERS = 64 * 1024;

const base64 = (bytes: Uint8Array) => Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length).toString('base64');
const time = (ms: number) => new Date(ms).toISOString();
const lineOf = (line: ExportLine) => `${JSON.stringify(line)}\n`;

async function* paged<Item>(read: (last: Item | undefined) => Promise<Item[]>): AsyncGenerator<Item> {
  for (let page = await read(undefined); page.length > 0; page = await read(page.at(-1))) yield* page;
}

async function* state({ namespaces }: Store, namespace: string): AsyncGenerator<ExportRecord> {
  for (const scope of await namespaces.scopes(namespace)) {
    const { owner, keyspace } = scope;
    const entries = paged<ListedEntry>((last) => namespaces.entries(scope, { after: last?.key, maxBytes: PAGE_BYTES }));
    for await (const { key, version, value, expiresAt } of entries) {
      const expiry = expiresAt === undefined ? undefined : time(expiresAt);
      yield { type: 'state', owner, keyspace, key, version, value: base64(value), expiresAt: expiry };
    }
  }
}

/** A run's first event has the secret from which its callbacks' tokens are made. */
function withoutSecret(payload: Uint8Array): Uint8Array {
  const { secret: _, ...rest } = JSON.parse(new TextDecoder().decode(payload));
  return Buffer.from(JSON.stringify(rest));
}

async function* events(store: Store, namespace: string): AsyncGenerator<ExportRecord> {
  for await (const { stream, head } of streamsOf(store, namespace)) {
    const all = paged<LoggedEvent>((last) => store.log.read(stream, { after: last?.seq, maxBytes: PAGE_BYTES }));
    for await (const { seq, at, type, payload } of all) {
      // A busy topic would never end.
      if (seq > head) break;
      const shown = seq === 1 && stream.startsWith(runStreamPrefix(namespace)) ? withoutSecret(payload) : payload;
      yield { type: 'event', stream, seq, at: time(at), contentType: type, payload: base64(shown) };
    }
  }
}

async function* messages({ namespaces }: Store, namespace: string): AsyncGenerator<ExportRecord> {
  const all = paged<Message>((last) => namespaces.messages(namespace, { after: last?.id, maxBytes: PAGE_BYTES }));
  for await (const { queue, lane, id, state, attempts, reason, ...rest } of all) {
    const bytes = { body: base64(rest.body), result: rest.result && base64(rest.result) };
    yield { type: 'message', queue, lane, id, state, attempts, enqueuedAt: time(rest.enqueuedAt), reason, ...bytes };
  }
}

/** Pieces of text, read from the store only as fast as they are taken. It is no snapshot of a namespace in use. */
export async function* exportText(
  store: Store | undefined,
  { namespace, now, describe }: { namespace: string; now: number; describe(error: unknown): TenantFailure },
): AsyncGenerator<string> {
  const records = { state: 0, event: 0, message: 0 };
  const digest = createHash('sha256');
  let chunk = lineOf({ type: 'start', format: EXPORT_FORMAT, namespace, at: time(now) });
  try {
    for (const source of store ? [state, events, messages].map((read) => read(store, namespace)) : []) {
      for await (const record of source) {
        records[record.type]++;
        chunk += lineOf(record);
        if (chunk.length < CHUNK_CHARACTERS) continue;
        digest.update(chunk);
        yield chunk;
        chunk = '';
      }
    }
    yield chunk + lineOf({ type: 'end', records, sha256: digest.update(chunk).digest('hex') });
  } catch (error) {
    yield chunk + lineOf({ type: 'error', ...describe(error) });
  }
}
