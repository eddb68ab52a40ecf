import type { ComponentChildren } from 'preact';
import { formatAgo, formatTime, type Instant } from '../lib/format.ts';

export type Tone = 'good' | 'warn' | 'bad' | 'info' | 'neutral';

export function Badge({ tone = 'neutral', children }: { tone?: Tone; children: ComponentChildren }) {
  return <span class={`badge tone-${tone}`}>{children}</span>;
}

/** How long ago, or with `exact` the time itself. The other is in its tooltip. */
export function Time({ at, exact }: { at: Instant; exact?: boolean }) {
  const date = new Date(at);
  if (Number.isNaN(date.getTime())) return <span class="muted">–</span>;
  return (
    <time class="nowrap" dateTime={date.toISOString()} title={exact ? formatAgo(at) : formatTime(at)}>
      {exact ? formatTime(at) : formatAgo(at)}
    </time>
  );
}

/** How much of a limit is used. Without a tone, it warns as the limit nears. */
export function Meter({ label, value, max, tone }: { label: string; value: number; max: number; tone?: Tone }) {
  const byShare = value >= max ? 'bad' : value >= 0.8 * max ? 'warn' : 'info';
  return <meter class={`meter tone-${tone ?? byShare}`} aria-label={label} value={value} max={max} />;
}

type Absent = false | undefined | null | '' | 0;

export function Facts({ items }: { items: readonly (readonly [string, ComponentChildren] | Absent)[] }) {
  return (
    <dl class="facts">
      {items.map(
        (item) =>
          !!item && (
            <div key={item[0]}>
              <dt>{item[0]}</dt>
              <dd>{item[1]}</dd>
            </div>
          ),
      )}
    </dl>
  );
}

export function Stats(props: {
  items: readonly { label: string; value: ComponentChildren; note?: ComponentChildren }[];
}) {
  return (
    <dl class="stats">
      {props.items.map(({ label, value, note }) => (
        <div key={label}>
          <dt>{label}</dt>
          <dd class="figure">{value}</dd>
          {note && <dd class="muted">{note}</dd>}
        </div>
      ))}
    </dl>
  );
}
