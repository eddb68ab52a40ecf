import { CallBlock, RECORD_BYTES } from '@isomer/protocol/call-block';
import type { CallDetail, CallLogLine, CallLogs, CallRecord, CallSource, WarmRecord } from '@isomer/protocol/usage';
import { type CallGroup, encodeBatch } from '@isomer/protocol/usage-batch';

/**
 * Sizes here count a character as one, and JSON writes it in six bytes at worst. Six times this and the largest single
 * entry, which is a call's logs, is below MAX_BATCH_BYTES.
 */
const LARGE_SIZE = 2 ** 20;
const MAX_LOGS_SIZE = 2 ** 18;
const MAX_LINE_CHARACTERS = 2 ** 16;
const MAX_MESSAGE_CHARACTERS = 4096;
const MAX_NAME_CHARACTERS = 320;
/** For the keys, numbers and punctuation around an entry's text. */
const ENTRY_SIZE = 128;

// Billing refuses a whole batch for one field that is not valid, so each is made valid on its way in.
const asName = (text: string) => text.slice(0, MAX_NAME_CHARACTERS).replaceAll('\0', '\ufffd');
const asWhole = (value: number) => (value > 0 ? Math.min(Math.round(value), Number.MAX_SAFE_INTEGER) : 0);

const sizeOf = (...texts: (string | undefined)[]) => texts.reduce((sum, text) => sum + (text?.length ?? 0), ENTRY_SIZE);

/** The records that have yet to be sealed. It copies what it is given. */
export class OpenBatch {
  readonly #groups = new Map<CallSource, CallGroup>();
  readonly #warm: WarmRecord[] = [];
  #logs: CallLogs[] = [];
  #size = 0;

  get isLarge(): boolean {
    return this.#size >= LARGE_SIZE;
  }

  get counts(): { call: number; warm: number; logs: number } {
    let call = 0;
    for (const { block } of this.#groups.values()) call += block.length;
    return { call, warm: this.#warm.length, logs: this.#logs.length };
  }

  call(source: CallSource, record: CallRecord): void {
    const { block } = this.#groups.get(source) ?? this.#addGroup(source);
    block.add(record);
    this.#size += RECORD_BYTES;
    if (record.detail) block.details[block.length - 1] = this.#copyOf(record.detail);
  }

  warm(record: WarmRecord): void {
    const copy = {
      namespace: asName(record.namespace),
      function: asName(record.function),
      at: asWhole(record.at),
      instanceMs: asWhole(record.instanceMs),
      memoryMb: asWhole(record.memoryMb),
    };
    this.#warm.push(copy);
    this.#size += sizeOf(copy.namespace, copy.function);
  }

  /** Keeps the last lines that fit. */
  logs(logs: CallLogs): void {
    const lines: CallLogLine[] = [];
    let size = 0;
    for (const { time, stream, text } of logs.lines.toReversed()) {
      const line = { time: asName(time), stream, text: text.slice(0, MAX_LINE_CHARACTERS) };
      const lineSize = sizeOf(line.time, line.text);
      if (size + lineSize > MAX_LOGS_SIZE) break;
      size += lineSize;
      lines.push(line);
    }
    const [namespace, instance] = [asName(logs.namespace), asName(logs.instance)];
    const omitted = asWhole(logs.omitted + logs.lines.length - lines.length);
    this.#logs.push({ namespace, callId: logs.callId, instance, lines: lines.reverse(), omitted });
    this.#size += size + sizeOf(namespace, instance);
  }

  /** Returns how many calls' logs it had. */
  dropLogs(): number {
    const { length } = this.#logs;
    this.#logs = [];
    return length;
  }

  encode(spool: string, sequence: number): Buffer {
    return encodeBatch({ spool, sequence, calls: [...this.#groups.values()], warm: this.#warm, logs: this.#logs });
  }

  #addGroup(given: CallSource): CallGroup {
    const source = {
      namespace: asName(given.namespace),
      function: asName(given.function),
      version: asName(given.version),
      trigger: asName(given.trigger),
      triggerName: asName(given.triggerName),
    };
    const group = { source, block: new CallBlock() };
    this.#groups.set(given, group);
    this.#size += sizeOf(...Object.values(source));
    return group;
  }

  #copyOf({ requestId, error, instance }: CallDetail): CallDetail {
    const copy = {
      requestId: requestId && asName(requestId),
      error: error && { reason: asName(error.reason), message: error.message.slice(0, MAX_MESSAGE_CHARACTERS) },
      instance: instance && asName(instance),
    };
    this.#size += sizeOf(copy.requestId, copy.error?.reason, copy.error?.message, copy.instance);
    return copy;
  }
}
