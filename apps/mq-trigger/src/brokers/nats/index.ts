import { describeError, PlatformError } from '@isomer/service';
import { unlessAborted } from '@isomer/service/abort';
import type { Binding } from '../../triggers/binding.ts';
import type { OutgoingMessage } from '../broker.ts';
import { BROKER_REASONS, type Connection, invalid } from '../driver.ts';
import { queueDriver } from '../queues/broker.ts';
import { ackWaitOf, defaultName, refuseLoop } from '../queues/settings.ts';
import { apiCodeOf, apiOf, isUnheard, linkTo, type NatsLink, publisherOf, refusal } from './connect.ts';
import { Durable, type Wanted } from './consumer.ts';
import { headersFor, isFilter, isSubject, matches } from './messages.ts';
import { NatsSource } from './source.ts';
import { MAX_HEADER_BYTES } from './transport.ts';

const API_CODES = { messageTooLarge: 10054, storeFailed: 10077, noResources: 10023, accountFull: 10002 };

function nameIn(connection: Connection, key: string): string | undefined {
  const name = connection.get(key);
  if (name === undefined || /^[^\s.*>/\\]{1,200}$/.test(name)) return name;
  throw invalid(`${key} must be at most 200 characters, without spaces or any of . * > / \\`);
}

async function publish(link: NatsLink, subject: string, message: OutgoingMessage): Promise<void> {
  if (!isSubject(subject)) throw invalid(`"${subject}" is not a subject to publish on: it has a space or a wildcard.`);
  const { client, wire } = await link.get();
  const headers = headersFor(message);
  const headerBytes = Buffer.byteLength(String(headers));
  const tooLarge = () =>
    new PlatformError(BROKER_REASONS.tooLarge, `NATS takes no message this large on "${subject}".`);
  const maxBytes = client.info?.max_payload ?? 0;
  if (headerBytes >= MAX_HEADER_BYTES || headerBytes + message.payload.length > maxBytes) throw tooLarge();
  try {
    await unlessAborted(publisherOf(client).publish(subject, message.payload, { headers }), wire.lost);
  } catch (error) {
    if (isUnheard(error)) {
      throw new PlatformError(BROKER_REASONS.noTopic, `JetStream has no stream with subject "${subject}". Create it.`);
    }
    const code = apiCodeOf(error);
    if (code === API_CODES.messageTooLarge) throw tooLarge();
    if (code === API_CODES.storeFailed || code === API_CODES.noResources || code === API_CODES.accountFull) {
      throw new PlatformError(
        BROKER_REASONS.full,
        `JetStream stores nothing more on "${subject}": ${describeError(error)}.`,
      );
    }
    throw refusal(error, `publish on "${subject}"`);
  }
}

export const open = queueDriver('nats-jetstream', (context) => {
  const { connection, limits, log } = context;
  const { link, secrets } = linkTo(context);
  const [stream, name, ackWaitMs] = [
    nameIn(connection, 'stream'),
    nameIn(connection, 'consumer'),
    ackWaitOf(connection),
  ];

  function wantedFor(binding: Binding): Wanted {
    const own = { trigger: `${binding.namespace}/${binding.name}`, subject: binding.topic };
    return { ...own, stream, name: name ?? defaultName(binding), ackWaitMs, isOrdered: limits.concurrent === 1 };
  }

  return {
    secrets,
    source(binding, stopping) {
      const wanted = wantedFor(binding);
      const check = () => {
        if (!isFilter(wanted.subject)) throw invalid('topic must be a NATS subject, such as orders.new or orders.*');
        refuseLoop(binding, (output) => matches(wanted.subject, output));
        return wanted;
      };
      return new NatsSource(link, check, stopping, context);
    },
    publish: (subject, message) => publish(link, subject, message),
    async forget(binding) {
      const wanted = wantedFor(binding);
      // A consumer that the user named keeps the place for a trigger that is made again.
      if (wanted.name !== defaultName(binding) || !isFilter(wanted.subject)) return;
      await new Durable(await apiOf((await link.get()).client), wanted, log).remove();
    },
    close: () => link.close(),
  };
});
