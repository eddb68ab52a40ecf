/** Times here are what a wall clock shows, counted as if it were in UTC. So every day has 24 hours. */
import type { Fields } from './fields.ts';

export const SECOND_MS = 1000;
export const DAY_MS = 86_400_000;
/** As in Fission. It covers the next 29 February. */
const SEARCH_YEARS = 5;

function isDayOf({ day, weekday }: Fields, date: Date): boolean {
  const [byDate, byWeekday] = [day.values.includes(date.getUTCDate()), weekday.values.includes(date.getUTCDay())];
  return day.isOpen || weekday.isOpen ? byDate && byWeekday : byDate || byWeekday;
}

/** In seconds since midnight, as is `from`. */
function firstTimeOfDay({ hour, minute, second }: Fields, from: number): number | undefined {
  for (const h of hour.values) {
    if ((h + 1) * 3600 <= from) continue;
    for (const m of minute.values) {
      const start = h * 3600 + m * 60;
      const s = start + 60 > from ? second.values.find((value) => start + value >= from) : undefined;
      if (s !== undefined) return start + s;
    }
  }
  return undefined;
}

/** The first match at `from` or later. */
export function firstMatch(fields: Fields, from: number): number | undefined {
  if ([fields.hour, fields.minute, fields.second].some(({ values }) => values.length === 0)) return undefined;
  const date = new Date(Math.floor(from / DAY_MS) * DAY_MS);
  const lastYear = date.getUTCFullYear() + SEARCH_YEARS;
  while (date.getUTCFullYear() <= lastYear) {
    if (!fields.month.values.includes(date.getUTCMonth() + 1)) {
      date.setUTCMonth(date.getUTCMonth() + 1, 1);
      continue;
    }
    const midnight = date.getTime();
    const time = isDayOf(fields, date) ? firstTimeOfDay(fields, (from - midnight) / SECOND_MS) : undefined;
    if (time !== undefined) return midnight + time * SECOND_MS;
    date.setTime(midnight + DAY_MS);
  }
  return undefined;
}
