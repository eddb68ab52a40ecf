import type { AliasRow, Releases, VersionRow } from '../../../src/contract/index.ts';
import { formatCount } from '../../lib/format.ts';
import { pageUrl } from '../../lib/router.tsx';
import { useCommand, useNamespace } from '../../lib/session.ts';
import { Button, Card, type Column, Empty, Table, Time } from '../../ui/index.ts';
import { FunctionLink } from '../common/function-link.tsx';
import { Split } from './split.tsx';
import { targetsOf } from './targets.ts';

function Target({ alias: { shares, conditions } }: { alias: AliasRow }) {
  const troubles = conditions.filter(({ type, status }) => status === (type === 'EnvDrift' ? 'True' : 'False'));
  return (
    <>
      {shares.length > 1 ? <Split shares={shares} /> : shares[0]?.version}
      {troubles.map(({ type, message }) => (
        <p key={type} class={type === 'EnvDrift' ? 'muted' : 'failure'}>
          {message}
        </p>
      ))}
    </>
  );
}

export function Aliases({ releases, onRollBack }: { releases: Releases; onRollBack(alias: AliasRow): void }) {
  const command = useCommand();
  const newest = releases.versions[0];
  const columns: Column<AliasRow>[] = [
    { header: 'Alias', cell: ({ name }) => <strong>{name}</strong>, sortBy: ({ name }) => name },
    {
      header: 'Function',
      wideOnly: true,
      cell: (alias) => <FunctionLink name={alias.function} />,
      sortBy: (alias) => alias.function,
    },
    { header: 'Stands for', grow: true, cell: (alias) => <Target alias={alias} /> },
    {
      header: 'Before',
      wideOnly: true,
      cell: ({ history: [last] }) => (
        <span class="muted">
          {last ? (
            <>
              {last.version}, until <Time at={last.switchedAt} />
            </>
          ) : (
            '–'
          )}
        </span>
      ),
    },
    {
      header: 'Actions',
      hideHeader: true,
      cell: (alias) => (
        <Button
          small
          icon="undo"
          aria-label={`Roll back the alias ${alias.name}`}
          disabled={targetsOf(alias, releases).targets.length === 0}
          onClick={() => onRollBack(alias)}
        >
          Roll back
        </Button>
      ),
    },
  ];
  const empty = (
    <Empty
      title="No aliases"
      command={command(`alias create prod --function ${newest?.function ?? 'NAME'} --version ${newest?.number ?? 1}`)}
    >
      An alias stands for a version. A route that calls one can be rolled back at once.
    </Empty>
  );
  return (
    <Card flush title="Aliases">
      <Table
        label="Aliases"
        rows={releases.aliases}
        rowKey={({ name }) => name}
        columns={columns}
        pageSize={10}
        empty={empty}
      />
    </Card>
  );
}

const NOUNS: Record<string, string> = { FunctionAlias: 'alias', CanaryConfig: 'canary', HTTPTrigger: 'route' };
const USERS_NAMED = 3;

function usersOf({ usedBy }: VersionRow): string {
  const named = usedBy
    .slice(0, USERS_NAMED)
    .map((use) => use.replace(/^(\w+)\//, (_, kind) => `${NOUNS[kind] ?? kind} `));
  return named.join(', ') + (usedBy.length > USERS_NAMED ? ` and ${usedBy.length - USERS_NAMED} more` : '');
}

export function Versions({ releases: { versions, omittedVersions } }: { releases: Releases }) {
  const namespace = useNamespace();
  const columns: Column<VersionRow>[] = [
    { header: 'Version', cell: ({ name }) => <strong>{name}</strong>, sortBy: ({ name }) => name },
    { header: 'Used by', cell: (version) => usersOf(version) || <span class="muted">–</span> },
    {
      header: 'Description',
      grow: true,
      wideOnly: true,
      cell: ({ description }) => <span class="muted">{description}</span>,
    },
    {
      header: 'Code',
      wideOnly: true,
      cell: ({ name, digest, function: owner }) => (
        <a class="mono" title={digest} href={pageUrl(namespace, ['functions', owner, 'code'], { release: name })}>
          {digest.replace('sha256:', '').slice(0, 12) || 'Read'}
        </a>
      ),
    },
    {
      header: 'Published',
      cell: ({ publishedAt }) => <Time at={publishedAt} />,
      sortBy: ({ publishedAt }) => publishedAt,
    },
  ];
  return (
    <Card
      flush
      title="Versions"
      description={
        omittedVersions > 0 && `Without the ${formatCount(omittedVersions)} oldest. Choose a function to see its own.`
      }
    >
      <Table
        label="Versions"
        rows={versions}
        rowKey={({ name }) => name}
        columns={columns}
        pageSize={20}
        empty={<Empty title="No versions" />}
      />
    </Card>
  );
}
