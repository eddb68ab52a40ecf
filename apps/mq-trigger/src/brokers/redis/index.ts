import { bufferOf } from '../bytes.ts';
import { type QueuesContext, queueDriver } from '../queues/broker.ts';
import { ackWaitOf } from '../queues/settings.ts';
import { send, serverOf } from './connect.ts';
import { forgetList, ListSource } from './list.ts';
import { fieldsOf, forgetGroup, StreamSource } from './stream.ts';

function prepare(context: QueuesContext) {
  const { secrets, newLink } = serverOf(context);
  const options = { ...context, link: newLink(), newLink, ackWaitMs: ackWaitOf(context.connection) };
  return { options, link: options.link, shared: { secrets, close: () => options.link.close() } };
}

/** Lists. Producers add to the right end, as we do. */
export const open = queueDriver('redis', (context) => {
  const { options, link, shared } = prepare(context);
  return {
    ...shared,
    source: (binding, stopping) => new ListSource(options, binding, stopping),
    publish: async (list, { payload }) => send(await link.get(), ['RPUSH', list, bufferOf(payload)]),
    forget: (binding) => forgetList(options, binding),
  };
});

export const openStreams = queueDriver('redis-streams', (context) => {
  const { options, link, shared } = prepare(context);
  return {
    ...shared,
    source: (binding, stopping) => new StreamSource(options, binding, stopping),
    publish: async (stream, message) =>
      send(await link.get(), ['XADD', stream, '*', ...fieldsOf(context.connection, message)]),
    forget: (binding) => forgetGroup(options, binding),
  };
});
