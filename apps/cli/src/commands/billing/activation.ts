import { findCall, findLines, whyNoLines } from '@isomer/platform-client/history';
import {
  ACTIVATIONS_PATH,
  type Activation,
  type ActivationList,
  type ActivationLogs,
} from '@isomer/protocol/billing-api';
import { isCallId } from '@isomer/protocol/call-id';
import { describeError } from '@isomer/service/errors';
import { checked, checkOrder, functionFilter, moment, someText } from '../../billing/flags.ts';
import { MAX_ITEMS, readPages } from '../../billing/pages.ts';
import { everywhereFlag, listReader, noteNone, type Reader, widestReader } from '../../billing/scope.ts';
import { command, type Group } from '../../framework/command.ts';
import { integer, required, toggle } from '../../framework/flags.ts';
import { toCsv } from '../../output/csv.ts';
import { outputFlag, serialize, show } from '../../output/formats.ts';
import { withoutColours } from '../../output/printable.ts';
import { namespaceColumn, report, reportFlag } from '../../output/reports.ts';
import { type Column, formatFields } from '../../output/table.ts';
import { counted } from '../../output/wording.ts';

const DEFAULT_LIMIT = 50;

const idFlag = checked(
  { placeholder: 'id', help: "the call's id", positional: true },
  "a call's id, as in the header X-Isomer-Call-Id. Find a call by another id with `isomer activation list --request-id ID`",
  (text) => {
    const id = text.replace(/\s/g, '').toLowerCase();
    return isCallId(id) && id;
  },
);

const statusFlag = checked(
  { placeholder: 'status', help: 'failed, succeeded, running, a code such as 504, or a class such as 5xx' },
  'failed, succeeded, running, or such as 504 or 5xx',
  (text) => /^(failed|succeeded|running|[1-9](\d\d|xx))$/i.test(text) && text.toLowerCase(),
);

const awaitCall = (reader: Reader, id: string) =>
  findCall(reader, id, () => reader.target.terminal.progress("Waiting for the call's record."));

const triggerOf = ({ trigger, triggerName }: Activation) => (triggerName ? `${trigger}/${triggerName}` : trigger);

const columns: Column<Activation>[] = [
  { title: 'ID', value: ({ id }) => id },
  { title: 'FUNCTION', value: (call) => call.function },
  { title: 'STARTED', value: ({ startedAt }) => startedAt },
  { title: 'STATUS', value: ({ status }) => status || undefined },
  { title: 'OUTCOME', value: ({ outcome, error }) => (error ? `${outcome} (${error.reason})` : outcome) },
  { title: 'RUN', value: ({ runMs }) => `${runMs}ms` },
  { title: 'START', value: ({ cold }) => (cold ? 'cold' : 'warm') },
  { title: 'TRIGGER', value: triggerOf },
  { title: 'WAIT', value: ({ waitMs }) => `${waitMs}ms`, wide: true },
  { title: 'MEMORY', value: ({ memoryMb }) => `${memoryMb}Mi`, wide: true },
  { title: 'BILLED', value: ({ billed }) => billed, wide: true },
  { title: 'VERSION', value: ({ version }) => version, wide: true },
  { title: 'REQUEST-ID', value: ({ requestId }) => requestId, wide: true },
];

const FIELDS = [
  ...(['id', 'namespace', 'function', 'version', 'trigger', 'triggerName', 'startedAt', 'waitMs', 'runMs'] as const),
  ...(['memoryMb', 'cold', 'status', 'outcome', 'billed', 'bytesIn', 'bytesOut', 'requestId', 'instance'] as const),
  ...(['errorReason', 'errorMessage'] as const),
];

const rowOf = ({ error, ...call }: Activation) => ({
  ...call,
  errorReason: error?.reason,
  errorMessage: error?.message,
});

