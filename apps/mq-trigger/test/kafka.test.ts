// The parts of the Kafka driver that need no broker. The rest is in e2e/services/kafka.test.ts.
import { createServer } from 'node:net';
import { gzipSync, zstdCompressSync } from 'node:zlib';
import { listen, silentLogger } from '@isomer/service';
import { eventually, ManualClock } from '@isomer/service/testing';
import { describe, expect, test } from '@jest/globals';
import * as fc from 'fast-check';
import snappy from 'snappyjs';
import { connectionOf } from '../src/brokers/connection.ts';
import { open } from '../src/brokers/kafka/index.ts';
import { assign } from '../src/brokers/kafka/reading/assignment.ts';
import { settingsOf } from '../src/brokers/kafka/settings.ts';
import { decompress } from '../src/brokers/kafka/wire/codecs.ts';
import { Cursor } from '../src/brokers/kafka/wire/cursor.ts';
import { MemberMetadata } from '../src/brokers/kafka/wire/kafkajs.ts';
import { batchesOf, readRecord } from '../src/brokers/kafka/wire/records.ts';
import { FrameGuard } from '../src/brokers/kafka/wire/socket.ts';

const HOST = '127.0.0.1';
const loopback = async () => [{ address: HOST, family: 4 }];
const connection = (settings) => connectionOf([{ bootstrapServers: 'kafka:9092', ...settings }], loopback);
const hex = (text) => Buffer.from(text.replaceAll(' ', ''), 'hex');
const int32 = (value) => hex((value >>> 0).toString(16).padStart(8, '0'));
const bytes = (maxLength) => fc.uint8Array({ maxLength, size: 'max' }).map((array) => Buffer.from(array));
const codeOf = (run) => {
  try {
    run();
  } catch (error) {
    return error.code ?? error.message;
  }
};

describe('settings', () => {
  test("the defaults are Fission's, and `sasl: none` is no SASL", () => {
    const settings = settingsOf(connection({ bootstrapServers: '', brokerList: 'a, [::1]:19092', sasl: 'None' }));
    const servers = [
      { host: 'a', port: 9092 },
      { host: '::1', port: 19092 },
    ];
    expect(settings).toEqual({ servers, startsAt: 'latest', sessionTimeoutMs: 30_000 });
  });

  test('any name and password survive a JAAS line', async () => {
    const quoted = (text) => `"${text.replace(/["\\]/g, '\\$&')}"`;
    const word = fc.string({ minLength: 1, unit: fc.constantFrom(...'a "\'\\;=é', ' username=') });
    await fc.assert(
      fc.property(word, word, (username, password) => {
        const jaas = `a.scram.ScramLoginModule required\r\n  username=${quoted(username)} password = ${quoted(password)};`;
        const { sasl } = settingsOf(connection({ 'sasl.jaas.config': jaas }));
        expect(sasl).toEqual({ mechanism: 'scram-sha-512', username, password });
      }),
    );
  });

  test.each([
    [{ bootstrapServers: '' }, 'Set "bootstrapServers"'],
    [{ brokerList: 'other:9092' }, 'not both'],
    [{ bootstrapServers: 'a:1,me:s3cret@b:9092' }, 'Entry 2'],
    [{ bootstrapServers: 'a:70000' }, 'Entry 1'],
    [{ sasl: 'gssapi' }, 'scram_sha512'],
    [{ sasl: 'constructor' }, 'scram_sha512'],
    [{ sasl: 'plaintext', password: 's3cret' }, '"username"'],
    [{ 'sasl.jaas.config': 'a.Krb5LoginModule required password="s3cret";' }, 'ScramLoginModule'],
    [{ tls: 'yes' }, 'enable'],
    [{ tls: 'enable', ca: '/etc/s3cret.pem' }, 'not a path'],
    [{ tls: 'enable', key: 's3cret' }, 'both'],
    [{ tls: 'enable', cert: 's3cret', key: 's3cret' }, 'PEM'],
    [{ offsetResetPolicy: 'newest' }, 'earliest'],
    [{ sessionTimeoutMs: '30s' }, 'whole number'],
  ])('%j is refused without repeating it', (settings, words) => {
    const refusal = open(connection(settings), { log: silentLogger, clock: new ManualClock() });
    expect(refusal).toEqual({ reason: 'InvalidSpec', message: expect.stringContaining(words) });
    expect(refusal.message).not.toContain('s3cret');
  });
});

test('a partition never goes to one member while another owns it, and two rounds even them out', async () => {
  const owners = fc.array(fc.nat(6), { minLength: 1, maxLength: 40 });
  await fc.assert(
    fc.property(fc.integer({ min: 1, max: 5 }), owners, (count, ownerOf) => {
      const all = [...ownerOf.keys()];
      const claims = (ownedBy) =>
        Array.from({ length: count }, (_, id) => {
          return { memberId: `${id}`, topic: 't', partitions: all.length, owned: ownedBy(id), leaving: [] };
        });
      const first = assign(claims((id) => all.filter((partition) => ownerOf[partition] === id)));
      for (const [id, given] of first) {
        expect(given.filter((partition) => ownerOf[partition] < count && ownerOf[partition] !== Number(id))).toEqual(
          [],
        );
      }
      const second = assign(claims((id) => first.get(`${id}`)));
      const sizes = [...second.values()].map(({ length }) => length);
      expect([...second.values()].flat().sort((a, b) => a - b)).toEqual(all);
      expect(Math.max(...sizes) - Math.min(...sizes)).toBeLessThanOrEqual(1);
    }),
  );
});

