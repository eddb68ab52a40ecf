const MONTH = new Intl.DateTimeFormat('en', { month: 'long', year: 'numeric', timeZone: 'UTC' });

/** `2026-01` as `January 2026`. */
export function formatPeriod(period: string): string {
  const start = new Date(`${period}-01T00:00:00Z`);
  return Number.isNaN(start.getTime()) ? period : MONTH.format(start);
}

/** That period, and the ones before it. */
export function periodsUpTo(period: string, count: number): string[] {
  const [year = 0, month = 1] = period.split('-').map(Number);
  return Array.from({ length: count }, (_, back) =>
    new Date(Date.UTC(year, month - 1 - back)).toISOString().slice(0, 7),
  );
}
