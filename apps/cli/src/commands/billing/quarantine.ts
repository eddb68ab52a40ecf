import { isDnsLabel, isDnsSubdomain, isRecord } from '@isomer/api';
import { askAsOperator, jsonBody, pathBelow } from '@isomer/platform-client/billing';
import {
  type DiscardResult,
  type IngestResult,
  QUARANTINE_PATH,
  QUARANTINE_REASONS,
  type QuarantinedEntry,
  type QuarantineList,
  type ReplayRequest,
  type ReplayResult,
} from '@isomer/protocol/gateway-logs';
import { describeError, PlatformError } from '@isomer/service/errors';
import { checked, someText } from '../../billing/flags.ts';
import { MAX_ITEMS, readPages } from '../../billing/pages.ts';
import { type CommandSpec, command } from '../../framework/command.ts';
import { choice, integer, required, toggle, type Values } from '../../framework/flags.ts';
import { readTextInput } from '../../input/text.ts';
import { outputFlag, serialize, show, showTable } from '../../output/formats.ts';
import type { Column } from '../../output/table.ts';
import { atMostOneOf, usageError } from '../../resources/shared-flags.ts';
import type { Session } from '../../session.ts';

const DEFAULT_LIMIT = 100;
/** It says nothing until it has tried every entry. */
const REPLAY_IDLE_MS = 10 * 60_000;

const idFlag = someText('id', "the entry's id", { positional: true });
const reasonFlag = {
  ...choice(QUARANTINE_REASONS, `only those that are ${QUARANTINE_REASONS.join(', ')}`),
  placeholder: 'reason',
};
const selectionFlags = { id: idFlag, reason: reasonFlag, all: toggle('every entry') };

/** A command that looks as if it kept to one namespace must not act on those of all. */
function checkSelection({ globals }: Session, flags: Values<typeof selectionFlags>): void {
  if (globals.namespace) throw usageError('The quarantine is not divided by namespace.', 'Leave out -n.');
  atMostOneOf(flags, 'id', 'reason', 'all');
  if (!flags.id && !flags.reason && !flags.all) throw usageError('Which entries?', 'Give an id, --reason or --all.');
}

const columns: Column<QuarantinedEntry>[] = [
  { title: 'ID', value: ({ id }) => id },
  { title: 'RECEIVED', value: ({ receivedAt }) => receivedAt },
  { title: 'REASON', value: ({ reason }) => reason },
  { title: 'MESSAGE', value: ({ message }) => message },
];

const list = command({
  name: 'list',
  aliases: ['ls'],
  summary: 'List the entries, the newest first',
  examples: ['billing quarantine list', 'billing quarantine list --reason unknown_function -o json'],
  flags: {
    reason: reasonFlag,
    limit: integer('count', `the most to list (default: ${DEFAULT_LIMIT})`, { min: 1, max: MAX_ITEMS }),
    ...outputFlag,
  },
  async run(session, { reason, limit: most = DEFAULT_LIMIT, output }) {
    const target = await session.target();
    let counts: QuarantineList['counts'] = {};
    const { items, next } = await readPages(async (limit, cursor) => {
      const page = await askAsOperator<QuarantineList>(target, {
        path: QUARANTINE_PATH,
        query: { reason, limit, cursor },
      });
      counts = page.counts;
      return { items: page.entries, next: page.next };
    }, most);
    await showTable(session.terminal, output, columns, items);
    const all = Object.entries(counts).map(([kind, count]) => `${count} ${kind}`);
    if (next) session.terminal.note(`There are more than these ${items.length}: ${all.join(', ')}. Raise --limit.`);
  },
});

const get = command({
  name: 'get',
  aliases: ['show'],
  summary: 'Print an entry as JSON, with what is wrong with it',
  examples: ['billing quarantine get ID'],
  flags: { id: required(idFlag), ...outputFlag },
  async run(session, { id, output }) {
    const entry = await askAsOperator(await session.target(), { path: pathBelow(QUARANTINE_PATH, id) });
    session.terminal.write(await serialize(entry, output === 'yaml' ? 'yaml' : 'json'));
  },
});

