import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, readFileSync, renameSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { fileURLToPath } from 'node:url';
import { MAX_BATCH_BYTES } from '@isomer/protocol/usage';
import { eventually, ManualClock } from '@isomer/service/testing';
import { afterEach, beforeEach, describe, expect, jest, test } from '@jest/globals';
import { MAX_HELD_BYTES } from '../src/backlog.ts';
import { Folder, MAX_SET_ASIDE_FILES } from '../src/folder.ts';
import { frameOf } from '../src/frames.ts';
import { openSpool } from '../src/index.ts';
import { OpenBatch } from '../src/open-batch.ts';
import { CLOSING_SILENCE_MS, SCAN_MS, SEAL_MS } from '../src/spool.ts';
import { aCall, MASTERS, openWorld, SOURCE, someLogs } from './support/world.ts';

let [clock, world] = [];
beforeEach(async () => {
  clock = new ManualClock();
  world = await openWorld(clock);
});
afterEach(async () => {
  jest.restoreAllMocks();
  await world.close();
});

const DOWN = () => 503;
const UP = () => 204;
const NO_SPACE = Object.assign(new Error('ENOSPC: no space left on device'), { code: 'ENOSPC' });
const sequences = () => world.stored.map(({ sequence }) => sequence);
/** A clock that races ahead can time out a request that was only slow. */
const withoutRepeats = (all) => [...new Set(all)];
const pathOf = (...names) => join(world.root, 'a', 'router', ...names);

/** Moves the clock on until `check` passes. */
const inTime = (check, stepMs = 500) => eventually(() => clock.advance(stepMs).then(check));

/** One batch for each, and their ids. */
async function sealCalls(spool, count) {
  const calls = Array.from({ length: count }, () => aCall());
  for (const call of calls) {
    spool.call(SOURCE, call);
    await clock.advance(SEAL_MS);
  }
  return calls.map(({ id }) => id);
}

function batchOf(sequence) {
  const batch = new OpenBatch();
  batch.call(SOURCE, aCall());
  return batch.encode('earlier', sequence);
}

/** Files as an earlier process left them, each with these batches. */
function leaveBehind(files) {
  const folder = new Folder(pathOf());
  mkdirSync(folder.path, { recursive: true });
  return files.map((numbers) => {
    const content = Buffer.concat(numbers.map((number) => frameOf(batchOf(number), clock.now()).bytes));
    const { name } = folder.newFile({ sealedAt: clock.now(), batches: numbers.length, bytes: content.length });
    writeFileSync(pathOf(name), content);
    return name;
  });
}

describe('opening', () => {
  test('gives nothing without BILLING_URL', async () => {
    expect(await openSpool({ name: 'router', settings: {} })).toBeUndefined();
  });

  test('says what is wrong with a folder or an address', async () => {
    writeFileSync(join(world.root, 'file'), '');
    const hint = expect.stringContaining('SPOOL_DIRECTORY');
    await expect(world.open('file')).rejects.toMatchObject({ code: 'SPOOL_UNWRITABLE', hint });
    await expect(world.open('a', { BILLING_URL: 'billing:8895' })).rejects.toThrow('BILLING_URL is not an HTTP');
  });

  test('on a full disk still ships what is there', async () => {
    leaveBehind([[1]]);
    const probe = jest.spyOn(Folder.prototype, 'probe').mockRejectedValue(NO_SPACE);
    const spool = await world.open();
    await eventually(() => expect([sequences(), spool.isFull]).toEqual([[1], true]));
    probe.mockRestore();
    await inTime(() => expect(spool.isFull).toBe(false));
    await spool.close();
  });
});

