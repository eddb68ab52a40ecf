// One locale for numbers, since the words around them are English. Times are in the browser's zone.
const whole = new Intl.NumberFormat('en', { maximumFractionDigits: 0 });
const threeDigits = new Intl.NumberFormat('en', { maximumSignificantDigits: 3 });
const compact = new Intl.NumberFormat('en', { notation: 'compact', maximumSignificantDigits: 3 });
const clock = new Intl.DateTimeFormat('en', {
  hour: '2-digit',
  minute: '2-digit',
  second: '2-digit',
  hourCycle: 'h23',
});
const day = new Intl.DateTimeFormat('en', { month: 'short', day: 'numeric' });

export type Instant = number | string;

export const formatCount = (count: number): string => whole.format(count);
export const formatCompact = (count: number): string => compact.format(count);
export const plural = (count: number, one: string, many = `${one}s`): string =>
  `${formatCount(count)} ${count === 1 ? one : many}`;

export function formatDuration(ms: number): string {
  if (ms < 1) return `${Number(ms.toFixed(2))} ms`;
  if (ms < 999.5) return `${threeDigits.format(ms)} ms`;
  if (ms < 120_000) return `${threeDigits.format(ms / 1000)} s`;
  if (ms < 7_200_000) return `${threeDigits.format(ms / 60_000)} min`;
  return `${threeDigits.format(ms / 3_600_000)} h`;
}

export function formatBytes(bytes: number): string {
  const units = ['B', 'KiB', 'MiB', 'GiB', 'TiB'];
  const power = Math.min(units.length - 1, Math.floor(Math.log2(Math.max(1, bytes)) / 10));
  const amount = bytes / 1024 ** power;
  return `${(amount < 100 ? threeDigits : whole).format(amount)} ${units[power]}`;
}

/** Rounds neither some to none nor most to all. */
export function formatPercent(share: number): string {
  if (share > 0 && share < 0.001) return '<0.1%';
  if (share > 0.999 && share < 1) return '>99.9%';
  return `${Number((share * 100).toFixed(1))}%`;
}

export const formatClock = (at: Instant): string => clock.format(new Date(at));
export const formatDay = (at: Instant): string => day.format(new Date(at));

export function formatTime(at: Instant): string {
  const date = new Date(at);
  if (Number.isNaN(date.getTime())) return String(at);
  const year = date.getFullYear() === new Date().getFullYear() ? '' : ` ${date.getFullYear()}`;
  return `${formatDay(at)}${year}, ${formatClock(at)}`;
}

export function formatAgo(at: Instant, now = Date.now()): string {
  const seconds = (now - new Date(at).getTime()) / 1000;
  // A server's clock may be a little ahead of the browser's.
  if (!(seconds > -60)) return formatTime(at);
  if (seconds < 5) return 'just now';
  if (seconds < 60) return `${Math.floor(seconds)} s ago`;
  if (seconds < 3600) return `${Math.floor(seconds / 60)} min ago`;
  if (seconds < 172_800) return `${Math.floor(seconds / 3600)} h ago`;
  return `${Math.floor(seconds / 86_400)} days ago`;
}
