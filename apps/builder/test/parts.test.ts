import { buildLogPath } from '@isomer/protocol/builder-api';
import { archiveFingerprint, builderFingerprint, formatRecord, sourceFingerprint } from '@isomer/protocol/builds';
import { USER_TOKEN_HEADER } from '@isomer/protocol/discovery';
import { HttpMetrics, Registry } from '@isomer/service';
import { describe, expect, test } from '@jest/globals';
import * as fc from 'fast-check';
import { createBuilderApi, MAX_READERS_PER_NAMESPACE } from '../src/api.ts';
import { assess } from '../src/assess.ts';
import { BuildLog, HEAD_LENGTH, TAIL_LENGTH } from '../src/build-log.ts';
import { parseCommand } from '../src/command.ts';
import { FairQueue } from '../src/fair-queue.ts';

describe('what a package needs', () => {
  const environmentWith = (builder = {}) => ({
    metadata: { name: 'node' },
    spec: { version: 3, runtime: { image: 'r' }, builder: { image: 'b', ...builder } },
  });
  const environment = environmentWith();
  const spec = { environment: { name: 'node' }, source: { literal: 'c3Jj' }, deployment: { url: 'http://built' } };
  const plain = { metadata: { name: 'p', generation: 1 }, spec };
  const outcome = (status: string) => ({ type: 'BuildSucceeded', status, observedGeneration: 1 });
  const message = formatRecord({
    source: sourceFingerprint(plain),
    builder: builderFingerprint(plain, environment),
    deployment: archiveFingerprint(spec.deployment),
  });
  const recorded = (buildstatus: string, built: string, change = {}) => ({
    ...plain,
    spec: { ...spec, ...change },
    status: { buildstatus, conditions: [outcome(built), { type: 'BuildRecorded', observedGeneration: 1, message }] },
  });
  const later = { name: 'p', generation: 2 };

  test('the stored fingerprints never change, or an upgrade would build everything again', () => {
    expect(message).toBe(
      'builder=fbb6d68f81978f4d1ac06f8d33a9a91e deployment=cb659c651f380e60c1e0b08f5aa340c2 source=52109ad5a74f852fd7bc843db0375ab2',
    );
  });

  test.each([
    ['new, with source', { ...plain, spec: { ...spec, deployment: undefined } }, 'build'],
    ['new, with source and deployment', plain, 'none'],
    ['built by Fission', { ...plain, metadata: later, status: { buildstatus: 'succeeded' } }, 'succeeded'],
    ['failed under Fission', { ...plain, status: { buildstatus: 'failed' } }, 'failed'],
    [
      'given source later',
      { spec, metadata: later, status: { buildstatus: 'none', conditions: [outcome('True')] } },
      'build',
    ],
    ['given source before it had a status', { spec, metadata: later }, 'build'],
    ['built', recorded('succeeded', 'True'), 'succeeded'],
    ['failed', recorded('failed', 'False'), 'failed'],
    ['cut short', recorded('running', 'Unknown'), 'build'],
    ['asked for after a failure', recorded('pending', 'False'), 'build'],
    ['asked for after a success', recorded('pending', 'True'), 'afresh'],
    ['with other source', recorded('failed', 'False', { source: { literal: 'bmV3' } }), 'build'],
    ['with another command', recorded('succeeded', 'True', { buildcmd: './b' }), 'build'],
    ['without its deployment', recorded('succeeded', 'True', { deployment: {} }), 'build'],
    ['given a deployment', recorded('failed', 'False', { deployment: { literal: 'b3du' } }), 'none'],
    [
      'rewritten by a Go client',
      recorded('succeeded', 'True', { buildcmd: '', source: { ...spec.source, url: '', checksum: {} } }),
      'succeeded',
    ],
  ])('%s', (_, pkg, need) => expect(assess(pkg, environment)).toBe(need));

  test.each([
    ['succeeded', { image: 'other' }, 'build'],
    ['succeeded', { container: { name: 'builder', env: [{ name: 'A', value: '1' }] } }, 'build'],
    ['succeeded', { container: { name: 'builder', resources: { limits: { cpu: '1' } } } }, 'succeeded'],
    ['succeeded', { image: '' }, 'succeeded'],
    ['none', { image: 'other' }, 'none'],
  ])('%s, and the builder gets %j', (status, builder, need) =>
    expect(assess(recorded(status, 'True'), environmentWith(builder))).toBe(need),
  );
});

test('a command is split at white space, and one that expects a shell is refused', () => {
  expect(parseCommand('./build.sh \t--fast "a')).toEqual(['./build.sh', '--fast', '"a']);
  for (const mark of ';|&`$()<>\n') expect(() => parseCommand(`a${mark}b`)).toThrow('no shell runs it');
});