describe('a batch', () => {
  test('is sealed a second after its first record, is on disk when billing gets it, and then goes', async () => {
    const spool = await world.open();
    let onDisk;
    world.answer = ({ bytes }) => {
      onDisk = readFileSync(pathOf(world.files()[0])).includes(bytes);
      return 204;
    };
    const [call, logs] = [aCall({ detail: { requestId: 'first' } }), someLogs()];
    const warm = { namespace: 'shop', function: 'cart', at: 1, instanceMs: 60_000, memoryMb: 128 };
    spool.call(SOURCE, call);
    call.detail.requestId = 'reused';
    await clock.advance(SEAL_MS - 1);
    spool.warm(warm);
    spool.logs(logs);
    expect(await spool.metric('batches')).toBe(0);
    await clock.advance(1);
    await eventually(async () => expect(await spool.metric('shipped_batches_total', { to: 'billing' })).toBe(1));
    await spool.close();
    expect(world.stored).toMatchObject([{ sequence: 1, warm: [warm], logs: [logs], calls: [{ source: SOURCE }] }]);
    expect(world.stored[0].calls[0].block.at(0)).toEqual({ ...call, detail: { requestId: 'first' } });
    expect([onDisk, world.files()]).toEqual([true, []]);
  });

  test('stays valid and within the limit, whatever its records hold', async () => {
    const spool = await world.open();
    const wide = '\u0001'.repeat(100_000);
    const detail = { requestId: wide, instance: wide, error: { reason: wide, message: wide } };
    for (let count = 0; count < 200; count++) spool.call(SOURCE, aCall({ detail }));
    spool.logs(someLogs(Array(9).fill(wide)));
    spool.logs({ ...someLogs(), callId: 'not an id' });
    spool.call({ ...SOURCE, triggerName: `\0${wide}` }, aCall());
    spool.warm({ namespace: 'shop', function: wide, at: 1.5, instanceMs: -1, memoryMb: Number.NaN });
    await spool.close();
    expect([sequences(), world.ids().length, world.stored[0].logs[0].omitted]).toEqual([[1, 2], 201, 6]);
    expect(world.stored[0].bytes.length).toBeGreaterThan(MAX_BATCH_BYTES / 2);
    expect(await spool.metric('dropped_records_total', { kind: 'logs' })).toBe(1);
  });

  test('waits out an outage in order, with few tries, and is signed with the key of the day', async () => {
    world.answer = DOWN;
    const outdated = await world.open('a', {}, { masters: { current: 'x'.repeat(32) } });
    const ids = await sealCalls(outdated, 3);
    await outdated.close();
    expect([world.attempts, world.files().length]).toEqual([0, 3]);

    const spool = await world.open('a', {}, { masters: MASTERS });
    const read = (...names) => Promise.all(names.map((name) => spool.metric(name)));
    expect(await read('batches', 'bytes', 'oldest_seconds')).toEqual([3, 3 * 4096, 2]);
    const startedAt = clock.now();
    await inTime(() => expect(world.attempts).toBeGreaterThanOrEqual(5));
    expect(clock.now() - startedAt).toBeGreaterThan(1500);
    world.answer = UP;
    ids.push(...(await sealCalls(spool, 1)));
    await spool.close();
    expect([world.ids(), sequences()]).toEqual([ids, [1, 2, 3, 1]]);
    expect(new Set(world.stored.map((batch) => batch.spool)).size).toBe(2);
  });

  test('is sent again if billing never answers', async () => {
    world.answer = () => (world.attempts === 1 ? new Promise(() => {}) : 204);
    const spool = await world.open();
    await sealCalls(spool, 1);
    await eventually(() => expect(world.attempts).toBe(1));
    await inTime(() => expect(withoutRepeats(sequences())).toEqual([1]), 5000);
    await spool.close();
  });
});

describe('nothing is held up by', () => {
  test('torn, empty, corrupt and unreadable files, of which whole batches still go', async () => {
    const [torn, empty, corrupt, unreadable] = leaveBehind([[1], [2], [3, 4, 5], [6], [7]]).map((name) => pathOf(name));
    writeFileSync(torn, readFileSync(torn).subarray(0, 40));
    writeFileSync(empty, '');
    const content = readFileSync(corrupt);
    content[content.length >> 1] ^= 1;
    writeFileSync(corrupt, content);
    renameSync(unreadable, pathOf('notes.txt'));
    mkdirSync(unreadable);
    const spool = await world.open();
    await spool.close();
    expect([sequences(), world.files(), world.files('a', 'set-aside').length]).toEqual([[3, 5, 7], [], 4]);
    expect(await spool.metric('set_aside_files_total', { reason: 'damaged' })).toBe(4);
    expect(spool.logged).toContain('damaged usage was set aside: 2 of 3 batches are whole');
  });

  test('a refused batch, which can be moved back', async () => {
    leaveBehind([[1, 2, 3]]);
    world.answer = ({ sequence }) => (sequence === 2 ? 400 : 204);
    const spool = await world.open();
    await eventually(() => expect([sequences(), world.files()]).toEqual([[1, 3], []]));
    expect(await spool.metric('set_aside_files_total', { reason: 'refused' })).toBe(1);
    world.answer = UP;
    for (const name of world.files('a', 'set-aside')) renameSync(pathOf('set-aside', name), pathOf(name));
    await clock.advance(SCAN_MS);
    await eventually(() => expect(sequences()).toEqual([1, 3, 2]));
    await spool.close();
  });

  test('a batch on which billing keeps failing', async () => {
    const [first] = leaveBehind([[1], [2]]);
    world.answer = ({ sequence }) => (sequence === 1 ? 500 : 204);
    const spool = await world.open();
    await inTime(() => expect(withoutRepeats(sequences())).toEqual([2]), 1000);
    await spool.close();
    expect(world.files()).toEqual([first]);
  });
});

