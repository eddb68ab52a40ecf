import { useState } from 'preact/hooks';
import type { FunctionDetail, TestCall as TestRequest, TestResult } from '../../../src/contract/index.ts';
import { apiUrl, request } from '../../lib/api.ts';
import { useNamespace } from '../../lib/session.ts';
import { useAction } from '../../lib/use-action.ts';
import { Button, Card, Checkbox, Columns, Empty, ErrorNotice, Select, TextArea, TextField } from '../../ui/index.ts';
import { isJsonDocument, parseHeaders } from './http-text.ts';
import { ReleaseSelect } from './release-select.tsx';
import { Answer, CallLogs } from './test-result.tsx';

const METHODS = ['GET', 'POST', 'PUT', 'PATCH', 'DELETE', 'HEAD', 'OPTIONS'].map((value) => ({ value, label: value }));
const BLANK = { method: 'GET', path: '', headers: '', body: '', release: '', isAsync: false };
type Draft = typeof BLANK;

const takesBody = (method: string) => method !== 'GET' && method !== 'HEAD';

function requestOf(draft: Draft): TestRequest {
  const headers = parseHeaders(draft.headers);
  const body = (takesBody(draft.method) && draft.body) || undefined;
  if (body && isJsonDocument(body) && !headers.some(([name]) => name.toLowerCase() === 'content-type')) {
    headers.push(['Content-Type', 'application/json']);
  }
  const path = draft.path.trim().replace(/^(?!\/|$)/, '/') || undefined;
  return { method: draft.method, path, headers, body, release: draft.release || undefined, isAsync: draft.isAsync };
}

export function useTestCall(name: string) {
  const url = apiUrl(['namespaces', useNamespace(), 'functions', name, 'test']);
  const [draft, setDraft] = useState(BLANK);
  const [result, setResult] = useState<TestResult>();
  const action = useAction(async () => {
    setResult(undefined);
    setResult(await request<TestResult>(url, { method: 'POST', body: requestOf(draft) }));
  });
  const field = <Key extends keyof Draft>(key: Key) => ({
    value: draft[key],
    onChange: (value: Draft[Key]) => setDraft((last) => ({ ...last, [key]: value })),
  });
  return { draft, field, result, action };
}

export function TestCall({ fn, test }: { fn: FunctionDetail; test: ReturnType<typeof useTestCall> }) {
  const { draft, field, result, action } = test;
  const submit = (event: Event) => {
    event.preventDefault();
    void action.run();
  };
  return (
    <>
      <Columns>
        <Card title="Request">
          <form
            class="stack"
            onSubmit={submit}
            onKeyDown={(event) => event.key === 'Enter' && (event.ctrlKey || event.metaKey) && submit(event)}
          >
            <div class="request-line">
              <Select label="Method" options={METHODS} {...field('method')} />
              <TextField label="Path and query" mono placeholder="/?name=Ada" {...field('path')} />
              <ReleaseSelect fn={fn} {...field('release')} />
            </div>
            <TextArea label="Headers" rows={3} placeholder="Name: value" {...field('headers')} />
            <TextArea
              label="Body"
              rows={7}
              disabled={!takesBody(draft.method)}
              placeholder={
                takesBody(draft.method) ? 'JSON is sent as application/json' : `A ${draft.method} request has none`
              }
              {...field('body')}
            />
            <div class="request-footer">
              <Checkbox label="Asynchronous" checked={draft.isAsync} onChange={field('isAsync').onChange} />
              <Button type="submit" variant="primary" icon="play" busy={action.busy} title="Ctrl+Enter">
                Send
              </Button>
            </div>
          </form>
        </Card>
        {result ? (
          <Answer result={result} />
        ) : (
          <Card title="Response">
            <ErrorNotice error={action.error} />
            {!action.error && (
              <Empty icon="play" title={action.busy ? 'Waiting for the function…' : 'Nothing sent yet'}>
                A test is a real call: it runs the deployed code, and counts as usage.
              </Empty>
            )}
          </Card>
        )}
      </Columns>
      <p class="visually-hidden" role="status">
        {result && `The answer was ${result.status} ${result.statusText}.`}
      </p>
      {result?.callId && !result.invocationId && <CallLogs key={result.callId} name={fn.name} callId={result.callId} />}
    </>
  );
}
