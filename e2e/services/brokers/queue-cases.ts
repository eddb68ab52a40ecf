// What NATS, Redis and RabbitMQ promise beyond the conformance suite.
import { setTimeout as delay } from 'node:timers/promises';
import { eventually } from '@isomer/service/testing';
import { expect, test } from '@jest/globals';
import { HOST } from '../daemon.ts';
import { createTrigger, messagesOf, numbered } from './harness.ts';

export const NEVER = new Promise(() => {});
export const soon = (check) => eventually(check, 30_000);
export const called = (trigger, texts) => soon(() => expect(trigger.texts()).toEqual(texts));
export const shows = ({ subscription }, reason, text = '') =>
  soon(() => expect(subscription.obstacle).toEqual({ reason, message: expect.stringContaining(text) }));
export const isWell = ({ subscription }) =>
  soon(() => expect([subscription.state.isReading, subscription.obstacle]).toEqual([true, undefined]));

export function queueCases({ open, fixture, name = 'queues' }): void {
  const create = (options?) => createTrigger(fixture(), open, options);
  const each = (title, run) => test.concurrent(`${name}: ${title}`, run);

  each('three replicas have one message in hand between them, in order', async () => {
    let [running, most] = [0, 0];
    const answer = async () => {
      most = Math.max(most, ++running);
      await delay(5);
      running--;
      return 204;
    };
    await using trigger = await create({ answer });
    const replicas = [trigger.replica(), trigger.replica(), trigger.replica()];
    await soon(() => expect(replicas.some(({ subscription }) => subscription.state.isReading)).toBe(true));
    await trigger.produce(messagesOf(numbered(60)));
    await called(trigger, numbered(60));
    expect(most).toBe(1);
  });

  each('with `concurrent`, each replica has that many, and keeps them past the timeout', async () => {
    const gate = Promise.withResolvers();
    await using trigger = await create({ answer: () => gate.promise });
    await trigger.produce(messagesOf(numbered(5)));
    const settings = { ...trigger.metadata, concurrent: '3' };
    const replicas = [trigger.replica({ settings }), trigger.replica({ settings })];
    await soon(() => expect(trigger.calls).toHaveLength(5));
    await delay(fixture().timeoutMs * 1.5);
    gate.resolve(204);
    await Promise.all(replicas.map((replica) => replica.stop()));
    expect(trigger.texts().sort()).toEqual(numbered(5));
  });

  each('what a replica held when it lost the broker for good goes to another, first', async () => {
    await using trigger = await create({ answer: () => (trigger.calls.length === 1 ? NEVER : 204) });
    await trigger.produce(messagesOf(['a', 'b']));
    const first = trigger.replica();
    await called(trigger, ['a']);
    first.broker.close();
    trigger.replica();
    await called(trigger, ['a', 'a', 'b']);
    expect(trigger.calls[1].headers['ce-id']).toBe(trigger.calls[0].headers['ce-id']);
  });

  each('TLS is verified against the private CA, and the client shows its certificate', async () => {
    const { ca, otherCa, cert, key } = fixture().certificates;
    const resolve = async () => [{ address: HOST, family: 4 }];
    await using trigger = await create({ outputs: true, answer: () => [200, 'sealed'] });
    await trigger.produce(messagesOf(['a']));
    const over = (host, more) =>
      trigger.replica({ settings: { ...fixture().overTls(host), cert, key, ...more }, resolve });
    await Promise.all([
      shows(over(HOST, { ca: otherCa, unsafeSsl: 'true' }), 'CertificateInvalid'),
      shows(over(HOST, {}), 'CertificateInvalid'),
      shows(over('another.test', { ca }), 'CertificateInvalid', 'another.test'),
    ]);
    expect(trigger.calls).toEqual([]);
    over(HOST, { 'ca.crt': ca });
    await soon(async () => expect(await fixture().read(trigger.respTopic)).toHaveLength(1));
  });

  each('a message too large to read is named, and stays at the broker', async () => {
    await using trigger = await create();
    const payload = Buffer.alloc(1_200_000, 'x');
    await trigger.produce([{ payload }]);
    const cramped = trigger.replica({ settings: { ...trigger.metadata, concurrent: '100' } });
    await shows(cramped, 'MessageTooLarge', 'Lower concurrent');
    await cramped.stop();
    trigger.replica();
    await soon(() => expect(trigger.calls.map(({ bytes }) => bytes.length)).toEqual([payload.length]));
  });
}