test('only so many files are kept aside', async () => {
  const folder = new Folder(pathOf());
  mkdirSync(folder.setAsidePath, { recursive: true });
  const name = (bytes) => folder.newFile({ sealedAt: 1, batches: 1, bytes }).name;
  for (let count = 0; count < MAX_SET_ASIDE_FILES; count++) writeFileSync(pathOf('set-aside', name(1)), '');
  expect(await folder.setAside(name(1), Buffer.of(1))).toBe(1);
  expect(await folder.setAside(name(64 * 2 ** 20 - 1), Buffer.of(1))).toBe(MAX_SET_ASIDE_FILES - 1);
});

test('a file whose writer died before naming it is shipped, but not at first sight', async () => {
  const [name] = leaveBehind([[1]]);
  renameSync(pathOf(name), pathOf(`${name}.part`));
  const spool = await world.open();
  expect(statSync(pathOf(`${name}.part`)).isFile()).toBe(true);
  await clock.advance(SCAN_MS);
  await eventually(() => expect(sequences()).toEqual([1]));
  await spool.close();
});

describe('a full spool', () => {
  test('at its bound drops logs, refuses hand-overs, and keeps calls until there is room', async () => {
    world.answer = DOWN;
    const spool = await world.open('a', { SPOOL_MAX_BYTES: 8192 });
    const ids = await sealCalls(spool, 4);
    await eventually(() => expect([spool.isFull, world.files().length]).toEqual([true, 2]));
    spool.logs(someLogs());
    await expect(spool.adopt(batchOf(1))).rejects.toMatchObject({ code: 'SPOOL_FULL' });
    world.answer = UP;
    await inTime(() => expect([withoutRepeats(world.ids()), spool.isFull]).toEqual([ids, false]));
    const dropped = (kind) => spool.metric('dropped_records_total', { kind });
    expect([await dropped('logs'), await dropped('call')]).toEqual([1, 0]);
    await spool.close();
  });

  test('whose disk refuses ships from memory, and writes what is left once it can', async () => {
    const spool = await world.open();
    const write = jest.spyOn(Folder.prototype, 'write').mockRejectedValue(NO_SPACE);
    const ids = await sealCalls(spool, 1);
    await eventually(() => expect([world.ids(), spool.isFull]).toEqual([ids, true]));
    world.answer = DOWN;
    await sealCalls(spool, 2);
    write.mockRestore();
    await inTime(() => expect([world.files().length, spool.isFull]).toEqual([2, false]));
    await spool.close();
  });

  test('holds only so much in memory, and counts the rest', async () => {
    world.answer = DOWN;
    jest.spyOn(Folder.prototype, 'write').mockRejectedValue(NO_SPACE);
    const spool = await world.open();
    const call = aCall({ detail: { error: { reason: 'crashed', message: 'x'.repeat(4000) } } });
    for (let count = 0; count < 17_000; count++) spool.call(SOURCE, call);
    await spool.close();
    expect(await spool.metric('bytes')).toBeLessThanOrEqual(MAX_HELD_BYTES);
    expect(await spool.metric('dropped_records_total', { kind: 'call' })).toBeGreaterThan(500);
    expect(spool.logged).toContain('usage is being lost: the spool is full, and so is its room in memory');
    expect(spool.logged).toContain('usage is lost: neither the disk nor any service took it');
  });
});

