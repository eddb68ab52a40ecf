import { expect, test } from '@jest/globals';
import * as fc from 'fast-check';
import { CallBlock, RECORD_BYTES } from '../src/call-block.ts';
import { derivedCallId, isCallId, mintCallId, startOfCall } from '../src/call-id.ts';
import { decodeBatch, encodeBatch } from '../src/usage-batch.ts';

const upToBits = (bits) => fc.integer({ min: 0, max: 2 ** bits - 1 });
const optional = (arbitrary) => fc.option(arbitrary, { nil: undefined });
const record = (shape) => fc.record(shape, { noNullPrototype: true });
const few = (arbitrary) => fc.array(arbitrary, { maxLength: 3 });
const time = upToBits(48);
const digest = fc.uint8Array({ minLength: 9, maxLength: 32 }).map((bytes) => Buffer.from(bytes).toString('hex'));
const id = fc.tuple(time, digest).map((parts) => derivedCallId(...parts));
const text = fc.string({ unit: 'binary', maxLength: 8 });
const name = text.map((any) => any.replaceAll('\0', ''));

const error = record({ reason: text, message: text });
const call = record({
  ...{ id, waitMs: upToBits(32), runMs: upToBits(32), earlierMs: optional(upToBits(32)), memoryMb: upToBits(32) },
  ...{ status: upToBits(10), isCold: fc.boolean(), isBilled: fc.boolean(), isRunning: fc.boolean() },
  ...{ bytesIn: upToBits(48), bytesOut: upToBits(48) },
  detail: optional(record({ requestId: optional(text), error: optional(error), instance: optional(text) })),
});
const source = record({ namespace: name, function: name, version: name, trigger: name, triggerName: name });
const line = record({ time: text, stream: fc.constantFrom('stdout', 'stderr', 'platform'), text });
const batch = record({
  spool: fc.uuid(),
  sequence: fc.integer({ min: 1 }),
  calls: few(record({ source, calls: few(call) })),
  warm: few(record({ namespace: name, function: name, at: time, instanceMs: fc.nat(), memoryMb: fc.nat() })),
  logs: few(record({ namespace: name, callId: id, instance: name, lines: few(line), omitted: fc.nat() })),
});

function blockOf(calls) {
  const block = new CallBlock();
  for (const each of calls) block.add(each);
  return block;
}
const callsIn = (block) => Array.from({ length: block.length }, (_, index) => block.at(index));
const encode = (plain) =>
  encodeBatch({ ...plain, calls: plain.calls.map(({ source, calls }) => ({ source, block: blockOf(calls) })) });

test('a call id gives back its time, and ids sort by it', async () => {
  await fc.assert(
    fc.property(time, time, digest, (one, other, digest) => {
      const [minted, twin, derived] = [mintCallId(one), mintCallId(one), derivedCallId(other, digest)];
      expect([minted, twin, derived].map(isCallId)).toEqual([true, true, true]);
      expect([minted, derived].map(startOfCall)).toEqual([one, other]);
      expect(twin).not.toBe(minted);
      if (one !== other) expect(minted < derived).toBe(one < other);
      expect([`${minted}\n`, ` ${minted}`, minted.slice(1)].some(isCallId)).toBe(false);
    }),
  );
});

test('a block gives back its records, whole or by field, and finds them by id', async () => {
  await fc.assert(
    fc.property(fc.array(call, { maxLength: 12 }), (once) => {
      const calls = [...once, ...once.slice(0, 1)];
      const [block, copy] = [blockOf(calls), new CallBlock()];
      for (const index of calls.keys()) copy.addFrom(block, index);
      expect([callsIn(block), callsIn(copy), block.bytes.length]).toEqual([calls, calls, calls.length * RECORD_BYTES]);
      for (const [index, { id, status, detail }] of calls.entries()) {
        expect([block.startedAt(index), block.hasFailed(index), block.indexesOf(id)]).toEqual([
          startOfCall(id),
          status >= 500 || detail?.error !== undefined,
          [...calls.keys()].filter((other) => calls[other].id === id),
        ]);
      }
    }),
  );
});

test('any number is stored as a whole one in range, rounded up', async () => {
  await fc.assert(
    fc.property(call, fc.double(), (base, value) => {
      const { runMs, bytesOut } = blockOf([{ ...base, runMs: value, status: value, bytesOut: value }]).at(0);
      const whole = Number.isNaN(value) ? 0 : Math.max(0, Math.ceil(value));
      expect([runMs, bytesOut]).toEqual([Math.min(whole, 2 ** 32 - 1), Math.min(whole, 2 ** 48 - 1)]);
    }),
  );
});

test('a batch is read back as it was written', async () => {
  await fc.assert(
    fc.property(batch, (plain) => {
      const { calls, ...rest } = decodeBatch(encode(plain));
      expect({ ...rest, calls: calls.map(({ source, block }) => ({ source, calls: callsIn(block) })) }).toEqual(plain);
    }),
  );
});

function codeFor(bytes) {
  try {
    for (const { block } of decodeBatch(bytes).calls) callsIn(block);
    return 'READ';
  } catch (error) {
    return error.code ?? error;
  }
}

function withHeader(json) {
  const bytes = Buffer.from(`1234${JSON.stringify(json)}`);
  bytes.writeUInt32BE(bytes.length - 4);
  return bytes;
}

test('damaged bytes are read or refused by name, and a batch of the wrong length is refused', async () => {
  await fc.assert(
    fc.property(batch, few(fc.tuple(fc.nat(), fc.nat(255))), fc.nat(), (plain, changes, cut) => {
      const bytes = encode(plain);
      const wrongLengths = [bytes.subarray(0, cut % bytes.length), Buffer.concat([bytes, Buffer.of(0)])];
      expect(wrongLengths.map(codeFor)).toEqual(['MALFORMED_BATCH', 'MALFORMED_BATCH']);
      for (const [at, value] of changes) bytes[at % bytes.length] = value;
      expect(['READ', 'MALFORMED_BATCH', 'NEWER_BATCH']).toContain(codeFor(bytes));
    }),
  );
});

test('only a greater number makes a format newer', async () => {
  const examples = [[{ toString: 1, valueOf: 1 }], ['2'], [2]];
  await fc.assert(
    fc.property(fc.jsonValue(), (format) => {
      const isNewer = typeof format === 'number' && format > 1;
      expect(codeFor(withHeader({ format }))).toBe(isNewer ? 'NEWER_BATCH' : 'MALFORMED_BATCH');
      expect(codeFor(withHeader(format))).toBe('MALFORMED_BATCH');
    }),
    { examples },
  );
});
