import { printable } from '@isomer/service/printable';
import { useLayoutEffect, useMemo, useRef } from 'preact/hooks';
import type { LogEntry } from '../../src/contract/index.ts';
import { formatClock, formatCount, formatTime } from '../lib/format.ts';
import { pageUrl } from '../lib/router.tsx';
import './log-lines.css';

type LogLine = Pick<LogEntry, 'time' | 'stream' | 'text'> & Partial<LogEntry>;

const MAX_LINE_CHARACTERS = 4000;

function readable(text: string): string {
  const cut = text.length - MAX_LINE_CHARACTERS;
  return cut > 0 ? `${text.slice(0, MAX_LINE_CHARACTERS)}… (${formatCount(cut)} more characters)` : text;
}

function Line({ line, namespace }: { line: LogLine; namespace: string | undefined }) {
  const { time, stream, text, instance, callId } = line;
  return useMemo(
    () => (
      <div class={`log-line ${stream}`}>
        <time dateTime={time} title={formatTime(time) + (instance ? `, on ${instance}` : '')}>
          {formatClock(time)}.{String(new Date(time).getMilliseconds()).padStart(3, '0')}
        </time>
        <span class="log-stream">{stream}</span>
        <span class="log-text">{readable(printable(text))}</span>
        {namespace && callId && (
          <a
            href={pageUrl(namespace, ['history', callId])}
            aria-label={`Call ${callId.slice(-6)}`}
            title={`Call ${callId}`}
          >
            {callId.slice(-6)}
          </a>
        )}
      </div>
    ),
    [line, namespace],
  );
}

/** It stays at the newest line, unless the reader has scrolled away. With `namespace`, the first of a call's lines links to it. */
export function LogLines({
  label,
  lines,
  namespace,
}: {
  label: string;
  lines: readonly LogLine[];
  namespace?: string;
}) {
  const box = useRef<HTMLDivElement>(null);
  const isAtEnd = useRef(true);
  useLayoutEffect(() => {
    if (isAtEnd.current) box.current?.scrollTo(0, box.current.scrollHeight);
  }, [lines]);
  const onScroll = ({ currentTarget: { scrollHeight, scrollTop, clientHeight } }: { currentTarget: Element }) => {
    isAtEnd.current = scrollHeight - scrollTop - clientHeight < 24;
  };
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: It scrolls, so the keyboard must reach it.
    <div ref={box} class="log-lines" role="log" aria-live="off" aria-label={label} tabIndex={0} onScroll={onScroll}>
      {lines.map((line, index) => (
        <Line
          key={`${line.time}/${line.sequence ?? index}`}
          line={line}
          namespace={line.callId === lines[index - 1]?.callId ? undefined : namespace}
        />
      ))}
    </div>
  );
}
