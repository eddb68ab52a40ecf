import { readLetters, redriveEach } from '@isomer/platform-client/dead-letters';
import { askRouter } from '@isomer/platform-client/durable';
import { ASYNC_QUEUE, type DeadLetter, type DeadLetterDetail, DLQ_PATHS } from '@isomer/protocol/async-calls';
import { isEventQueue } from '@isomer/protocol/event-triggers';
import { PlatformError } from '@isomer/service/errors';
import { type CommandSpec, command } from '../../framework/command.ts';
import { integer, repeated, required, text, toggle, type Values } from '../../framework/flags.ts';
import { outputFlag, serialize, showTable } from '../../output/formats.ts';
import { type Column, formatAge } from '../../output/table.ts';
import { counted } from '../../output/wording.ts';
import { checkName } from '../../resources/names.ts';
import { atMostOneOf, usageError } from '../../resources/shared-flags.ts';
import type { Target } from '../../target/target.ts';
import { fullId, idFlag } from './result.ts';

const DEFAULT_LIMIT = 100;
const selectionFlags = {
  name: text('name', "only this function's; with --queue timer or watch, this trigger's"),
  queue: text(
    'name',
    'timer, watch, or mq-egress-statestore for the messages that triggers failed on (default: asynchronous calls)',
  ),
};
const firstArgumentIsName = { name: { ...selectionFlags.name, positional: true } };

type Selection = Values<typeof selectionFlags>;

/** An empty name, as from an unset variable, must not come to mean every function. */
function queryOf({ name, queue }: Selection) {
  if (name !== undefined) checkName(name);
  if (name && queue && queue !== ASYNC_QUEUE && !isEventQueue(queue)) {
    throw usageError(`--name selects asynchronous calls, and queue "${queue}" holds none.`, 'Leave one of them out.');
  }
  return { function: name, queue: queue || undefined };
}

/** A whole id starts with its queue. */
const queueIn = (id: string | undefined) => (id?.includes('/') ? id.split('/')[0] : undefined);

function placeOf({ namespace }: Target, { name, queue }: Selection): string {
  const inQueue = queue && queue !== ASYNC_QUEUE ? `queue "${queue}" of ` : '';
  return `${name ? `of ${isEventQueue(queue) ? 'trigger' : 'function'} "${name}" ` : ''}in ${inQueue}namespace "${namespace}"`;
}

const columns: Column<DeadLetter>[] = [
  { title: 'ID', value: ({ id }) => id },
  {
    title: 'FUNCTION',
    value: (letter) =>
      letter.function ??
      (letter.trigger && `trigger:${letter.trigger}`) ??
      letter.topic?.replace(/^(?!trigger:)/, 'topic:'),
  },
  { title: 'REASON', value: ({ reason }) => reason },
  { title: 'ATTEMPTS', value: ({ attempts }) => attempts },
  { title: 'DIED', value: ({ diedAt }) => `${formatAge(diedAt)} ago` },
  { title: 'ENQUEUED', value: ({ enqueuedAt }) => enqueuedAt, wide: true },
];

const list = command({
  name: 'list',
  aliases: ['ls'],
  summary: "List the namespace's dead letters",
  examples: ['fn dlq list', 'fn dlq list --name resize --all -o json'],
  flags: {
    ...selectionFlags,
    ...firstArgumentIsName,
    limit: integer('count', `the most to list (default: ${DEFAULT_LIMIT})`, { min: 1 }),
    all: toggle('list them all'),
    ...outputFlag,
  },
  async run(session, flags) {
    atMostOneOf(flags, 'limit', 'all');
    const target = await session.target();
    const limit = flags.all ? Number.POSITIVE_INFINITY : (flags.limit ?? DEFAULT_LIMIT);
    // A full last page has a token too, so only one letter more shows that there are more.
    const letters = await readLetters(target, queryOf(flags), limit + 1);
    const more = letters.splice(limit).length > 0;
    await showTable(target.terminal, flags.output, columns, letters);
    if (more) target.terminal.note(`There are more than these ${limit}. Raise --limit, or give --all.`);
  },
});

const showCommand = command({
  name: 'show',
  aliases: ['get'],
  summary: 'Print a dead letter, with its request and its last answer',
  details: 'It prints JSON, in which the bodies are base64. `fn result` prints the answer as it came.',
  examples: ['fn dlq show --id asyncinv/0f3a…'],
  flags: { id: required(idFlag), queue: selectionFlags.queue, ...outputFlag },
  async run(session, { id, queue, output }) {
    const query = { id: fullId(id, queue || undefined), queue: queue || queueIn(id) };
    const letter = await askRouter<DeadLetterDetail>(await session.target(), { path: DLQ_PATHS.show, query });
    session.terminal.write(await serialize(letter, output === 'yaml' ? 'yaml' : 'json'));
  },
});

const redrive = command({
  name: 'redrive',
  summary: 'Queue dead letters again, under the same ids',
  examples: ['fn dlq redrive --id asyncinv/0f3a…', 'fn dlq redrive --all --name resize'],
  flags: { id: repeated(idFlag), all: toggle("all of the namespace's, or of --name's"), ...selectionFlags },
  async run(session, given) {
    const flags = { ...given, queue: given.queue || queueIn(given.id?.[0]) };
    atMostOneOf(flags, 'id', 'all');
    if (!flags.id && !flags.all) throw usageError('Which dead letters?', 'Give --id or --all.');
    const target = await session.targetToChange();
    // All are read before any is queued, or one that dies again at once could be met a second time.
    const named = flags.id ?? (await readLetters(target, queryOf(flags))).map(({ id }) => id);
    const ids = [...new Set(named.map((id) => fullId(id, flags.queue || undefined)))];
    const count = await redriveEach(target, queryOf(flags), ids);
    target.terminal.result(`redrove ${counted(count, 'dead letter')} ${placeOf(target, flags)}`);
    if (flags.all || count === ids.length) return;
    const missed = ids.length === 1 ? ids[0] : `${ids.length - count} of the ${ids.length} ids`;
    throw new PlatformError('NOT_FOUND', `Not among the dead letters ${placeOf(target, flags)}: ${missed}.`, {
      hint: 'See them with `isomer fn dlq list`.',
    });
  },
});

const purge = command({
  name: 'purge',
  summary: "Remove the namespace's dead letters for good",
  examples: ['fn dlq purge --name resize', 'fn dlq purge'],
  flags: { ...selectionFlags, ...firstArgumentIsName, all: toggle('what it does anyway', { hidden: true }) },
  async run(session, flags) {
    if (flags.all === false) throw usageError('purge removes them all.', 'Give --name to keep to one function.');
    const question = { method: 'POST', path: DLQ_PATHS.purge, query: queryOf(flags) };
    const target = await session.targetToChange();
    const { count } = await askRouter<{ count: number }>(target, question);
    target.terminal.result(`purged ${counted(count, 'dead letter')} ${placeOf(target, flags)}`);
  },
});

export const dlq: CommandSpec = {
  name: 'dlq',
  summary: 'List, show, redrive and purge the asynchronous calls that were given up',
  commands: [list, showCommand, redrive, purge],
};
