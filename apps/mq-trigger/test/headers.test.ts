import { describe, expect, test } from '@jest/globals';
import * as fc from 'fast-check';
import { callHeaders } from '../src/delivery/headers.ts';
import { errorRecord, responseRecord } from '../src/delivery/records.ts';

const BINDING = { namespace: 'shop', name: 'billing', brokerType: 'kafka', topic: 'orders' };
const pairs = (headers) => Object.entries(headers).map(([name, value]) => [name, Buffer.from(value)]);
const texts = ({ headers }) => headers.map(([name, value]) => [name, Buffer.from(value).toString()]);
const listOf = (message, binding) =>
  callHeaders({ ...BINDING, ...binding }, { partition: '3', offset: '9', ...message }, 1);

/** As a server would read them. It throws on what HTTP cannot carry. */
function headersOf(message, binding?) {
  const [list, headers] = [listOf(message, binding), new Headers()];
  for (let index = 0; index < list.length; index += 2) headers.append(list[index], list[index + 1]);
  return Object.fromEntries(headers);
}
const attributesOf = (...args) =>
  Object.fromEntries(Object.entries(headersOf(...args)).filter(([name]) => /^ce-/.test(name)));

describe("a message's key and headers", () => {
  test('cannot pass for those of the platform or the connection, but may repeat', () => {
    const forged = { 'X-Fission-Invoke-Mode': 'async', x_isomer_token: 'a', Host: 'b', 'keda-topic': 'c' };
    const headers = [...pairs({ trace: 'é', ...forged, 'a b': 'c', d: '\n' }), ...pairs({ trace: '2' })];
    const plain = headersOf({}, { isKeda: true });
    expect(headersOf({ headers }, { isKeda: true })).toEqual({ ...plain, trace: 'Ã©, 2' });
  });

  test('any key survives', async () => {
    const property = fc.property(fc.uint8Array(), (key) => {
      const sent = headersOf({ key })['x-fission-mqtrigger-key'];
      expect(sent).toMatch(/^[!-~]*$/);
      expect([...Buffer.from(unescape(sent), 'latin1')]).toEqual([...key]);
    });
    await fc.assert(property);
  });

  test('whatever they are, they make a request that a server takes', async () => {
    const bytes = fc.oneof(
      fc.uint8Array(),
      fc.nat(20_000).map((size) => Buffer.alloc(size, 'a')),
    );
    const name = fc.oneof(fc.string(), fc.constantFrom('ce_id', 'ce-x', 'cloudEvents:y', 'content-type', 'a'));
    const headers = fc.array(fc.tuple(name, bytes), { maxLength: 300, size: 'medium' });
    const message = fc.record({ key: bytes, headers, publishedAt: fc.double() });
    const property = fc.property(message, (given) => {
      expect(headersOf(given)['ce-specversion']).toBe('1.0');
      expect(listOf(given).join(': ').length).toBeLessThan(14 * 1024);
    });
    await fc.assert(property, { numRuns: 40 });
  });

  test('what does not fit is counted, and never cut', () => {
    const big = 'x'.repeat(20_000);
    const sent = headersOf({ key: Buffer.from(big), headers: pairs({ big, small: 'y' }) });
    expect(sent).toEqual({ ...headersOf({}), small: 'y', 'x-fission-mqtrigger-omitted': '2' });
  });
});

test("a trigger of kind keda also has the connectors' headers", () => {
  const binding = { isKeda: true, errorTopic: 'failed' };
  const expected = { 'keda-topic': 'orders', 'keda-response-topic': '', 'keda-error-topic': 'failed' };
  expect(headersOf({}, binding)).toMatchObject({ ...expected, 'keda-source-name': 'billing' });
  const nats = { topic: 'orders', resptopic: '', errortopic: 'failed', 'source-name': 'billing' };
  expect(headersOf({}, { ...binding, brokerType: 'nats-jetstream' })).toMatchObject(nats);
  expect(headersOf({})).not.toHaveProperty('keda-topic');
});

test.each([
  [{}, {}, 'a/spec'],
  [{ brokerType: 'rabbitmq', isKeda: true }, {}, 'a/spec'],
  [{ contentType: undefined }, {}, 'a/own'],
  [{ isKeda: true }, {}, 'a/own'],
  [{}, { ce_specversion: '1.0' }, 'a/own'],
])('with %j and headers %j, the content type is %s', (binding, extra, expected) => {
  const headers = pairs({ 'Content-Type': 'a/own', ...extra });
  expect(headersOf({ headers }, { contentType: 'a/spec', ...binding })['content-type']).toBe(expected);
});

describe('as a CloudEvent', () => {
  test('a plain message is named by its place', () => {
    expect(attributesOf({ publishedAt: 1000 })).toEqual({
      'ce-specversion': '1.0',
      'ce-id': '3/9',
      'ce-source': '/apis/fission.io/v1/namespaces/shop/messagequeuetriggers/billing#orders',
      'ce-type': 'io.fission.mqtrigger.kafka',
      'ce-time': '1970-01-01T00:00:01.000Z',
    });
  });

  test.each([
    ['ce_', 'é 5%'],
    ['cloudEvents_', 'é 5%'],
    ['cloudEvents:', 'é 5%'],
    ['ce-', '%C3%A9%205%25'],
  ])("a producer's own keeps its %s attributes", (prefix, subject) => {
    const given = { specversion: '1.0', id: 'e1', source: '/s', type: 't', subject };
    const named = (start, values) =>
      Object.fromEntries(Object.entries(values).map(([name, value]) => [start + name, value]));
    const expected = named('ce-', { ...given, subject: '%C3%A9%205%25' });
    expect(attributesOf({ headers: pairs(named(prefix, given)), publishedAt: 1000 })).toEqual(expected);
  });

  test('a structured one is left as it is', () => {
    const contentType = 'application/cloudevents+json';
    expect(attributesOf({ contentType }, { contentType: 'application/json' })).toEqual({});
  });
});

test("a response record has the function's headers, and not the platform's", () => {
  const platform = { date: 'now', 'x-isomer-call-id': 'c1', 'content-length': '2', connection: 'close' };
  const reply = { headers: { ...platform, 'set-cookie': ['a', 'b'], 'ce-subject': '%C3%A9' } };
  const expected = [
    ['Set-Cookie', 'a'],
    ['Set-Cookie', 'b'],
    ['ce_subject', 'é'],
  ];
  expect(texts(responseRecord(BINDING, reply))).toEqual(expected);
});

test('an error record that fails again tells of the last failure, and counts', () => {
  const place = { partition: '3', offset: '9' };
  const fail = (message, status) =>
    errorRecord(BINDING, { ...message, ...place }, { reason: 'r', attempts: 2, reply: { status } });
  const once = fail({ headers: pairs({ trace: 'a' }) }, 500);
  const twice = fail(once, 400);
  expect(twice.headers).toHaveLength(once.headers.length);
  const expected = {
    trace: 'a',
    MessageSource: 'orders',
    RecycleCounter: '2',
    'X-Fission-MQTrigger-Error-Status': '400',
  };
  expect(Object.fromEntries(texts(twice))).toMatchObject(expected);
});
