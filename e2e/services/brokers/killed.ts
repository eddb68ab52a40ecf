import { eventually } from '@isomer/service/testing';
import { expect } from '@jest/globals';
import type { OpenBroker } from '../../../apps/mq-trigger/src/brokers/driver.ts';
import type { BrokerFixture } from './fixture.ts';
import { createTrigger, messagesOf, textOf } from './harness.ts';

const soon = (check) => eventually(check, 50_000);

/**
 * Kills the server with a call in hand, and starts it again. A trigger must say so, lose nothing, and go on by itself.
 * A restart takes long, so the fault test has this one for its own, through `whileDown`.
 */
export async function outlastsKill(fixture: BrokerFixture, open: OpenBroker, whileDown = async () => {}) {
  const gate = Promise.withResolvers();
  const answer = ({ text }) => (text === 'b' ? gate.promise : [200, text]);
  await using trigger = await createTrigger(fixture, open, { outputs: true, answer });
  await trigger.produce(messagesOf(['a', 'b', 'c']));
  const { subscription } = trigger.replica();
  await soon(() => expect(trigger.texts()).toEqual(['a', 'b']));
  await fixture.kill();
  try {
    gate.resolve([200, 'b']);
    await whileDown();
    await soon(() => expect(subscription.obstacle).toBeDefined());
  } finally {
    await fixture.start();
  }
  await trigger.produce(messagesOf(['d']));
  await soon(async () => {
    const replies = await fixture.read(trigger.respTopic);
    expect(new Set(replies.map(({ payload }) => textOf(payload)))).toEqual(new Set('abcd'));
  });
  await soon(() => expect(subscription.obstacle).toBeUndefined());
}