const list = command({
  name: 'list',
  aliases: ['ls'],
  summary: 'List calls, the newest first',
  examples: ['activation list resize --status failed --since 1h', 'activation list -A --request-id order-7 -o json'],
  flags: {
    function: functionFilter({ positional: true }),
    status: statusFlag,
    trigger: someText('kind', 'what started it, such as http, async, queue or function'),
    'request-id': someText('id', "the caller's own id for it, or an asynchronous call's invocation id"),
    since: moment('only calls that began since then: 90m, 7d, 2026-01-31 or 2026-01-31T09:00:00Z'),
    until: moment('only calls that began before then'),
    limit: integer('count', `the most to list (default: ${DEFAULT_LIMIT})`, { min: 1, max: MAX_ITEMS }),
    cursor: someText('cursor', 'go on where an earlier list stopped'),
    ...everywhereFlag,
    ...reportFlag,
  },
  async run(session, flags) {
    const { status, since, until, limit: most = DEFAULT_LIMIT, 'request-id': requestId } = flags;
    checkOrder({ since, until });
    const reader = await listReader(session, flags);
    const filter = { function: flags.function, status, trigger: flags.trigger?.toLowerCase(), requestId, since, until };
    async function readPage(limit: number, cursor: string | undefined) {
      const page = await reader.ask<ActivationList>({ path: ACTIVATIONS_PATH, query: { ...filter, limit, cursor } });
      return { items: page.activations, next: page.next };
    }
    const { items, next } = await readPages(readPage, most, flags.cursor);
    const { terminal } = session;
    await report(terminal, flags.output, items, {
      forPeople: (table) => table([namespaceColumn(reader.isEverywhere), ...columns], items),
      csv: () => toCsv(FIELDS, items.map(rowOf)),
    });
    if (next && items.length < most) {
      terminal.warn(`The search stopped before the oldest calls. Narrow it, or go on with --cursor ${next}.`);
    } else if (next) terminal.note(`There may be more than these ${most}. Raise --limit, or add --cursor ${next}.`);
    else if (items.length === 0) noteNone(reader, Object.values(filter).some(Boolean) ? 'such calls' : 'calls');
  },
});

function describe(call: Activation): string {
  return formatFields({
    ID: call.id,
    Namespace: call.namespace,
    Function: call.function,
    Version: call.version,
    Trigger: triggerOf(call),
    'Request ID': call.requestId,
    Started: call.startedAt,
    Outcome: call.outcome,
    Status: call.status || undefined,
    Error: call.error && `${call.error.reason}: ${call.error.message}`,
    Waited: `${call.waitMs} ms${call.cold ? ', for a cold start' : ''}`,
    Ran: `${call.runMs} ms with ${call.memoryMb} MiB`,
    Billed: call.billed ? 'yes' : 'no',
    Bytes: `${call.bytesIn} in, ${call.bytesOut} out`,
    Instance: call.instance,
  });
}

function textOf({ lines }: ActivationLogs, withDetail = false): string {
  const prefix = ({ time, stream }: ActivationLogs['lines'][number]) => (withDetail ? `${time} ${stream} ` : '');
  return lines.map((line) => prefix(line) + withoutColours(line.text)).join('\n');
}

const omission = ({ omitted }: ActivationLogs) => `Not kept: the first ${counted(omitted, 'line')}.`;

const get = command({
  name: 'get',
  aliases: ['show', 'describe'],
  summary: 'Show a call, and of a failed one its error and its log lines',
  details: 'Without -n, an operator finds it in any namespace.',
  examples: ['activation get 019b76da-a800-7c3e-9f41-2d5a8b6e0c17'],
  flags: { id: required(idFlag), ...outputFlag },
  async run(session, { id, output }) {
    const { terminal } = session;
    const reader = await widestReader(session);
    const call = await awaitCall(reader, id);
    if (call.outcome !== 'failed') return show(terminal, output, call, () => describe(call));
    let absence = whyNoLines(call);
    const logs = await findLines(reader, call).catch((error: unknown) => {
      absence = 'Its log lines are not known.';
      return void terminal.warn(`The call's log lines are not available. ${describeError(error)}`);
    });
    const logged = logs
      ? `The call logged:${logs.omitted > 0 ? ` (${omission(logs)})` : ''}\n${textOf(logs)}`
      : absence;
    await show(terminal, output, { ...call, logs }, () => `${describe(call)}\n\n${logged}`);
  },
});

const logs = command({
  name: 'logs',
  aliases: ['log'],
  summary: 'Print what one call logged',
  details: "A failed call's lines are stored. Those of others last as long as the executor has them.",
  examples: ['activation logs 019b76da-a800-7c3e-9f41-2d5a8b6e0c17 --detail'],
  flags: { id: required(idFlag), detail: toggle("add each line's time and stream", { short: 'd' }), ...outputFlag },
  async run(session, { id, detail, output }) {
    const { terminal } = session;
    const reader = await widestReader(session);
    const call = await awaitCall(reader, id);
    const found = await findLines(reader, call);
    if (found && found.omitted > 0) terminal.warn(omission(found));
    const none: ActivationLogs = { instance: call.instance ?? '', lines: [], omitted: 0 };
    if (output === 'json' || output === 'yaml') terminal.write(await serialize(found ?? none, output));
    else if (found) terminal.result(textOf(found, detail));
    if (!found) terminal.note(whyNoLines(call));
  },
});

export const activation: Group = { commands: [list, get, logs] };
