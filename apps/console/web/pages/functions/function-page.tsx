import type { FunctionDetail } from '../../../src/contract/index.ts';
import { apiUrl } from '../../lib/api.ts';
import { pageUrl, useParams } from '../../lib/router.tsx';
import { useNamespace } from '../../lib/session.ts';
import { useData } from '../../lib/use-data.ts';
import { Empty, Icon, Loaded, Notice, Page, Tabs } from '../../ui/index.ts';
import { Code } from './code.tsx';
import { Logs } from './logs.tsx';
import { Overview } from './overview.tsx';
import { StateBadge } from './state.tsx';
import { TestCall, useTestCall } from './test-call.tsx';

const TABS = [
  ['', 'Overview'],
  ['code', 'Code'],
  ['test', 'Test'],
  ['logs', 'Logs'],
] as const;

export function FunctionPage() {
  const namespace = useNamespace();
  const { name = '', tab = '' } = useParams();
  const detail = useData<FunctionDetail>(apiUrl(['namespaces', namespace, 'functions', name]), { everyMs: 5000 });
  // Kept here, so that a look at the code or the logs loses neither the request nor its answer.
  const test = useTestCall(name);

  const content = (fn: FunctionDetail) => {
    if (tab === '') return <Overview fn={fn} />;
    if (tab === 'code') return <Code fn={fn} />;
    if (tab === 'test') return <TestCall fn={fn} test={test} />;
    if (tab === 'logs') return <Logs name={name} />;
    return <Empty icon="search" title="There is no such tab" />;
  };
  const tabs = TABS.map(([path, label]) => ({
    label,
    href: pageUrl(namespace, path ? ['functions', name, path] : ['functions', name]),
    current: path === tab,
  }));
  const links = (
    <>
      <a class="button" href={pageUrl(namespace, ['history'], { function: name })}>
        <Icon name="history" /> History
      </a>
      <a class="button" href={pageUrl(namespace, ['releases'], { function: name })}>
        <Icon name="release" /> Releases
      </a>
    </>
  );

  return (
    <Page
      title={name}
      crumbs={[{ label: 'Functions', href: pageUrl(namespace, ['functions']) }]}
      badge={detail.data && <StateBadge state={detail.data.state} />}
      actions={links}
    >
      <Loaded from={detail}>
        {(fn) => (
          <>
            <Tabs label="Function" items={tabs} />
            {fn.message && (
              <Notice tone={fn.state === 'failed' ? 'bad' : 'info'} title={fn.reason}>
                {fn.message}
              </Notice>
            )}
            {content(fn)}
          </>
        )}
      </Loaded>
    </Page>
  );
}