const correctionFlags = {
  'entry-file': someText('file', 'the corrected entry in JSON, or - for standard input', { short: 'f' }),
  'bill-to': checked({ placeholder: 'namespace/function', help: 'who pays' }, 'NAMESPACE/FUNCTION', (text) => {
    const [namespace = '', name = '', ...rest] = text.split('/');
    return isDnsLabel(namespace) && isDnsSubdomain(name) && rest.length === 0 && { namespace, function: name };
  }),
  memory: integer('MiB', "with --bill-to: the function's memory, if it no longer exists", { min: 1 }),
};

/** Takes the entry alone, or all that `get` printed. */
async function readEntry({ host }: Session, file: string): Promise<Record<string, unknown>> {
  const text = await readTextInput(host.streams.stdin, file);
  const hint = 'Save what `isomer billing quarantine get` prints, and correct that.';
  let given: unknown;
  try {
    given = JSON.parse(text);
  } catch (error) {
    throw usageError(`--entry-file is not JSON: ${describeError(error)}.`, hint);
  }
  if (!isRecord(given)) throw usageError('--entry-file must hold one JSON object.', hint);
  return 'receivedAt' in given && isRecord(given.entry) ? given.entry : given;
}

async function replayOne(session: Session, id: string, flags: Values<typeof correctionFlags & typeof outputFlag>) {
  const { 'entry-file': file, 'bill-to': payer, memory: memoryMb } = flags;
  const entry = file ? await readEntry(session, file) : undefined;
  const request: ReplayRequest = { entry, billTo: payer && { ...payer, memoryMb } };
  const question = { method: 'POST', path: `${pathBelow(QUARANTINE_PATH, id)}/replay`, ...jsonBody(request) };
  const result = await askAsOperator<ReplayResult>(await session.platformToChange(), question);
  await show(session.terminal, flags.output, result, () => `entry '${id}' ${result.outcome}`);
  if (result.outcome !== 'quarantined') return;
  throw new PlatformError('QUARANTINED', `It stays in quarantine (${result.reason}): ${result.message}`);
}

const replay = command({
  name: 'replay',
  summary: 'Try entries again, as they are or corrected',
  details: 'It exits with 1 if one of them stays in quarantine.',
  examples: [
    'billing quarantine replay --reason unknown_function',
    'billing quarantine replay ID --bill-to acme/resize --memory 256',
    'billing quarantine replay ID --entry-file corrected.json',
  ],
  flags: { ...selectionFlags, ...correctionFlags, ...outputFlag },
  async run(session, flags) {
    checkSelection(session, flags);
    if (flags.memory && !flags['bill-to']) throw usageError('--memory goes with --bill-to.', 'Add --bill-to.');
    if (flags.id) return replayOne(session, flags.id, flags);
    if (flags['entry-file'] || flags['bill-to']) throw usageError('A correction is for one entry.', 'Give its id.');
    const result = await askAsOperator<IngestResult>(await session.platformToChange(), {
      method: 'POST',
      path: `${QUARANTINE_PATH}/replay`,
      query: { reason: flags.reason },
      idleMs: REPLAY_IDLE_MS,
    });
    const parts = Object.entries(result).map(([outcome, count]) => `${count} ${outcome}`);
    await show(session.terminal, flags.output, result, () => parts.join(', '));
    if (result.quarantined === 0) return;
    const hint = 'See why with `isomer billing quarantine list`.';
    throw new PlatformError('QUARANTINED', `Still in quarantine: ${result.quarantined}.`, { hint });
  },
});

const discard = command({
  name: 'discard',
  aliases: ['delete', 'rm'],
  summary: 'Remove entries for good, unbilled',
  examples: ['billing quarantine discard ID', 'billing quarantine discard --reason unreadable'],
  flags: selectionFlags,
  async run(session, flags) {
    checkSelection(session, flags);
    const { discarded } = await askAsOperator<DiscardResult>(await session.platformToChange(), {
      method: 'DELETE',
      path: flags.id ? pathBelow(QUARANTINE_PATH, flags.id) : QUARANTINE_PATH,
      query: { reason: flags.reason, all: flags.all ? 'true' : undefined },
    });
    session.terminal.result(`discarded ${discarded} ${discarded === 1 ? 'entry' : 'entries'}`);
  },
});

export const quarantine: CommandSpec = {
  name: 'quarantine',
  summary: "List, replay and discard the gateway's log entries that could not be taken",
  commands: [list, get, replay, discard],
};
