import { objectKey } from '@isomer/api';
import { mintCallId } from '@isomer/protocol/call-id';
import { callTag } from '@isomer/protocol/log-line';
import { Registry, silentLogger } from '@isomer/service';
import { ManualClock } from '@isomer/service/testing';
import { afterEach, beforeEach, describe, expect, jest, test } from '@jest/globals';
import * as fc from 'fast-check';
import { FetcherClient } from '../src/drivers/pods/fetcher-client.ts';
import { extraPod } from '../src/drivers/pods/objects.ts';
import { PodDriver } from '../src/drivers/pods/pod-driver.ts';
import { Capacity } from '../src/fleet/capacity.ts';
import { Fleets } from '../src/fleets.ts';
import { LogStore } from '../src/logs/log-store.ts';
import { termsOf, withId } from '../src/revisions/revision.ts';
import { LAST_WORDS, linesOfCall, OWN_LINES } from '../src/usage/call-lines.ts';
import * as bounds from '../src/usage/failed-calls.ts';
import { keptWarm, MAX_GAP_MS, SAMPLE_MS, WarmMeter } from '../src/usage/warm-meter.ts';
import { FakeCluster, letPass } from './support/fake-cluster.ts';
import { environment, fn, OWN, policy, STOCK, UID } from './support/objects.ts';

const { FailedCalls, TICK_MS, READ_AGAIN_MS, CALLS_PER_FUNCTION, BYTES_PER_NAMESPACE, READINGS_PER_TICK } = bounds;
const CART = { namespace: 'shop', function: 'cart', memoryMb: 128 };
const totalOf = (records) => records.reduce((sum, { instanceMs }) => sum + instanceMs, 0);

/** One timer, which the test fires at the times that it chooses. */
function meterAt(start, census, records) {
  const clock = { at: start, now: () => clock.at };
  clock.after = (_, action) => {
    clock.fire = action;
    return () => {};
  };
  const meter = new WarmMeter(census, { warm: (record) => records.push(record) }, clock);
  return Object.assign(clock, { meter });
}

describe('kept instances', () => {
  test('count for the time in which they were surely there, in records that each lie within a minute', async () => {
    const gap = fc.oneof(fc.integer({ min: SAMPLE_MS, max: MAX_GAP_MS }), fc.integer({ min: -90_000, max: 90_000 }));
    const samples = fc.array(fc.tuple(gap, fc.nat(3)), { maxLength: 60, size: 'max' });
    await fc.assert(
      fc.property(fc.integer({ min: 1e12, max: 2e12 }), samples, (start, samples) => {
        let [instances, expected] = [1, 0];
        const records = [];
        const clock = meterAt(start, () => Array(instances).fill({ ...CART, instances: 1 }), records);
        for (const [gapMs, next] of samples) {
          if (gapMs > 0 && gapMs <= MAX_GAP_MS) expected += gapMs * Math.min(instances, next);
          [clock.at, instances] = [clock.at + gapMs, next];
          clock.fire();
        }
        clock.meter.stop();
        expect(totalOf(records)).toBe(expected);
        for (const { at, instanceMs } of records) expect(instanceMs).toBeLessThanOrEqual(3 * (60_000 - (at % 60_000)));
      }),
    );
  });

  test('are not counted by a leader for the time in which it was frozen and another led', () => {
    const [records, census] = [[], () => [{ ...CART, instances: 2 }]];
    const first = meterAt(0, census, records);
    first.at = 1000;
    first.fire();
    const second = meterAt(16_000, census, records);
    [first.at, second.at] = [18_000, 18_000];
    for (const { meter } of [first, first, second]) meter.stop();
    expect(records).toEqual([
      { ...CART, at: 0, instanceMs: 2000 },
      { ...CART, at: 16_000, instanceMs: 4000 },
    ]);
  });
});

