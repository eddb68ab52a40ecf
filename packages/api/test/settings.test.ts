import { expect, test } from '@jest/globals';
import * as fc from 'fast-check';
import { functionSettings, parseDuration, parseQuantity, poolSize, triggerMethods } from '../src/index.ts';

const settingsOf = (spec, ExecutionStrategy) =>
  functionSettings({ spec: { ...spec, InvokeStrategy: { ExecutionStrategy } } });

test('empty and absent settings have the same defaults', () => {
  const defaults = {
    executorType: 'poolmgr',
    timeoutSeconds: 60,
    idleSeconds: 120,
    specializationSeconds: 120,
    concurrency: 500,
    requestsPerPod: 1,
    onceOnly: false,
    retainPods: 0,
    minScale: 0,
    maxScale: 1,
    streaming: undefined,
  };
  expect(settingsOf({})).toEqual(defaults);
  expect(
    settingsOf(
      { functionTimeout: 0, concurrency: 0, requestsPerPod: -1 },
      { ExecutorType: '', SpecializationTimeout: 5 },
    ),
  ).toEqual(defaults);
});

test('given settings count, an idle timeout of 0 included', () => {
  const spec = {
    idletimeout: 0,
    functionTimeout: 5,
    concurrency: 3,
    requestsPerPod: 4,
    retainPods: 2,
    onceOnly: true,
    streaming: {},
  };
  expect(settingsOf(spec, { ExecutorType: 'newdeploy', MinScale: 2, MaxScale: 6, SpecializationTimeout: 300 })).toEqual(
    {
      executorType: 'newdeploy',
      timeoutSeconds: 5,
      idleSeconds: 0,
      specializationSeconds: 300,
      concurrency: 3,
      requestsPerPod: 4,
      onceOnly: true,
      retainPods: 2,
      minScale: 2,
      maxScale: 6,
      streaming: { idleSeconds: 60, maxDurationSeconds: 0 },
    },
  );
  expect(settingsOf({}, { ExecutorType: 'container' }).idleSeconds).toBe(60);
});

test.each([
  [1, 9, 3],
  [2, 0, 3],
  [3, undefined, 3],
  [3, 0, 0],
  [3, 9, 9],
])('version %i with poolsize %s keeps %i warm', (version, poolsize, size) => {
  expect(poolSize({ spec: { version, poolsize } })).toBe(size);
});

test('method is added to methods', () => {
  expect(triggerMethods({ spec: { methods: ['GET'], method: 'PUT' } })).toEqual(['GET', 'PUT']);
  expect(triggerMethods({ spec: { methods: ['GET'], method: 'GET' } })).toEqual(['GET']);
  expect(triggerMethods({ spec: { method: '' } })).toEqual([]);
});

test.each([
  ['128Mi', 2 ** 27],
  ['1.5Gi', 1.5 * 2 ** 30],
  ['128M', 128e6],
  ['250m', 0.25],
  ['9m', 0.009],
  ['1e3', 1000],
  ['1E', 1e18],
  ['.5', 0.5],
  [2, 2],
])('the quantity %j is %d', (text, value) => {
  expect(parseQuantity(text)).toBe(value);
});

test.each(['', 'Mi', '128MB', '1K', '1 Mi', '0x10', '1e999', Number.NaN])('%j is not a quantity', (text) => {
  expect(parseQuantity(text)).toBeUndefined();
});

test.each([
  ['0', 0],
  ['1h30m', 5_400_000],
  ['1.5s', 1500],
  ['-2ms', -2],
  ['500µs', 0.5],
  ['.5m', 30_000],
])('the duration %j is %d ms', (text, ms) => {
  expect(parseDuration(text)).toBe(ms);
});

test.each(['', '5', '1d', 's', '1s ', '1h30', '1.2.3s', '1constructor', '9999999h'])('%j is not a duration', (text) => {
  expect(parseDuration(text)).toBeUndefined();
});

test('a duration is the sum of its terms', async () => {
  const units = { ms: 1, s: 1000, m: 60_000, h: 3_600_000 };
  const terms = fc.array(fc.tuple(fc.nat(200), fc.constantFrom(...Object.keys(units))), { minLength: 1 });
  await fc.assert(
    fc.property(terms, (list) => {
      expect(parseDuration(list.flat().join(''))).toBe(
        list.reduce((sum, [count, unit]) => sum + count * units[unit], 0),
      );
    }),
  );
});
