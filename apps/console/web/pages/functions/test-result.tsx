import { useMemo, useState } from 'preact/hooks';
import type { Content, TestResult } from '../../../src/contract/index.ts';
import { formatBytes, formatDuration } from '../../lib/format.ts';
import { pageUrl } from '../../lib/router.tsx';
import { useNamespace } from '../../lib/session.ts';
import { Badge, Card, ErrorNotice, LogLines, Notice, Segmented, TextBlock } from '../../ui/index.ts';
import { indentJson, isJsonDocument } from './http-text.ts';
import { useLogs } from './use-logs.ts';

function Body({ body, isRaw }: { body: Content; isRaw: boolean }) {
  const { text, base64 } = body;
  const shown = useMemo(() => (text && !isRaw && isJsonDocument(text) ? indentJson(text) : text), [text, isRaw]);
  if (shown) return <TextBlock label="Response body" text={shown} />;
  if (!base64) return <p class="muted">The body is empty.</p>;
  return (
    <>
      <p class="muted">The body is not text. This is it in Base64.</p>
      <TextBlock label="Response body" text={base64} />
    </>
  );
}

export function Answer({ result }: { result: TestResult }) {
  const { status, statusText, headers, body, durationMs, callId, invocationId, isFromPlatform, note } = result;
  const namespace = useNamespace();
  const [view, setView] = useState('body');
  const isJson = useMemo(() => isJsonDocument(body.text ?? ''), [body]);
  const views = [
    { value: 'body', label: 'Body' },
    ...(isJson ? [{ value: 'raw', label: 'Raw' }] : []),
    { value: 'headers', label: 'Headers' },
  ];
  const summary = (
    <>
      <span class="muted">
        {formatDuration(durationMs)} · {formatBytes(body.size)}
      </span>
      <Badge tone={status >= 500 ? 'bad' : status >= 400 ? 'warn' : 'good'}>
        {status} {statusText}
      </Badge>
    </>
  );
  return (
    <Card title="Response" actions={summary}>
      <div class="stack response">
        {invocationId && (
          <Notice tone="good">
            The call is queued as <code>{invocationId}</code>.
          </Notice>
        )}
        {isFromPlatform && !invocationId && <Notice tone="warn">The platform answered, and not the function.</Notice>}
        {(note || body.isTruncated) && <Notice tone="warn">{note ?? 'This is only the beginning of the body.'}</Notice>}
        <div class="request-footer">
          <Segmented label="Part of the response" value={view} onChange={setView} options={views} />
          {callId && !invocationId && <a href={pageUrl(namespace, ['history', callId])}>Open in the history</a>}
        </div>
        {view === 'headers' ? (
          <TextBlock label="Response headers" text={headers.map(([name, value]) => `${name}: ${value}`).join('\n')} />
        ) : (
          <Body body={body} isRaw={view === 'raw'} />
        )}
      </div>
    </Card>
  );
}

/** Followed, since a call's lines may arrive after its answer. */
export function CallLogs({ name, callId }: { name: string; callId: string }) {
  const { lines, isLoaded, error } = useLogs(name, { callId, isFollowing: true });
  return (
    <Card title="Logs of this call" flush>
      <ErrorNotice error={error} />
      {lines.length > 0 ? (
        <LogLines label="Log lines of this call" lines={lines} />
      ) : (
        <p class="text-cut muted">{isLoaded && !error ? 'It has written nothing.' : 'Waiting for them…'}</p>
      )}
    </Card>
  );
}