test("a call's lines are bounded, are never another call's, and grow by its instance's last words", async () => {
  const entry = fc.record({
    callId: fc.constantFrom('mine', 'other', undefined),
    text: fc.constantFrom(1, 1, 1, 8000).map((length) => 'é'.repeat(length)),
  });
  await fc.assert(
    fc.property(fc.array(entry, { maxLength: 400, size: 'max' }), (printed) => {
      const time = new Date(1000).toISOString();
      const entries = printed.map(({ callId, text }) => ({
        callId,
        text: `${callId} ${text}`,
        time,
        stream: 'stdout',
      }));
      entries.push({ text: 'The instance ended.', time, stream: 'platform' });
      const [before, after] = [false, true].map((hasEnded) =>
        linesOfCall(entries, { callId: 'mine', from: 1000, to: 1000 }, { tagsLines: true, hasEnded }),
      );
      const bytes = ({ lines }) => Buffer.byteLength(lines.map(({ text }) => text).join(''));
      expect(before.lines.length + before.omitted).toBe(printed.filter(({ callId }) => callId === 'mine').length);
      expect([bytes(before) <= OWN_LINES.bytes, before.lines.length <= OWN_LINES.lines]).toEqual([true, true]);
      expect(bytes(after)).toBeLessThanOrEqual(OWN_LINES.bytes + LAST_WORDS.bytes);
      expect(after.lines.length).toBeGreaterThan(before.lines.length);
      expect(after.lines.some(({ text }) => text.startsWith('other'))).toBe(false);
    }),
    { numRuns: 20 },
  );
});

