/** No time zone has a midnight inside one of these. */
const QUARTER_HOUR_MS = 15 * 60_000;
export const HOUR_MS = 60 * 60_000;
export const DAY_MS = 24 * HOUR_MS;

/** A period is a month, written `2026-01`, and a day is written `2026-01-31`. Both sort as text. */
export const periodOf = (day: string) => day.slice(0, 7);

export function shiftPeriod(period: string, months: number): string {
  const date = new Date(`${period}-01`);
  date.setUTCMonth(date.getUTCMonth() + months);
  return periodOf(date.toISOString());
}

export const shiftDay = (day: string, days: number) =>
  new Date(Date.parse(day) + days * DAY_MS).toISOString().slice(0, 10);

/** Its first and last day. */
export function daysOf(period: string): { from: string; to: string } {
  return { from: `${period}-01`, to: shiftDay(`${shiftPeriod(period, 1)}-01`, -1) };
}

/** Days in the billing time zone. */
export class Calendar {
  readonly timeZone: string;
  readonly #format: Intl.DateTimeFormat;
  #last = { quarter: -1, day: '' };

  /** Throws a RangeError for a zone that does not exist. */
  constructor(timeZone: string) {
    this.#format = new Intl.DateTimeFormat('en', { timeZone, year: 'numeric', month: '2-digit', day: '2-digit' });
    this.timeZone = timeZone;
  }

  dayAt(time: number): string {
    const quarter = Math.floor(time / QUARTER_HOUR_MS);
    if (quarter !== this.#last.quarter) {
      const parts = Object.fromEntries(this.#format.formatToParts(time).map(({ type, value }) => [type, value]));
      this.#last = { quarter, day: `${parts.year}-${parts.month}-${parts.day}` };
    }
    return this.#last.day;
  }

  periodAt(time: number): string {
    return periodOf(this.dayAt(time));
  }
}
