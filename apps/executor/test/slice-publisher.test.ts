import { setImmediate as nextTurn } from 'node:timers/promises';
import { silentLogger } from '@isomer/service';
import { ManualClock } from '@isomer/service/testing';
import { beforeEach, expect, jest, test } from '@jest/globals';
import { SlicePublisher, WRITE_DELAY_MS } from '../src/slice-publisher.ts';
import { fn } from './support/objects.ts';

const CREATE_DELAY_MS = 250;
const member = { address: { id: 'a', host: '192.0.2.1', port: 8888, slots: 1 }, instance: {} };

let [client, clock, slices] = [];

beforeEach(() => {
  client = { create: jest.fn(async () => {}), delete: jest.fn(async () => {}) };
  clock = new ManualClock();
  slices = new SlicePublisher(client, { clock, log: silentLogger }, CREATE_DELAY_MS);
});

/** Returns how many slices have been created and deleted by then. */
async function writesAfter(ms) {
  await clock.advance(ms);
  for (let turn = 0; turn < 10; turn++) await nextTurn();
  return [client.create.mock.calls.length, client.delete.mock.calls.length];
}

test('a slice is removed sooner than it is created', async () => {
  slices.publish(fn(), [member]);
  expect([await writesAfter(CREATE_DELAY_MS - 1), await writesAfter(1)]).toEqual([
    [0, 0],
    [1, 0],
  ]);
  slices.publish(fn(), []);
  expect(await writesAfter(WRITE_DELAY_MS)).toEqual([1, 1]);
});

test('an instance that goes before its slice is written costs no request', async () => {
  slices.publish(fn(), [member]);
  slices.publish(fn(), []);
  expect(await writesAfter(CREATE_DELAY_MS)).toEqual([0, 0]);
});

test('the slice of an instance that returns and goes again is still removed', async () => {
  slices.publish(fn(), [member]);
  await writesAfter(CREATE_DELAY_MS);
  for (const members of [[], [member], []]) slices.publish(fn(), members);
  expect(await writesAfter(CREATE_DELAY_MS)).toEqual([1, 1]);
});

test('a slice whose creation may have reached the API server is removed', async () => {
  client.create.mockRejectedValueOnce(new Error('the connection was reset'));
  slices.publish(fn(), [member]);
  await writesAfter(CREATE_DELAY_MS);
  slices.publish(fn(), []);
  expect(await writesAfter(CREATE_DELAY_MS)).toEqual([1, 1]);
});
