import { useMemo, useState } from 'preact/hooks';
import type { LogEntry } from '../../../src/contract/index.ts';
import { formatCount, plural } from '../../lib/format.ts';
import { useQueryParam } from '../../lib/router.tsx';
import { useCommand, useNamespace } from '../../lib/session.ts';
import {
  Badge,
  Button,
  Card,
  Empty,
  ErrorNotice,
  Loading,
  LogLines,
  SearchField,
  Segmented,
  Toolbar,
} from '../../ui/index.ts';
import { MAX_LINES } from './log-buffer.ts';
import { useLogs } from './use-logs.ts';

const STREAMS = [
  { value: '', label: 'All' },
  { value: 'stdout', label: 'stdout' },
  { value: 'stderr', label: 'stderr' },
  { value: 'platform', label: 'Platform' },
];

export function Logs({ name }: { name: string }) {
  const namespace = useNamespace();
  const command = useCommand();
  const [search, setSearch] = useQueryParam('q');
  const [stream, setStream] = useQueryParam('stream');
  const [isFollowing, setFollowing] = useState(true);
  const { lines, isLoaded, error } = useLogs(name, { isFollowing });
  const shown = useMemo(() => {
    const wanted = search.trim().toLowerCase();
    const matches = ({ text, callId, requestId, traceId }: LogEntry) =>
      [text, callId, requestId, traceId].some((each) => each?.toLowerCase().includes(wanted));
    return lines.filter((line) => (!stream || line.stream === stream) && matches(line));
  }, [lines, search, stream]);

  const content = () => {
    if (shown.length > 0) return <LogLines label="Log lines" lines={shown} namespace={namespace} />;
    if (lines.length > 0) return <Empty icon="search" title="No line matches" />;
    if (!isLoaded) return <Loading />;
    return (
      <Empty icon="file" title="No lines yet" command={command(`fn test --name ${name}`)}>
        What the function writes appears here as it runs.
      </Empty>
    );
  };
  const amount = lines.length < MAX_LINES ? plural(lines.length, 'line') : `the newest ${formatCount(MAX_LINES)} lines`;

  return (
    <>
      <Toolbar>
        <SearchField
          label="Filter lines"
          placeholder="Filter by text or by a call’s id"
          value={search}
          onChange={setSearch}
        />
        <Segmented label="Stream" value={stream} onChange={setStream} options={STREAMS} />
        <div class="end row">
          {isFollowing && error && <Badge tone="warn">Reconnecting</Badge>}
          {isFollowing && !error && <Badge tone="good">Following</Badge>}
          {!isFollowing && <Badge>Paused</Badge>}
          <Button icon={isFollowing ? 'pause' : 'play'} onClick={() => setFollowing(!isFollowing)}>
            {isFollowing ? 'Pause' : 'Resume'}
          </Button>
        </div>
      </Toolbar>
      <ErrorNotice error={error} />
      {(lines.length > 0 || !error) && <Card flush>{content()}</Card>}
      {lines.length > 0 && (
        <p class="muted">
          Showing {shown.length < lines.length && `${formatCount(shown.length)} of `}
          {amount}.
        </p>
      )}
    </>
  );
}