test('members of one group with different topics each get all of theirs, and one that stops gets none', () => {
  const claim = (memberId, topic, partitions) => ({ memberId, topic, partitions, owned: [], leaving: [] });
  const assigned = assign([claim('stopping', 'a', 0), claim('x', 'a', 2), claim('y', 'b', 1)]);
  expect(Object.fromEntries(assigned)).toEqual({ x: [0, 1], y: [0] });
});

describe('decoding', () => {
  const LZ4_FRAME = '04224d18 6040 82';
  const OWN_CODES = [undefined, 'MessageUnreadable', 'MessageTooLarge'];

  test("Snappy's bare block, which librdkafka writes", async () => {
    const repetitive = fc.array(fc.tuple(bytes(80), fc.nat(30)), { maxLength: 8 });
    await fc.assert(
      fc.property(repetitive, (runs) => {
        const plain = Buffer.concat(runs.flatMap(([run, times]) => Array(times).fill(run)));
        expect(decompress(2, Buffer.from(snappy.compress(plain)), plain.length).equals(plain)).toBe(true);
      }),
    );
  });

  test("LZ4's stored blocks, checksums, and repeats across blocks", () => {
    const frame = hex(
      '04224d18 5c40 0000000000000000 00  02000080 6162 00000000  05000000 02 0200 10 63 00000000  00000000',
    );
    expect(decompress(3, frame, 100).toString()).toBe('ababababc');
  });

  test.each([
    [1, gzipSync(Buffer.alloc(1001))],
    [2, Buffer.from(snappy.compress(Buffer.alloc(1001)))],
    [3, hex(`${LZ4_FRAME} 08000000 1f 00 0100 ffffff d8 00000000`)],
    [4, zstdCompressSync(Buffer.alloc(1001))],
  ])('codec %i stops at the limit', (codec, packed) => {
    expect(decompress(codec, packed, 1001).equals(Buffer.alloc(1001))).toBe(true);
    expect(codeOf(() => decompress(codec, packed, 1000))).toBe('MessageTooLarge');
  });

  test('any bytes end in a result or a named refusal', async () => {
    const batchStart = (rest) =>
      Buffer.concat([Buffer.alloc(8), int32(49 + rest.length), hex('00000000 02'), Buffer.alloc(40)]);
    await fc.assert(
      fc.property(bytes(60), (junk) => {
        const batches = Buffer.concat([batchStart(junk), int32(1), junk]);
        const attempts = [
          ...[1, 2, 4, 5].map((codec) => () => decompress(codec, junk, 4096)),
          () => decompress(3, Buffer.concat([hex(LZ4_FRAME), int32(junk.length).reverse(), junk, int32(0)]), 4096),
          () => [...batchesOf({ batches: junk, aborted: Buffer.alloc(0) })],
          () => {
            const [batch] = batchesOf({ batches, aborted: Buffer.alloc(0) });
            readRecord(new Cursor(batch.records), batch, '0');
          },
        ];
        for (const attempt of attempts) expect(OWN_CODES).toContain(codeOf(attempt));
      }),
    );
  });

  test('kafkajs is patched not to read backwards', () => {
    expect(() => MemberMetadata.decode(hex('0000 00000002 fffe 00000000'))).toThrow('points outside');
    expect(() => MemberMetadata.decode(hex('0000 7fffffff 0000'))).toThrow('points outside');
  });

  test('responses are followed however they are cut up, and count while they arrive', async () => {
    await fc.assert(
      fc.property(fc.array(fc.integer({ min: 4, max: 50 })), fc.integer({ min: 1, max: 70 }), (sizes, step) => {
        const frames = sizes.flatMap((size) => [int32(size), Buffer.alloc(size, 255)]);
        const [stream, arriving] = [Buffer.concat([...frames, int32(50), Buffer.alloc(49)]), { bytes: 0 }];
        const guard = new FrameGuard(50, arriving);
        for (let at = 0; at < stream.length; at += step) guard.check(stream.subarray(at, at + step));
        expect(arriving.bytes).toBe(50);
        expect(codeOf(() => guard.check(Buffer.concat([Buffer.of(0), int32(51)])))).toBe('FRAME_TOO_LARGE');
      }),
    );
  });
});

describe('a server that is no Kafka', () => {
  async function publishTo(answer) {
    const [sockets, clock] = [[], new ManualClock()];
    const server = createServer((socket) => {
      socket.on('error', () => {}).once('data', () => sockets.push(socket) && answer(socket, clock));
    });
    const { port } = await listen(server, { host: HOST, port: 0 });
    const broker = open(connection({ bootstrapServers: `kafka:${port}` }), { log: silentLogger, clock });
    const failure = await broker.publish('shop', 'orders', { payload: Buffer.of(1) }).catch((error) => error);
    await eventually(() => expect(sockets.map(({ closed }) => closed)).toEqual([true]));
    server.close();
    broker.close();
    return failure;
  }

  test.each([
    ['speaks HTTP', (socket) => socket.write('HTTP/1.1 400 Bad Request\r\n\r\n'), 'announced a response'],
    ['sends an empty response', (socket) => socket.write(int32(0)), 'announced a response of 0'],
    ['sends a short response', (socket) => socket.write(hex('00000005 00000000 00')), 'Cannot reach'],
    ['hangs up', (socket) => socket.end(), 'closed the connection'],
    ['says nothing', (_socket, clock) => clock.advance(15_000), 'no answer in 15 s'],
  ])('%s: it is named and hung up on', async (_name, answer, words) => {
    expect(await publishTo(answer)).toMatchObject({
      code: 'BrokerUnreachable',
      message: expect.stringContaining(words),
    });
  });
});
