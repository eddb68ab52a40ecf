import { expect, test } from '@jest/globals';
import * as fc from 'fast-check';
import { FRAME, FrameReader, FrameWriter } from '../src/trunk.ts';

const id = fc.integer({ min: 1, max: 2 ** 32 - 1 });
const repeated = (units) => fc.tuple(units, fc.constantFrom(1, 1, 1, 9000)).map(([text, times]) => text.repeat(times));
const step = fc.oneof(
  fc.record({ channel: id, kind: fc.constantFrom(FRAME.open, FRAME.credit, FRAME.close), amount: id }),
  fc.record({ channel: id, text: repeated(fc.string({ unit: 'binary', minLength: 1, maxLength: 8 })) }),
  fc.record({ channel: id, bytes: repeated(fc.string({ minLength: 1 })).map((text) => Buffer.from(text)) }),
  fc.record({ flush: fc.constant(true), keepsUp: fc.boolean() }),
);

/** Like a socket, it copies what it was given only when the system takes it. */
function slowSink() {
  const waiting = [];
  const sink = {
    sent: [],
    keepsUp: true,
    get writableLength() {
      return waiting.length;
    },
    write(bytes) {
      waiting.push(bytes);
      if (sink.keepsUp) sink.catchUp();
    },
    catchUp: () => sink.sent.push(...waiting.splice(0).map((bytes) => Buffer.from(bytes))),
  };
  return sink;
}

/** Joins the pieces of one channel's data that follow each other. */
function recorder() {
  const events = [];
  return {
    events,
    onControl: (kind, channel, amount) => events.push({ kind, channel, amount }),
    onData(channel, bytes) {
      const last = events.at(-1);
      if (last?.channel === channel && 'data' in last) last.data += bytes.toString('latin1');
      else events.push({ channel, data: bytes.toString('latin1') });
    },
  };
}

test('frames arrive as they were written, however the socket lags and cuts them', async () => {
  const property = fc.property(fc.array(step), fc.integer({ min: 1, max: 70_000 }), (steps, size) => {
    const [sink, expected, read] = [slowSink(), recorder(), recorder()];
    const writer = new FrameWriter(sink);
    for (const { channel, kind, amount, text, bytes, flush, keepsUp } of steps) {
      if (flush) {
        sink.keepsUp = keepsUp;
        writer.flush();
      } else if (kind) {
        writer.control(kind, channel, amount);
        expected.onControl(kind, channel, amount);
      } else {
        if (bytes) writer.bytes(channel, bytes);
        else expect(writer.text(channel, text, 'utf8')).toBe(Buffer.byteLength(text));
        expected.onData(channel, bytes ?? Buffer.from(text));
      }
    }
    writer.flush();
    sink.catchUp();
    const wire = Buffer.concat(sink.sent);
    const reader = new FrameReader(read);
    const piece = Math.max(size % 13 === 0 ? size : size % 13, Math.ceil(wire.length / 2000));
    for (let at = 0; at < wire.length; at += piece) {
      if (!reader.feed(wire, at, Math.min(at + piece, wire.length))) throw new Error(`Refused at ${at}.`);
    }
    expect(read.events).toEqual(expected.events);
  });
  await fc.assert(property);
});

test('any bytes are read or refused, and never yield more than came', async () => {
  const noise = fc.array(fc.oneof(fc.integer({ min: 0, max: 4 }), fc.nat(255)), { maxLength: 200, size: 'max' });
  await fc.assert(
    fc.property(noise, (values) => {
      const read = recorder();
      new FrameReader(read).feed(Buffer.from(values), 0, values.length);
      const yielded = read.events.reduce((sum, { data }) => sum + (data?.length ?? 9), 0);
      expect(yielded).toBeLessThanOrEqual(values.length);
    }),
  );
});

test('a frame of no known kind is refused', () => {
  expect(new FrameReader(recorder()).feed(Buffer.from('GET / HTTP/1.1'), 0, 14)).toBe(false);
});
