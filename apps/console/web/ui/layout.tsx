import type { ComponentChildren } from 'preact';
import { useEffect } from 'preact/hooks';
import { useParams } from '../lib/router.tsx';

interface PageProps {
  title: string;
  description?: ComponentChildren;
  /** The pages above this one. */
  crumbs?: readonly { label: string; href: string }[];
  badge?: ComponentChildren;
  actions?: ComponentChildren;
  children?: ComponentChildren;
}

export function Page({ title, description, crumbs = [], badge, actions, children }: PageProps) {
  const { namespace } = useParams();
  useEffect(() => {
    document.title = [title, namespace, 'Isomer'].filter(Boolean).join(' · ');
  }, [title, namespace]);
  return (
    <div class="page stack">
      <div class="page-header">
        <div>
          <div class="page-title">
            {crumbs.length > 0 && (
              <nav class="crumbs" aria-label="Breadcrumbs">
                {crumbs.map(({ label, href }) => (
                  <span key={href}>
                    <a href={href}>{label}</a>
                  </span>
                ))}
              </nav>
            )}
            <h1 tabIndex={-1}>{title}</h1>
            {badge}
          </div>
          {description && <p class="muted">{description}</p>}
        </div>
        {actions && <div class="row">{actions}</div>}
      </div>
      {children}
    </div>
  );
}

interface CardProps {
  title?: ComponentChildren;
  description?: ComponentChildren;
  actions?: ComponentChildren;
  /** Without padding, for a table or a block of text. */
  flush?: boolean;
  children?: ComponentChildren;
}

export function Card({ title, description, actions, flush, children }: CardProps) {
  return (
    <section class={flush ? 'card flush' : 'card'}>
      {(title || actions) && (
        <div class="card-header">
          <div>
            {title && <h2>{title}</h2>}
            {description && <p class="muted">{description}</p>}
          </div>
          {actions && <div class="row">{actions}</div>}
        </div>
      )}
      <div class="card-body">{children}</div>
    </section>
  );
}

export const Toolbar = ({ children }: { children: ComponentChildren }) => <div class="toolbar">{children}</div>;

/** Side by side where there is room. */
export const Columns = ({ children }: { children: ComponentChildren }) => <div class="columns">{children}</div>;

/** Links, since each tab has an address of its own. */
export function Tabs(props: { label: string; items: readonly { label: string; href: string; current: boolean }[] }) {
  return (
    <nav class="tabs" aria-label={props.label}>
      {props.items.map(({ label, href, current }) => (
        <a key={label} href={href} aria-current={current ? 'page' : undefined}>
          {label}
        </a>
      ))}
    </nav>
  );
}
