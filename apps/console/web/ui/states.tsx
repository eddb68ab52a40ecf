import type { ComponentChildren } from 'preact';
import type { Failure } from '../../src/contract/index.ts';
import type { Data } from '../lib/use-data.ts';
import { Button } from './button.tsx';
import { Icon, type IconName } from './icon.tsx';
import { Command } from './text.tsx';
import type { Tone } from './values.tsx';

const NOTICE_ICONS: Record<Tone, IconName> = {
  good: 'check',
  warn: 'alert',
  bad: 'alert',
  info: 'info',
  neutral: 'info',
};

interface NoticeProps {
  tone?: Tone;
  title?: ComponentChildren;
  action?: ComponentChildren;
  children?: ComponentChildren;
}

export function Notice({ tone = 'info', title, action, children }: NoticeProps) {
  return (
    <div class={`notice tone-${tone}`} role={tone === 'bad' ? 'alert' : 'status'}>
      <Icon name={NOTICE_ICONS[tone]} />
      <div>
        {title && <p class="notice-title">{title}</p>}
        {children}
      </div>
      {action}
    </div>
  );
}

/** The server's advice, with what stands between backticks as code. */
export function Hint({ text = '' }: { text: string | undefined }) {
  return <>{text.split(/`([^`]+)`/).map((part, index) => (index % 2 ? <code key={index}>{part}</code> : part))}</>;
}

export function ErrorNotice({ error, onRetry }: { error: Failure | undefined; onRetry?: () => void }) {
  if (!error) return null;
  return (
    <Notice tone="bad" title={error.message} action={onRetry && <Retry onClick={onRetry} />}>
      <Hint text={error.hint} />
    </Notice>
  );
}

const Retry = ({ onClick }: { onClick(): void }) => (
  <Button small icon="refresh" onClick={onClick}>
    Try again
  </Button>
);

interface EmptyProps {
  title: string;
  icon?: IconName;
  /** What to run so that there is something here. */
  command?: string | undefined;
  action?: ComponentChildren;
  children?: ComponentChildren;
}

export function Empty({ title, icon, command, action, children }: EmptyProps) {
  return (
    <div class="empty">
      {icon && <Icon name={icon} />}
      <p class="empty-title">{title}</p>
      {children && <p class="muted">{children}</p>}
      {command && <Command text={command} />}
      {action}
    </div>
  );
}

export function Loading() {
  return (
    <div class="skeleton" role="status">
      <span class="visually-hidden">Loading…</span>
      <div />
      <div />
      <div />
    </div>
  );
}

/** Its children once there is data, and until then why there is none. */
export function Loaded<T>({ from, children }: { from: Data<T>; children: (data: T) => ComponentChildren }) {
  const { data, error, reload } = from;
  if (data !== undefined) {
    return (
      <>
        {error && (
          <Notice tone="warn" title="This may be out of date." action={<Retry onClick={reload} />}>
            {error.message} <Hint text={error.hint} />
          </Notice>
        )}
        {children(data)}
      </>
    );
  }
  if (!error) return <Loading />;
  if (!error.isOff) return <ErrorNotice error={error} onRetry={reload} />;
  return (
    <Empty icon="info" title={error.message}>
      <Hint text={error.hint} />
    </Empty>
  );
}
