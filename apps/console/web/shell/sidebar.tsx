import { useLayoutEffect, useState } from 'preact/hooks';
import { asApiError, refreshSession } from '../lib/api.ts';
import { navigate, pageUrl, useLocation } from '../lib/router.tsx';
import { signOut, useSession } from '../lib/session.ts';
import { NAMESPACE_SECTIONS, OPERATOR_SECTIONS, type Section } from '../routes.tsx';
import { Button, Icon, toast } from '../ui/index.ts';
import { Brand } from './brand.tsx';
import { NamespacePicker } from './namespace-picker.tsx';
import { ThemeButton } from './theme.tsx';

export function Sidebar({ namespace }: { namespace: string | undefined }) {
  const { user, namespaces, isOperator } = useSession();
  const { pathname } = useLocation();
  const [isOpen, setOpen] = useState(false);
  useLayoutEffect(() => setOpen(false), [pathname]);

  const [, first, , third] = pathname.split('/');
  const current = first === 'ns' ? third : first;
  const link = ({ path, label, icon }: Section, href: string) => (
    <a key={path} href={href} aria-current={path === current ? 'page' : undefined}>
      <Icon name={icon} />
      {label}
    </a>
  );
  const pick = (name: string) =>
    navigate(pageUrl(name, [NAMESPACE_SECTIONS.find(({ path }) => path === current)?.path ?? 'functions']));
  const leave = () => signOut().catch((error) => toast(`You are still signed in. ${asApiError(error).message}`));

  return (
    <div>
      <div class="sidebar-top">
        <Brand />
        <span class="muted">{namespace}</span>
        <Button
          variant="quiet"
          icon={isOpen ? 'close' : 'menu'}
          aria-label="Menu"
          aria-expanded={isOpen}
          aria-controls="menu"
          onClick={() => setOpen(!isOpen)}
        />
      </div>
      <div id="menu" class={isOpen ? 'sidebar-menu open' : 'sidebar-menu'}>
        <NamespacePicker
          current={namespace ?? ''}
          known={namespaces}
          onFocus={() => void refreshSession().catch(() => {})}
          onPick={pick}
        />
        <nav aria-label="Sections">
          {namespace && NAMESPACE_SECTIONS.map((section) => link(section, pageUrl(namespace, [section.path])))}
          {isOperator && <p class="field-label">Platform</p>}
          {isOperator && OPERATOR_SECTIONS.map((section) => link(section, `/${section.path}`))}
        </nav>
        <div class="account">
          <span class="muted" title={user}>
            {user}
          </span>
          <ThemeButton />
          <Button variant="quiet" small icon="signOut" aria-label="Sign out" onClick={leave} />
        </div>
      </div>
    </div>
  );
}
