import { useState } from 'preact/hooks';
import type { Content, DeadLetterView } from '../../../src/contract/index.ts';
import { formatBytes, plural } from '../../lib/format.ts';
import { navigate, pageUrl, useParams } from '../../lib/router.tsx';
import { useNamespace } from '../../lib/session.ts';
import { apiUrl } from '../../lib/urls.ts';
import { useData } from '../../lib/use-data.ts';
import { Badge, Button, Card, Columns, ConfirmDialog, Facts, Loaded, Page, TextBlock, Time } from '../../ui/index.ts';
import { FunctionLink } from '../common/function-link.tsx';
import { queueNamed, reasonOf, redrive, subjectOf, whatRedriveDoes } from './queues.ts';

function Body({ label, body: { text, base64, size, isTruncated } }: { label: string; body: Content }) {
  if (size === 0) return <p class="muted">It has no body.</p>;
  const notes = [
    formatBytes(size),
    text === undefined && 'not text, so in base64',
    isTruncated && 'only its beginning',
  ];
  return (
    <div class="field">
      <h3 class="field-label">Body ({notes.filter(Boolean).join(', ')})</h3>
      <TextBlock label={label} text={text ?? base64 ?? ''} />
    </div>
  );
}

function Letter({ letter }: { letter: DeadLetterView }) {
  const namespace = useNamespace();
  const { id, request, response, trigger, topic } = letter;
  const head = request.headers.map(([name, value]) => `${name}: ${value}`);
  if (request.method) head.unshift(`${request.method} ${request.path ?? '/'}`);
  const attempts = pageUrl(namespace, ['history'], { id });
  return (
    <>
      <Card>
        <Facts
          items={[
            ['Id', <code key="id">{id}</code>],
            letter.function && ['Function', <FunctionLink key="function" name={letter.function} />],
            trigger && ['Trigger', trigger],
            topic && !topic.startsWith('trigger:') && ['Topic', topic],
            letter.reason && ['Reason', reasonOf(letter)],
            [
              'Tried',
              id.startsWith('asyncinv/') ? (
                <a key="attempts" href={attempts}>
                  {plural(letter.attempts, 'attempt')}
                </a>
              ) : (
                plural(letter.attempts, 'attempt')
              ),
            ],
            ['Queued', <Time key="queued" exact at={letter.enqueuedAt} />],
            ['Given up', <Time key="died" exact at={letter.diedAt} />],
          ]}
        />
      </Card>
      <Columns>
        <Card title="Request">
          <div class="stack">
            {head.length > 0 && <TextBlock label="Request headers" text={head.join('\n')} />}
            <Body label="Request body" body={request.body} />
          </div>
        </Card>
        {response && (
          <Card
            title={
              <span class="row">
                Last answer <Badge tone="bad">{response.status || 'None'}</Badge>
              </span>
            }
            actions={
              response.callId && (
                <a href={pageUrl(namespace, ['history', response.callId])}>Open the call and its log</a>
              )
            }
          >
            <div class="stack">
              {response.error && <p class="failure">{response.error}</p>}
              {response.status > 0 && <Body label="Answer body" body={response.body} />}
            </div>
          </Card>
        )}
      </Columns>
    </>
  );
}

export function DeadLetterPage() {
  const namespace = useNamespace();
  const { queue: named = '', id = '' } = useParams();
  const queue = queueNamed(named);
  const found = useData<DeadLetterView>(apiUrl(['namespaces', namespace, 'dead-letters', 'one'], { queue, id }));
  const [isAsking, setAsking] = useState(false);
  const listUrl = pageUrl(namespace, ['dead-letters'], { queue });
  const send = async () => {
    await redrive(namespace, { queue, ids: [id] });
    navigate(listUrl, { replace: true });
  };
  return (
    <Page
      title={found.data ? subjectOf(found.data) : 'A dead letter'}
      crumbs={[{ label: 'Dead letters', href: listUrl }]}
      actions={
        found.data && (
          <Button variant="primary" icon="refresh" onClick={() => setAsking(true)}>
            Redrive
          </Button>
        )
      }
    >
      <Loaded from={found}>{(letter) => <Letter letter={letter} />}</Loaded>
      {isAsking && (
        <ConfirmDialog
          title="Redrive this dead letter?"
          confirmLabel="Redrive"
          onConfirm={send}
          onClose={() => setAsking(false)}
        >
          {whatRedriveDoes(queue)}
        </ConfirmDialog>
      )}
    </Page>
  );
}
