import type { ComponentChildren } from 'preact';
import { useErrorBoundary, useLayoutEffect, useRef } from 'preact/hooks';
import { isNamespaceName } from '../lib/names.ts';
import { navigate, Params, pageUrl, useLocation } from '../lib/router.tsx';
import { useSession } from '../lib/session.ts';
import { recall, remember } from '../lib/storage.ts';
import { matchPath } from '../lib/urls.ts';
import { ROUTES } from '../routes.tsx';
import { Button, Empty, Page, Toasts } from '../ui/index.ts';
import { NamespaceCheck } from './namespace-check.tsx';
import { Sidebar } from './sidebar.tsx';

function routeOf(path: string) {
  for (const [pattern, View] of ROUTES) {
    const params = matchPath(pattern, path);
    if (params && isNamespaceName(params.namespace ?? 'none')) {
      return { View, params, key: JSON.stringify({ ...params, pattern, tab: undefined }) };
    }
  }
  return { View: path === '/' ? NoNamespace : NotFound, params: {} as Record<string, string>, key: path };
}

function NotFound() {
  return (
    <Page title="Page not found">
      <Empty icon="search" title="There is nothing at this address">
        <a href="/">Go to the functions.</a>
      </Empty>
    </Page>
  );
}

function NoNamespace() {
  return (
    <Page title="Choose a namespace">
      <Empty icon="tenants" title="No namespace of yours is known">
        Type its name into the Namespace field of the menu. If you have none, ask whoever runs the platform.
      </Empty>
    </Page>
  );
}

/** A page's bug leaves the navigation working. */
function Boundary({ children }: { children: ComponentChildren }) {
  const [error] = useErrorBoundary((thrown) => reportError(thrown));
  if (!error) return <>{children}</>;
  const reload = <Button onClick={() => location.reload()}>Reload</Button>;
  return (
    <Page title="This page broke">
      <Empty icon="alert" title={String(error)} action={reload}>
        That is a bug in the console, and the platform is not affected.
      </Empty>
    </Page>
  );
}

/** The namespace in the address, or else the last one that was. */
function useCurrentNamespace(inAddress: string | undefined): string | undefined {
  const { namespaces, defaultNamespace } = useSession();
  const remembered = recall('namespace');
  const last = useRef(remembered && namespaces.includes(remembered) ? remembered : defaultNamespace);
  last.current = inAddress ?? last.current;
  useLayoutEffect(() => void (inAddress && remember('namespace', inAddress)), [inAddress]);
  return last.current;
}

const focusHeading = () => document.querySelector<HTMLElement>('main h1')?.focus({ preventScroll: true });

export function Shell() {
  const { pathname } = useLocation();
  const { View, params, key } = routeOf(pathname);
  const namespace = useCurrentNamespace(params.namespace);
  const home = pathname === '/' ? namespace : matchPath('/ns/:namespace', pathname)?.namespace;
  const shown = useRef<string | undefined>(undefined);

  useLayoutEffect(() => {
    if (home) return navigate(pageUrl(home, ['functions']), { replace: true });
    // As after loading a document, the next Tab or a screen reader starts from the top of the new page.
    if (shown.current !== undefined && shown.current !== key) {
      scrollTo(0, 0);
      focusHeading();
    }
    shown.current = key;
  }, [key, home]);

  return (
    <div class="shell">
      <header class="sidebar">
        <button type="button" class="button skip-link" onClick={focusHeading}>
          Skip to the content
        </button>
        <Sidebar namespace={namespace} />
      </header>
      <main>
        <Params value={params}>
          <Boundary key={key}>
            {!home && (
              <NamespaceCheck>
                <View />
              </NamespaceCheck>
            )}
          </Boundary>
        </Params>
      </main>
      <Toasts />
    </div>
  );
}
