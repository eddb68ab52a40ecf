import { askRouter } from '@isomer/platform-client/durable';
import { InvalidArgumentError } from 'commander';
import { command, type Group } from '../framework/command.ts';
import { type Flag, integer, required, text } from '../framework/flags.ts';
import { readPayload } from '../input/payload.ts';
import { previewOf } from '../output/bytes.ts';
import { outputFlag, show, tableIn } from '../output/formats.ts';
import { type Column, formatAge } from '../output/table.ts';
import { BUILT_IN_TOPICS } from '../resources/async-flags.ts';
import { refuseMissingNamespace } from '../resources/store.ts';

interface TopicEvent {
  seq: number;
  /** Its content type. */
  type?: string;
  /** Base64. */
  payload?: string;
  at: string;
}

const MAX_PEEK = 100;
/** The router hangs up on a body far above this, and its refusal is then lost. */
const MAX_EVENT_BYTES = 1024 * 1024;

const topicFlag = { topic: required(text('topic', "the topic's name", { positional: true })) };

const contentType: Flag<string> = {
  placeholder: 'type',
  help: 'the Content-Type that a function gets it with (default: application/json)',
  parse(value) {
    if (/^[ -~]*$/.test(value)) return value;
    throw new InvalidArgumentError('Expected a media type such as text/plain.');
  },
};

const publish = command({
  name: 'publish',
  summary: 'Publish one event',
  details: 'A topic needs no creating. Without --data or --data-file, the event is read from standard input.',
  examples: [
    `topic publish --topic orders --data '{"id":7}'`,
    'topic publish photos --content-type image/png --data-file cat.png',
    'topic publish shop.orders --mqtype kafka --data-file order.json',
  ],
  flags: {
    ...topicFlag,
    data: text('text', 'the event'),
    'data-file': text('file', 'a file that holds the event; - for standard input'),
    'content-type': contentType,
    mqtype: text('type', "statestore for the built-in topics (default), or kafka for the platform's own Kafka"),
  },
  async run(session, flags) {
    const { topic, 'content-type': type = 'application/json' } = flags;
    const mqtype = flags.mqtype?.toLowerCase() || BUILT_IN_TOPICS;
    const target = await session.targetToChange();
    const given = { text: flags.data, file: flags['data-file'] };
    await refuseMissingNamespace(target);
    await askRouter(target, {
      method: 'POST',
      path: '/v1/eventing/topic/publish',
      query: { topic, mqtype },
      headers: type ? { 'content-type': type } : {},
      body: await readPayload(session.host.streams, 'data', given, MAX_EVENT_BYTES),
    });
    // The router only stores it. mq-trigger takes it to Kafka, and tries for hours if that is away.
    if (mqtype === 'kafka') return target.terminal.result(`queued for topic "${topic}" of the platform's Kafka`);
    target.terminal.result(`published to topic "${topic}" in namespace "${target.namespace}" (${mqtype})`);
  },
});

const columns: Column<TopicEvent>[] = [
  { title: 'SEQ', value: ({ seq }) => seq },
  { title: 'TYPE', value: ({ type }) => type },
  { title: 'AGE', value: ({ at }) => formatAge(at) },
  { title: 'AT', value: ({ at }) => at, wide: true },
  { title: 'PAYLOAD', value: ({ payload }) => previewOf(payload) },
];

const peek = command({
  name: 'peek',
  summary: "Show a built-in topic's newest events, without taking them from any trigger",
  details: 'The table shortens long events. With -o json they are whole, in base64.',
  examples: ['topic peek --topic orders', 'topic peek failed-orders --limit 100 -o json'],
  flags: {
    ...topicFlag,
    limit: integer('count', `how many, up to ${MAX_PEEK} (default: 10)`, { min: 1, max: MAX_PEEK }),
    ...outputFlag,
  },
  async run(session, { topic, limit, output }) {
    const target = await session.target();
    const question = { path: '/v1/eventing/topic/peek', query: { topic, limit } };
    const found = await askRouter<{ head: number; events: TopicEvent[] }>(target, question);
    await show(target.terminal, output, found, () => tableIn(output, columns, found.events));
    if (found.events.length > 0) return;
    const expired = found.head > 0 ? ` Its last was number ${found.head}.` : '';
    target.terminal.progress(`Topic "${topic}" in namespace "${target.namespace}" holds no events.${expired}`);
  },
});

export const topic: Group = { commands: [publish, peek] };
