// How the drivers' readers share the process: its event loop, and its budget for memory.
import { setImmediate as nextTurn } from 'node:timers/promises';
import { gzipSync } from 'node:zlib';
import { eventually, ManualClock } from '@isomer/service/testing';
import { describe, expect, test } from '@jest/globals';
import { Held } from '../src/brokers/kafka/reading/held.ts';
import { Partition, wakeAll } from '../src/brokers/kafka/reading/partition.ts';
import { FrameGuard } from '../src/brokers/kafka/wire/socket.ts';
import { ByteBudget } from '../src/delivery/budget.ts';

function int32(value) {
  const bytes = Buffer.alloc(4);
  bytes.writeInt32BE(value);
  return bytes;
}

function varint(value) {
  const bytes = [];
  for (let rest = value * 2; bytes.length === 0 || rest > 0; rest >>= 7)
    bytes.push((rest & 127) | (rest > 127 ? 128 : 0));
  return Buffer.from(bytes);
}

/** One gzip batch from offset 0, with a record of `size` zeros at each of these offsets. */
function fetchOf(offsets, { size = 0, last = Math.max(...offsets) } = {}) {
  const records = offsets.flatMap((offset) => {
    const record = Buffer.concat([Buffer.of(0, 0), varint(offset), Buffer.of(0), varint(size), Buffer.alloc(size + 1)]);
    return [varint(record.length), record];
  });
  const head = [Buffer.of(0, 0, 0, 0, 2, 0, 0, 0, 0, 0, 1), int32(last), Buffer.alloc(30), int32(offsets.length)];
  const batch = Buffer.concat([...head, gzipSync(Buffer.concat(records))]);
  return { end: 0n, aborted: Buffer.alloc(0), batches: Buffer.concat([Buffer.alloc(8), int32(batch.length), batch]) };
}

/** Each call notes the turn of the event loop in which it began. */
function subscription({ memory, answer = async () => {} } = {}) {
  const [calls, partitions, stopping] = [[], [], new AbortController()];
  let turn = 0;
  void (async () => {
    for (; !stopping.signal.aborted; turn++) await nextTurn();
  })();
  const shared = {
    ...{ topic: 'orders', clock: new ManualClock(), waiting: new Set(), lastTurn: Promise.resolve() },
    ...{ mayStart: () => true, onRoom() {} },
    held: new Held(memory, stopping.signal, () => wakeAll(shared)),
    subscriber: { handle: ({ offset }) => calls.push({ offset, turn }) && answer() },
  };
  return {
    calls,
    waiting: shared.waiting,
    read(fetched, committed = 0n) {
      const partition = new Partition(partitions.length, committed, shared);
      partitions.push(partition);
      partition.accept(fetched);
      return partition;
    },
    called: (count) => eventually(() => expect(calls).toHaveLength(count)),
    [Symbol.dispose]() {
      stopping.abort();
      for (const partition of partitions) partition.cut();
    },
  };
}

describe('Kafka and the event loop', () => {
  test('no two partitions decompress in the same turn', async () => {
    using reader = subscription();
    for (let count = 0; count < 20; count++) reader.read(fetchOf([0]));
    await reader.called(20);
    expect(new Set(reader.calls.map(({ turn }) => turn)).size).toBe(20);
  });

  test('records that are already settled are passed over a thousand at a time', async () => {
    using reader = subscription();
    reader.read(fetchOf([...Array(10_001).keys()]), 10_000n);
    await reader.called(1);
    expect(reader.calls[0].offset).toBe('10000');
    expect(reader.calls[0].turn).toBeGreaterThanOrEqual(10);
  });

  test.each([[[0, 0]], [[0, 9]]])('a batch of offsets 0 to 1 with records at %j is refused', async (offsets) => {
    using reader = subscription();
    const partition = reader.read(fetchOf(offsets, { last: 1 }));
    await eventually(() => expect(partition.obstacle).toMatchObject({ reason: 'MessageUnreadable' }));
    expect([reader.calls.length, partition.settled]).toEqual([1, 1n]);
  });
});

describe('Kafka and the budget', () => {
  test('a small batch does not unpack while other triggers hold the memory', async () => {
    const [budget, gate] = [new ByteBudget(100_000), Promise.withResolvers()];
    const accounts = [budget.open('shop'), budget.open('shop')];
    using first = subscription({ memory: accounts[0], answer: () => gate.promise });
    using second = subscription({ memory: accounts[1] });
    for (const reader of [first, second]) reader.read(fetchOf([0], { size: 200_000 }));
    await eventually(() => expect([first.calls.length, second.waiting.size]).toEqual([1, 1]));
    expect(second.calls).toEqual([]);
    gate.resolve();
    await second.called(1);
  });

  test('a fetch that alone fills the budget is read, and one that comes meanwhile is left out', async () => {
    const memory = new ByteBudget(10).open('shop');
    using reader = subscription({ memory });
    const partitions = [reader.read(fetchOf([0])), reader.read(fetchOf([0]))];
    await reader.called(1);
    expect([partitions.map(({ next }) => next), memory.hasRoom]).toEqual([[1n, 0n], true]);
  });

  test('a large response counts from when it is announced, and a small one always passes', () => {
    const arriving = { bytes: 0, memory: new ByteBudget(1_000_000).open('shop') };
    const announce = (size) => {
      const guard = new FrameGuard(size, arriving);
      guard.check(int32(size));
      return guard;
    };
    const first = announce(1_000_000);
    expect(() => announce(1_000_000)).toThrow('no memory');
    announce(1000);
    first.check(Buffer.alloc(1_000_000));
    expect(arriving.memory.hasRoom).toBe(true);
  });
});
