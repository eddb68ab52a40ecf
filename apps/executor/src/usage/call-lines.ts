import type { LogEntry } from '@isomer/protocol/executor-api';
import type { CallLogs } from '@isomer/protocol/usage';

export const OWN_LINES = { lines: 100, bytes: 32 * 1024 };
/** Bounded apart from the call's own lines, so that a record with them always has more lines than one without. */
export const LAST_WORDS = { lines: 50, bytes: 24 * 1024 };
/** For the way from the instance to the router and on to here, and for a node whose clock is a little off. */
const SLACK_MS = 250;

const UNTAGGED_NOTE =
  'This runtime does not mark lines with their call. These are from the time of the call, and some may belong to others.';
const SHARED_NOTE = 'No lines are kept from a pod that functions share (allowedFunctionsPerContainer: infinite).';

export interface CallSpan {
  callId: string;
  from: number;
  to: number;
}

export interface Printer {
  /** Whether its runtime marks each line with the call that printed it. */
  tagsLines: boolean;
  isShared: boolean;
  hasEnded: boolean;
}

function lastThatFit(entries: readonly LogEntry[], most: { lines: number; bytes: number }): LogEntry[] {
  const last = entries.slice(-most.lines);
  let bytes = 0;
  const tooMany = last.findLastIndex(({ text }) => {
    bytes += Buffer.byteLength(text);
    return bytes > most.bytes;
  });
  return last.slice(tooMany + 1);
}

/** Which of one instance's `entries`, oldest first, belong to a call. */
export function linesOfCall(
  entries: readonly LogEntry[],
  call: CallSpan,
  { tagsLines, isShared, hasEnded }: Printer,
): Pick<CallLogs, 'lines' | 'omitted'> {
  const [from, to] = [call.from - SLACK_MS, call.to + SLACK_MS].map((at) => new Date(at).toISOString()) as [
    string,
    string,
  ];
  const untagged = entries.filter(({ callId, time }) => callId === undefined && time >= from);
  const tagged = entries.filter(({ callId }) => callId === call.callId);
  // An image that we do not know as ours may be built on one that is.
  const isByTime = !tagsLines && tagged.length === 0;
  const own = isByTime ? untagged.filter(({ stream, time }) => stream !== 'platform' && time <= to) : tagged;
  const taken = new Set(own);
  const lastWords = hasEnded ? untagged.filter((entry) => !taken.has(entry)) : [];
  const kept = new Set([...lastThatFit(own, OWN_LINES), ...lastThatFit(lastWords, LAST_WORDS)]);
  const printed = entries.filter((entry) => kept.has(entry)).map(({ time, stream, text }) => ({ time, stream, text }));
  // A crashed pod's last lines carry its node's time, and the cause of its end comes last all the same.
  printed.sort((a, b) => Number(a.stream === 'platform') - Number(b.stream === 'platform'));
  const text = isShared ? SHARED_NOTE : isByTime ? UNTAGGED_NOTE : undefined;
  return {
    lines: text ? [{ time: from, stream: 'platform', text }, ...printed] : printed,
    omitted: own.length + lastWords.length - kept.size,
  };
}