describe('with pods', () => {
  let [cluster, clock, driver, fleets, failedCalls, kept, printed, reads] = [];

  beforeEach(async () => {
    [cluster, clock, kept, printed, reads] = [new FakeCluster(), new ManualClock(), [], [], 0];
    jest.spyOn(FetcherClient.prototype, 'claim').mockResolvedValue(true);
    jest.spyOn(FetcherClient.prototype, 'release').mockResolvedValue();
    const { client } = cluster;
    client.stream = async function* () {
      reads++;
      if (cluster.all('pods').length > 0) yield printed.join('');
    };
    driver = await PodDriver.open({ client, policy, clock, log: silentLogger });
    const logs = new LogStore({ bytesPerFunction: 2 ** 20, totalBytes: 2 ** 20 }, clock);
    failedCalls = new FailedCalls({ logs, usage: { logs: (one) => kept.push(one) }, registry: new Registry(), clock });
    const heard = {
      onOutput: (definition, ...line) => logs.append(objectKey(definition), ...line),
      onInstanceEnded: (_fn, _seconds, instance) => failedCalls.onEnded(instance),
      onFailedCall: (...failure) => failedCalls.onFailed(...failure),
    };
    const observer = new Proxy(heard, { get: (_, name) => heard[name] ?? (() => {}) });
    const routers = { broadcast() {}, caughtUp: async () => {}, awaitRelease: (_, done) => clock.after(0, done) };
    fleets = new Fleets({ driver, routers, observer, clock, capacity: new Capacity(9), inputExists: () => true });
  });

  afterEach(async () => {
    fleets.stop(0);
    await driver.close();
    jest.restoreAllMocks();
  });

  const pass = (ms) => letPass(clock, ms);

  /** A pool of this size, of which the function then takes the first pod. */
  async function serve(definition, env = environment(OWN), size = 1) {
    const template = driver.templateFor(env, { fn: definition, variables: {}, environmentVariables: {} });
    const parts = { code: { sha256: 'a' }, entryPoint: '', variables: {}, files: [], streaming: false, madeFrom: [] };
    const outcome = withId({ function: definition.metadata, template, ...parts, ...termsOf(definition, env) });
    driver.setPools([{ template, size }]);
    const pods = Array.from({ length: size }, (_, index) => {
      const { metadata, spec } = extraPod(template, `p${index}`);
      const labels = { ...metadata.labels, 'pod-template-hash': 'h' };
      return cluster.run({ metadata: { ...metadata, labels }, spec }, { ready: index < 2 });
    });
    await pass();
    fleets.apply({ fn: definition, inputs: [], outcome }, true);
    await pass();
    return pods[0];
  }

  const print = (text, callId) =>
    printed.push(`${new Date(clock.now()).toISOString()} ${callId ? callTag(callId) : ''}${text}\n`);
  const texts = ({ lines }) => lines.map(({ text }) => text);
  function fail(pod, fields = {}) {
    const call = { callId: mintCallId(clock.now()), elapsedMs: 100, isUnanswered: false, ...fields };
    fleets.onMessage({}, { type: 'failed', functionUid: UID, instanceId: pod.metadata.name, ...call });
    return call.callId;
  }

  test.each([
    ['a retained pod and ready spares', { retainPods: 2 }, {}, ['cart 1x300', 'pool:node 1x300']],
    ['no pod that only lingers', {}, {}, ['pool:node 1x300']],
    [
      'a shared pod once',
      { retainPods: 1 },
      { allowedFunctionsPerContainer: 'infinite', runtime: { image: STOCK } },
      ['pool:node 1x300'],
    ],
  ])('what counts as kept: %s', async (_, spec, environmentSpec, expected) => {
    const env = environment(OWN, { resources: { limits: { memory: '300Mi' } }, ...environmentSpec });
    await serve(fn(spec), env, environmentSpec.allowedFunctionsPerContainer ? 1 : 3);
    expect(fleets.get('shop/cart').roster.announcement().serving).toMatchObject([{ memoryMb: 300 }]);
    const census = [...keptWarm(fleets.values(), driver.readyPools())];
    expect(census.map((each) => `${each.function} ${each.instances}x${each.memoryMb}`)).toEqual(expected);
  });

  test('a flood of failures costs a reading a second, and only so many are kept', async () => {
    const pod = await serve(fn());
    for (let tick = 0; tick < 8; tick++) {
      for (let count = 0; count < 200; count++) print('oops', count === 0 ? fail(pod) : void fail(pod));
      await pass(TICK_MS);
    }
    await pass(READ_AGAIN_MS);
    expect(reads).toBe(3);
    expect(kept.length).toBe(CALLS_PER_FUNCTION.burst + Math.floor(CALLS_PER_FUNCTION.perSecond * 1.75));
    expect(texts(kept[0])).toEqual(['oops']);
  });

  test.each(['before', 'after'])('an out-of-memory kill explains a call that is reported %s it', async (when) => {
    const pod = await serve(fn());
    print('loaded');
    await pass(5000);
    const callId = mintCallId(clock.now());
    print('allocating', callId);
    print('not mine', mintCallId(clock.now()));
    if (when === 'before') fail(pod, { callId, isUnanswered: true });
    await pass(when === 'before' ? 3000 : 0);
    print('heap is full');
    cluster.run(pod, { state: { terminated: { reason: 'OOMKilled', exitCode: 137 } } });
    await pass();
    if (when === 'after') fail(pod, { callId, isUnanswered: true });
    await pass(TICK_MS);
    const whole = ['allocating', 'heap is full', 'The instance ran out of memory.'];
    expect([kept.map(texts), cluster.all('pods')]).toEqual([when === 'before' ? [['allocating'], whole] : [whole], []]);
  });

  test('a pod that is retired at once is read first', async () => {
    const pod = await serve(fn());
    print('last call', fail(pod));
    fleets.get('shop/cart').roster.endAll(0);
    await pass();
    expect(cluster.all('pods')).toEqual([]);
    await pass(TICK_MS);
    expect(kept.map(texts)).toEqual([['last call']]);
  });

  test("a stock runtime's call gets the lines of its time, and says so", async () => {
    const pod = await serve(fn(), environment(STOCK));
    print('long before');
    await pass(5000);
    print('Traceback');
    await pass(2000);
    fail(pod, { elapsedMs: 2000 });
    await pass(TICK_MS);
    expect(kept[0].lines).toMatchObject([
      { stream: 'platform', text: expect.stringContaining('does not mark lines') },
      { stream: 'stdout', text: 'Traceback' },
    ]);
  });

  test('many instances are read a few at a time, and a namespace keeps only so many bytes', async () => {
    const text = 'x'.repeat(8000);
    const read = () => [...entries.values()];
    const entries = new Map();
    const usage = { logs: (one) => kept.push(one) };
    const calls = new FailedCalls({ logs: { read }, usage, registry: new Registry(), clock });
    for (let index = 0; index < 300; index++) {
      const [id, callId] = [`pod-${index}`, mintCallId(clock.now())];
      for (const line of [1, 2, 3, 4]) entries.set(`${id}/${line}`, { instance: id, callId, text, time: '' });
      const instance = { id, refuses: true, collectOutput: async () => void reads++ };
      calls.onFailed({ metadata: { ...fn().metadata, uid: id } }, instance, { instanceId: id, callId, elapsedMs: 1 });
    }
    await pass(TICK_MS);
    expect([reads, kept.length]).toEqual([READINGS_PER_TICK, READINGS_PER_TICK]);
    calls.stop();
    expect(kept.length).toBe(Math.floor(BYTES_PER_NAMESPACE.burst / (4 * 8064)));
  });
});