test('a log keeps its start and its end however it arrives, and followers hear all of it', async () => {
  const piece = fc.tuple(fc.constantFrom('a', 'line\n', 'é'), fc.nat(30_000)).map(([text, n]) => text.repeat(n));
  await fc.assert(
    fc.property(fc.array(piece, { maxLength: 8 }), (pieces) => {
      const log = new BuildLog();
      let heard = '';
      log.follow((text) => {
        heard += text;
      });
      for (const text of pieces) log.write(text);
      const all = pieces.join('');
      const over = all.length - HEAD_LENGTH - TAIL_LENGTH;
      const cut = `${all.slice(0, HEAD_LENGTH)}\n[${over} characters are left out]\n${all.slice(-TAIL_LENGTH)}`;
      return heard === all && log.text() === (over > 0 ? cut : all);
    }),
  );
});

describe('the log API', () => {
  function apiFor(log: BuildLog) {
    const api = createBuilderApi({
      authorize: async (token, { namespace, resource }) =>
        `${namespace} ${resource}` === token ? 'allowed' : 'forbidden',
      buildOf: () => ({ id: 'b', log, state: 'running' }),
      metrics: new HttpMetrics(new Registry(), 'builder'),
    });
    return (namespace: string, token = `${namespace} packages`) =>
      api.request(buildLogPath(namespace, 'p'), { headers: { [USER_TOKEN_HEADER]: token } });
  }

  test("is for those who may read the namespace's packages, and for only so many of them", async () => {
    const log = new BuildLog();
    const read = apiFor(log);
    expect([(await read('a', 'b packages')).status, (await read('a', '')).status]).toEqual([403, 401]);
    const readers = await Promise.all(Array.from({ length: MAX_READERS_PER_NAMESPACE }, () => read('a')));
    expect([(await read('a')).status, (await read('b')).status]).toEqual([429, 200]);
    await readers[0].body.cancel();
    expect((await read('a')).status).toBe(200);
    log.end();
  });

  test('a reader that falls behind misses the middle, and still gets the end', async () => {
    const log = new BuildLog();
    const response = await apiFor(log)('a');
    for (let piece = 0; piece < 50; piece++) log.write('x'.repeat(65_536));
    log.say('The end.');
    log.end();
    const lines = (await response.text()).trim().split('\n');
    const text = lines.map((line) => JSON.parse(line).text).join('');
    expect(text.replace(/x+/g, 'x')).toMatch(/^x\n\[\d+ characters came too fast to be sent]\nx\nThe end\.\n$/);
  });
});

describe('the queue', () => {
  function queueOf(running: number, runningPerNamespace: number) {
    const queue = new FairQueue({ running, runningPerNamespace, waitingPerNamespace: 3 });
    const begun: { namespace: string; likeness: string; begin(): void }[] = [];
    const add = (namespace: string, likeness: string) => {
      const turn = { namespace, likeness, begin: () => void begun.push(turn) };
      queue.add(turn);
    };
    return { queue, begun, add };
  }

  test('namespaces take turns, however many builds one has asked for', () => {
    const { queue, begun, add } = queueOf(1, 1);
    for (const name of ['a1', 'a2', 'a3', 'a4', 'b1', 'b2', 'c1']) add(name[0], name);
    expect([queue.hasRoomIn('a'), queue.hasRoomIn('b')]).toEqual([false, true]);
    for (const turn of begun) queue.remove(turn);
    expect(begun.map(({ likeness }) => likeness).join(' ')).toBe('a1 b1 c1 a2 b2 a3 a4');
  });

  test('it keeps to its limits, never runs two alike, and runs everything in the end', async () => {
    const step = fc.oneof(fc.tuple(fc.constantFrom('a', 'b', 'c'), fc.constantFrom('x', 'y', 'z')), fc.nat(2));
    await fc.assert(
      fc.property(fc.array(step, { maxLength: 40 }), (steps) => {
        const { queue, begun, add } = queueOf(3, 2);
        for (const next of steps) {
          if (Array.isArray(next)) add(...next);
          else for (const turn of begun.splice(next, 1)) queue.remove(turn);
          expect(begun.length).toBeLessThanOrEqual(3);
          expect(new Set(begun.map((turn) => turn.namespace + turn.likeness)).size).toBe(begun.length);
          for (const turns of Map.groupBy(begun, (turn) => turn.namespace).values())
            expect(turns.length).toBeLessThan(3);
        }
        for (const turn of begun) queue.remove(turn);
        expect(queue.count('waiting') + queue.count('running')).toBe(0);
      }),
    );
  });
});
