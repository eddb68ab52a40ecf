import type { ComponentChildren } from 'preact';
import { useState } from 'preact/hooks';
import type { NamespaceAccess } from '../../src/contract/index.ts';
import { apiUrl } from '../lib/api.ts';
import { useLocation, useParams } from '../lib/router.tsx';
import { useCommand, useSession } from '../lib/session.ts';
import { useData } from '../lib/use-data.ts';
import { Empty, Notice, Page } from '../ui/index.ts';

/** Billing keeps what these show after the namespace has been deleted. */
const OUTLASTING_SECTIONS = ['history', 'usage'];

/** Keeps a mistyped or deleted namespace from looking like an empty one. */
export function NamespaceCheck({ children }: { children: ComponentChildren }) {
  const { namespace } = useParams();
  const { namespaces } = useSession();
  const section = useLocation().pathname.split('/')[3] ?? '';
  const command = useCommand();
  const [isMissing, setMissing] = useState(false);
  const url = namespace && !namespaces.includes(namespace) ? apiUrl(['namespaces', namespace, 'access']) : undefined;
  const { data } = useData<NamespaceAccess>(url, { everyMs: isMissing ? 5000 : undefined });
  setMissing(data?.isMissing === true);

  const title = `There is no namespace “${namespace}”`;
  if (isMissing && !OUTLASTING_SECTIONS.includes(section)) {
    return (
      <Page title="Namespace not found">
        <Empty icon="search" title={title} command={command('deploy hello.js')}>
          Check its name, or choose another in the menu. Deploying a function to it creates it.
        </Empty>
      </Page>
    );
  }
  return (
    <div class="stack">
      {isMissing && (
        <Notice tone="warn" title={`${title}.`}>
          If it has been deleted, this is what billing still has of it.
        </Notice>
      )}
      {children}
    </div>
  );
}
