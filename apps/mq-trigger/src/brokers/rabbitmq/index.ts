import { queueDriver } from '../queues/broker.ts';
import { defaultName } from '../queues/settings.ts';
import { channelOn, replyCodeOf, serverOf } from './connect.ts';
import { publisherOn } from './publisher.ts';
import { RabbitSource } from './source.ts';

export const open = queueDriver('rabbitmq', (context) => {
  const { secrets, newLink } = serverOf(context);
  const [reading, writing] = [newLink(), newLink()];
  return {
    secrets,
    source: (binding, stopping) => new RabbitSource(reading, binding, stopping, context),
    publish: publisherOn(writing),
    async forget(binding) {
      const { client, wire } = await reading.get();
      const channel = await channelOn(wire, client.createChannel());
      try {
        await wire.answer(channel.deleteQueue(defaultName(binding), { ifEmpty: true, ifUnused: true }));
        await wire.answer(channel.close());
      } catch (error) {
        // Another replica has yet to stop, or we were never allowed the queue. It expires by itself.
        if (replyCodeOf(error) === undefined) throw error;
      }
    },
    close() {
      reading.close();
      writing.close();
    },
  };
});
