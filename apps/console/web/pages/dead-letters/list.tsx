import { useState } from 'preact/hooks';
import type { Count, DeadLetterList, DeadLetterRow, DeadLetterSelection } from '../../../src/contract/index.ts';
import { request } from '../../lib/api.ts';
import { plural } from '../../lib/format.ts';
import { pageUrl } from '../../lib/router.tsx';
import { useNamespace } from '../../lib/session.ts';
import { apiUrl } from '../../lib/urls.ts';
import { useData } from '../../lib/use-data.ts';
import {
  Button,
  Card,
  Checkbox,
  type Column,
  ConfirmDialog,
  Empty,
  Loaded,
  Page,
  Table,
  Tabs,
  Time,
  Toolbar,
  toast,
} from '../../ui/index.ts';
import { CursorPager } from '../common/cursor-pager.tsx';
import { FunctionFilter } from '../common/function-filter.tsx';
import { type Filters, useFilters } from '../common/use-filters.ts';
import { DEFAULT_QUEUE, QUEUES, queueNamed, reasonOf, redrive, subjectOf, whatRedriveDoes } from './queues.ts';

type Question = 'chosen' | 'all' | 'purge';

interface ConfirmationProps {
  question: Question;
  selection: DeadLetterSelection;
  ids: string[];
  onDone(): void;
  onClose(): void;
}

function Confirmation({ question, selection, ids, onDone, onClose }: ConfirmationProps) {
  const namespace = useNamespace();
  const whose = selection.function
    ? `of ${selection.function}`
    : `under ${QUEUES[selection.queue ?? DEFAULT_QUEUE].label}`;
  const scope = `That is every dead letter ${whose} in ${namespace}, also those on other pages.`;
  if (question === 'purge') {
    const purge = async () => {
      const url = apiUrl(['namespaces', namespace, 'dead-letters', 'purge']);
      toast(`Purged ${plural((await request<Count>(url, { method: 'POST', body: selection })).count, 'dead letter')}.`);
      onDone();
    };
    return (
      <ConfirmDialog danger title="Purge them all?" confirmLabel="Purge for good" onConfirm={purge} onClose={onClose}>
        {scope} They are never delivered, and cannot be brought back.
      </ConfirmDialog>
    );
  }
  const isAll = question === 'all';
  return (
    <ConfirmDialog
      title={isAll ? 'Redrive them all?' : `Redrive ${plural(ids.length, 'dead letter')}?`}
      confirmLabel="Redrive"
      onConfirm={() => redrive(namespace, { ...selection, ...(isAll ? { all: true } : { ids }) }).then(onDone)}
      onClose={onClose}
    >
      {isAll && scope} {whatRedriveDoes(selection.queue)}
    </ConfirmDialog>
  );
}

function Letters({ filters }: { filters: Filters<'queue' | 'function'> }) {
  const namespace = useNamespace();
  const queue = queueNamed(filters.values.queue);
  const selection = { queue, function: filters.values.function || undefined };
  const list = useData<DeadLetterList>(
    apiUrl(['namespaces', namespace, 'dead-letters'], { ...selection, token: filters.cursor }),
    {
      everyMs: 5000,
      keepPrevious: true,
    },
  );
  const [ticked, setTicked] = useState<readonly string[]>([]);
  const [question, setQuestion] = useState<Question>();
  const { letters = [], next } = list.data ?? {};
  // Only what is in sight can be chosen.
  const all = letters.map(({ id }) => id);
  const chosen = all.filter((id) => ticked.includes(id));
  const tick = (id: string, isOn: boolean) =>
    setTicked(isOn ? [...chosen, id] : chosen.filter((other) => other !== id));
  const columns: Column<DeadLetterRow>[] = [
    {
      header: 'Chosen',
      hideHeader: true,
      cell: ({ id }) => (
        <Checkbox hideLabel label={`Choose ${id}`} checked={chosen.includes(id)} onChange={(isOn) => tick(id, isOn)} />
      ),
    },
    {
      header: QUEUES[queue].subject,
      cell: (letter) => (
        <a class="row-link" href={pageUrl(namespace, ['dead-letters', queue, letter.id])}>
          {subjectOf(letter)}
        </a>
      ),
    },
    { header: 'Reason', grow: true, cell: reasonOf },
    { header: 'Id', wideOnly: true, cell: ({ id }) => <code class="muted">{id.slice(id.indexOf('/') + 1)}</code> },
    { header: 'Attempts', align: 'end', wideOnly: true, cell: ({ attempts }) => attempts },
    { header: 'Given up', cell: ({ diedAt }) => <Time at={diedAt} />, sortBy: ({ diedAt }) => diedAt },
  ];
  const empty = (
    <Empty
      icon="inbox"
      title={
        filters.cursor
          ? 'No more dead letters'
          : `No dead letters${selection.function ? ` of ${selection.function}` : ''}`
      }
    >
      {QUEUES[queue].holds} that fails for good is kept here, so that you can send it again once the cause is mended.
    </Empty>
  );
  const done = () => {
    setTicked([]);
    filters.setCursor('');
    list.reload();
  };
  const isBare = letters.length === 0 || list.loading;
  return (
    <>
      {(queue === DEFAULT_QUEUE || selection.function) && (
        <Toolbar>
          <FunctionFilter value={filters.values.function} onChange={(name) => filters.set({ function: name })} />
        </Toolbar>
      )}
      <Card flush>
        <Loaded from={list}>
          {() => (
            <div aria-busy={list.loading}>
              {letters.length > 0 && (
                <div class="choice-bar row">
                  <Checkbox
                    label={chosen.length > 0 ? `${chosen.length} of ${all.length} chosen` : 'Choose all on this page'}
                    checked={chosen.length === all.length}
                    onChange={(isOn) => setTicked(isOn ? all : [])}
                  />
                  <Button
                    small
                    variant="primary"
                    icon="refresh"
                    disabled={isBare || chosen.length === 0}
                    onClick={() => setQuestion('chosen')}
                  >
                    Redrive the chosen
                  </Button>
                  <Button small disabled={isBare} onClick={() => setQuestion('all')}>
                    Redrive all
                  </Button>
                  <Button small disabled={isBare} onClick={() => setQuestion('purge')}>
                    Purge all
                  </Button>
                </div>
              )}
              <Table
                label="Dead letters"
                rows={letters}
                rowKey={({ id }) => id}
                columns={columns}
                pageSize={100}
                empty={empty}
              />
              <CursorPager cursor={filters.cursor} next={next} onChange={filters.setCursor} />
            </div>
          )}
        </Loaded>
      </Card>
      {question && (
        <Confirmation
          question={question}
          selection={selection}
          ids={chosen}
          onDone={done}
          onClose={() => setQuestion(undefined)}
        />
      )}
    </>
  );
}

export function DeadLettersPage() {
  const namespace = useNamespace();
  const filters = useFilters(['queue', 'function']);
  const current = queueNamed(filters.values.queue);
  const tabs = Object.entries(QUEUES).map(([queue, { label }]) => ({
    label,
    href: pageUrl(namespace, ['dead-letters'], { queue: queue === DEFAULT_QUEUE ? '' : queue }),
    current: queue === current,
  }));
  return (
    <Page title="Dead letters" description="Work that was given up after its last attempt.">
      <Tabs label="Queues" items={tabs} />
      <Letters key={current} filters={filters} />
    </Page>
  );
}
