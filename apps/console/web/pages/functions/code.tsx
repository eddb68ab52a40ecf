import { useState } from 'preact/hooks';
import type { CodeFile, CodeListing, FunctionDetail } from '../../../src/contract/index.ts';
import { apiUrl } from '../../lib/api.ts';
import { formatBytes, plural } from '../../lib/format.ts';
import { pageUrl, useQueryParam } from '../../lib/router.tsx';
import { useNamespace } from '../../lib/session.ts';
import { useData } from '../../lib/use-data.ts';
import {
  Button,
  Card,
  CopyButton,
  Empty,
  Hint,
  Loaded,
  SearchField,
  Segmented,
  TextBlock,
  Toolbar,
} from '../../ui/index.ts';
import { ReleaseSelect } from './release-select.tsx';

/** Each is a stop for the Tab key. The search finds the rest. */
const MAX_LISTED_FILES = 200;
const ARCHIVES = { deployment: 'As it runs', source: 'Source' };

function FileList({
  listing,
  current,
  hrefOf,
}: {
  listing: CodeListing;
  current: string;
  hrefOf(path: string): string;
}) {
  const [search, setSearch] = useState('');
  const found = listing.files.filter(({ path }) => path.toLowerCase().includes(search.trim().toLowerCase()));
  const listed = found.slice(0, MAX_LISTED_FILES);
  return (
    <nav class="card file-list" aria-label="Files">
      {listing.files.length > 10 && <SearchField label="Find a file" value={search} onChange={setSearch} />}
      <div>
        {listed.map(({ path }) => (
          <a key={path} href={hrefOf(path)} aria-current={path === current ? 'true' : undefined}>
            {path}
          </a>
        ))}
        {found.length === 0 && <p class="muted">No file matches.</p>}
        {found.length > listed.length && <p class="muted">Search to find {found.length - listed.length} more.</p>}
        {listing.omitted > 0 && <p class="muted">The archive also has {plural(listing.omitted, 'unlisted file')}.</p>}
      </div>
    </nav>
  );
}

function FileView({ url, path }: { url: string; path: string }) {
  const file = useData<CodeFile>(url);
  const actions = file.data && (
    <>
      <span class="muted">
        {file.data.isTruncated && 'The beginning of '}
        {formatBytes(file.data.size)}
      </span>
      {file.data.text && !file.data.isTruncated && <CopyButton text={file.data.text} label="Copy the file" />}
    </>
  );
  return (
    <Card title={<code>{path}</code>} actions={actions} flush>
      <Loaded from={file}>
        {({ text }) =>
          text ? (
            <TextBlock label={`Contents of ${path}`} text={text} numbered />
          ) : (
            <Empty icon="file" title={text === undefined ? 'This file is not text' : 'This file is empty'} />
          )
        }
      </Loaded>
    </Card>
  );
}

export function Code({ fn }: { fn: FunctionDetail }) {
  const namespace = useNamespace();
  const [release, setRelease] = useQueryParam('release');
  const [archive, setArchive] = useQueryParam('archive');
  const [chosen] = useQueryParam('file');
  const [reloads, setReloads] = useState(0);
  const base = ['functions', fn.name, 'code'];
  const listing = useData<CodeListing>(apiUrl(['namespaces', namespace, ...base], { release, archive }));
  const archives = listing.data?.archives ?? [];

  const browser = (data: CodeListing) => {
    const isThere = chosen && (data.omitted > 0 || data.files.some(({ path }) => path === chosen));
    const path = isThere ? chosen : (data.entry ?? data.files[0]?.path);
    if (path === undefined) return <Empty icon="file" title="The archive has no files" />;
    const url = apiUrl(['namespaces', namespace, ...base, 'file'], { release, archive, path });
    return (
      <div class="code-browser">
        {data.files.length > 1 && (
          <FileList
            listing={data}
            current={path}
            hrefOf={(file) => pageUrl(namespace, base, { release, archive, file })}
          />
        )}
        <FileView key={reloads} url={url} path={path} />
      </div>
    );
  };
  const reload = () => {
    listing.reload();
    setReloads(reloads + 1);
  };

  return (
    <>
      <Toolbar>
        <ReleaseSelect fn={fn} hideLabel value={release} onChange={setRelease} />
        {(archives.length > 1 || archive) && (
          <Segmented<string>
            label="Archive"
            value={archive || (listing.data?.archive ?? '')}
            onChange={setArchive}
            options={Object.entries(ARCHIVES).map(([value, label]) => ({ value, label }))}
          />
        )}
        {listing.data && <p class="muted">Package {listing.data.package}</p>}
        <div class="end">
          <Button icon="refresh" onClick={reload}>
            Reload
          </Button>
        </div>
      </Toolbar>
      {listing.error?.code === 'NO_CODE' ? (
        <Empty icon="file" title={listing.error.message}>
          <Hint text={listing.error.hint} />
        </Empty>
      ) : (
        <Loaded from={listing}>{browser}</Loaded>
      )}
    </>
  );
}
