import { readLogs } from '@isomer/platform-client/services';
import { type LogEntry, matchesQuery } from '@isomer/protocol/executor-api';
import { PlatformError } from '@isomer/service/errors';
import { command } from '../../framework/command.ts';
import { choice, integer, text, toggle } from '../../framework/flags.ts';
import { printable, withoutColours } from '../../output/printable.ts';
import { select } from '../../releases/versions.ts';
import { atMostOneOf, unavailableFlags } from '../../resources/shared-flags.ts';
import { functionFlags } from './inspect.ts';

/** Scripts written for Fission pass its default. */
export const dbtypeFlag = { dbtype: choice(['kubernetes'], 'where logs come from', { hidden: true }) };

const DEFAULT_LINES = 20;

export const plainText = ({ text }: LogEntry) => withoutColours(text);

function withCallId(entry: LogEntry): string {
  return entry.callId ? `[call ${entry.callId}] ${plainText(entry)}` : plainText(entry);
}

function withDetail(entry: LogEntry): string {
  return `${entry.time} ${entry.instance} ${entry.stream} ${entry.callId ?? '-'} ${plainText(entry)}`;
}

function traceIdIn(given: string | undefined): string | undefined {
  const traceId = given && /^(?:[0-9a-f]{2}-)?([0-9a-f]{32})(?:-|$)/.exec(given.trim().toLowerCase())?.[1];
  if (given === undefined || traceId) return traceId;
  throw new PlatformError('USAGE', '--trace-id is no trace id.', { hint: 'Give its 32 hex digits, or a traceparent.' });
}

export const logs = command({
  name: 'logs',
  aliases: ['log'],
  summary: 'Print what a function has logged, from all of its instances',
  examples: [
    'fn logs --name hello -f',
    'fn logs hello --alias prod',
    'fn logs --name hello --recordcount 200 --detail',
    'fn logs --name hello --request-id "$CALL_ID"',
  ],
  flags: {
    ...functionFlags,
    follow: toggle('keep printing new lines', { short: 'f' }),
    detail: toggle("add each line's time, instance and stream", { short: 'd' }),
    reverse: toggle('print the newest line first', { short: 'r' }),
    recordcount: integer(
      'count',
      `how many of the newest lines (default: ${DEFAULT_LINES}; of one request or trace, all)`,
    ),
    'request-id': text('id', 'only the lines of calls with this X-Fission-Request-Id or X-Isomer-Call-Id', {
      aliases: ['call-id'],
    }),
    'trace-id': text('id', 'only the lines of calls in this trace'),
    pod: text('name', 'only the lines of this instance'),
    'all-pods': toggle('the default', { hidden: true }),
    ...dbtypeFlag,
    ...unavailableFlags(['pod-namespace'], "Logs are found by the function's namespace. Use -n."),
    ...unavailableFlags(['level'], 'Log lines have no level. Use --request-id, or grep.'),
  },
  async run(session, flags) {
    atMostOneOf(flags, 'follow', 'reverse');
    const target = await session.target();
    const { serving } = await select(target, flags);
    const ids = { requestId: flags['request-id'], traceId: traceIdIn(flags['trace-id']) };
    const tail = flags.recordcount ?? (ids.requestId || ids.traceId ? undefined : DEFAULT_LINES);
    const query = { tail, ...ids, follow: flags.follow || undefined, instance: flags.pod };
    // The executor filters by one version. The two of a split are picked out here.
    const version = serving?.length === 1 ? serving[0] : undefined;
    const entries = readLogs(target, flags.name, { ...query, version }, session.host.outputClosed);
    const format = flags.detail ? withDetail : ids.requestId ? plainText : withCallId;
    async function* lines() {
      for await (const entry of flags.reverse ? (await Array.fromAsync(entries)).reverse() : entries) {
        if (serving && !serving.includes(entry.version ?? '')) continue;
        // An executor of an earlier release ignores the ids.
        if (!matchesQuery(entry, ids)) continue;
        yield Buffer.from(`${printable(format(entry))}\n`);
      }
    }
    await session.terminal.copy(lines());
  },
});