describe('closing', () => {
  test("hands an hour's backlog over in few requests, past routers that refuse", async () => {
    world.answer = DOWN;
    const numbers = Array.from({ length: 3600 }, (_, index) => index + 1);
    leaveBehind(numbers.map((number) => [number]));
    const [leaving, staying] = [await world.open('a', world.viaRouters), await world.open('b')];
    world.pickRouter = () => [leaving, undefined][world.handOvers - 1] ?? (world.handOvers > 2 ? staying : undefined);
    const closed = leaving.close();
    await inTime(() => expect(world.handOvers).toBe(31), 1);
    await closed;
    expect([world.files(), await staying.metric('batches')]).toEqual([[], 3600]);
    expect([world.handOvers, world.handOverSockets.size]).toEqual([31, 31]);
    expect(await leaving.metric('shipped_batches_total', { to: 'router' })).toBe(3600);
    await staying.close();
    expect(world.files('b')).toHaveLength(29);
  });

  test('ships a long backlog several batches at a time', async () => {
    const numbers = Array.from({ length: 100 }, (_, index) => index + 1);
    leaveBehind([numbers.slice(0, 50), ...numbers.slice(50).map((number) => [number])]);
    const four = Promise.withResolvers();
    world.answer = () => (world.attempts >= 4 && four.resolve(204)) || four.promise;
    await (await world.open()).close();
    expect([sequences().sort((a, b) => a - b), world.files()]).toEqual([numbers, []]);
  });

  test('with a billing that hangs hands over, or else gives up soon', async () => {
    world.answer = () => new Promise(() => {});
    const [alone, helped] = [await world.open('a'), await world.open('b', world.viaRouters)];
    const staying = await world.open('c', { SPOOL_DRAIN_SECONDS: 0 });
    world.pickRouter = () => staying;
    for (const spool of [alone, helped]) spool.call(SOURCE, aCall());
    const closed = Promise.all([alone.close(), helped.close()]);
    await eventually(() => expect(world.attempts).toBe(2));
    await clock.advance(CLOSING_SILENCE_MS);
    await closed;
    expect(['a', 'b', 'c'].map((place) => world.files(place).length)).toEqual([1, 0, 1]);
    await staying.close();
  });

  test('tries the routers for SPOOL_DRAIN_SECONDS, and leaves the rest on disk', async () => {
    world.answer = DOWN;
    const spool = await world.open('a', { ...world.viaRouters, SPOOL_DRAIN_SECONDS: 7 });
    spool.call(SOURCE, aCall());
    let closedAt;
    const [startedAt, closed] = [clock.now(), spool.close().then(() => (closedAt = clock.now()))];
    await eventually(() => expect(world.handOvers).toBe(1));
    await clock.advance(6999);
    expect(closedAt).toBeUndefined();
    await clock.advance(1);
    expect([(await closed) - startedAt, world.files().length]).toEqual([7000, 1]);
    spool.call(SOURCE, aCall());
    expect(await spool.metric('dropped_records_total', { kind: 'call' })).toBe(1);
  });
});

test('a hand-over may be a plain batch, but nothing damaged', async () => {
  const spool = await world.open();
  await spool.adopt(batchOf(9));
  for (const body of [Buffer.alloc(0), Buffer.from('hello'), frameOf(batchOf(1), 0).bytes.subarray(0, -1)])
    await expect(spool.adopt(body)).rejects.toMatchObject({ code: 'MALFORMED_BATCH' });
  await spool.close();
  expect(sequences()).toEqual([9]);
});

test('kill -9 loses the last second, and no more', async () => {
  world.answer = DOWN;
  const script = fileURLToPath(new URL('support/child.ts', import.meta.url));
  const child = spawn(process.execPath, [script, world.billingUrl, join(world.root, 'a')]);
  const failure = text(child.stderr).then((errors) => Promise.reject(new Error(errors)));
  try {
    const { calls, now } = JSON.parse((await Promise.race([once(child.stdout, 'data'), failure]))[0]);
    await eventually(() => expect(world.files()).toHaveLength(3));
    child.kill('SIGKILL');
    expect(await once(child, 'exit')).toEqual([null, 'SIGKILL']);
    world.answer = UP;
    await (await world.open()).close();
    const lost = calls.filter(({ id }) => !world.ids().includes(id));
    expect(lost).toEqual(calls.filter(({ at }) => now - at < SEAL_MS));
  } finally {
    child.kill('SIGKILL');
  }
});
