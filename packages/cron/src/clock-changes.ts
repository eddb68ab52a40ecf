/** From wall-clock matches to instants. Both rules take it that a zone changes at most once in two days. */
import { DAY_MS, firstMatch, SECOND_MS } from './calendar.ts';
import type { Fields } from './fields.ts';
import type { Zone } from './zone.ts';

/** The first instant at which the clocks show `wall`, or jump past it. */
function whenReached(zone: Zone, wall: number): number {
  const [before, after] = [zone.offsetAt(wall - DAY_MS), zone.offsetAt(wall + DAY_MS)];
  if (before === after || zone.offsetAt(wall - before) === before) return wall - before;
  if (zone.offsetAt(wall - after) === after) return wall - after;
  return zone.changeBetween(wall - after, wall - before);
}

/** For a job at set hours: a skipped time fires at the jump, and a repeated one only the first time. */
export function nextAtSetHours(fields: Fields, zone: Zone, after: number): number | undefined {
  const [earlier, offset] = [zone.offsetAt(after - DAY_MS), zone.offsetAt(after)];
  let unseen = after + offset + SECOND_MS;
  if (earlier > offset) unseen = Math.max(unseen, zone.changeBetween(after - DAY_MS, after) + earlier);
  const wall = firstMatch(fields, unseen);
  return wall === undefined ? undefined : whenReached(zone, wall);
}

/** For a job of every hour, which keeps its rhythm: it fires whenever the clocks show a match. */
export function nextOfEveryHour(fields: Fields, zone: Zone, after: number): number | undefined {
  for (let from = after + SECOND_MS; ; ) {
    const offset = zone.offsetAt(from);
    const wall = firstMatch(fields, from + offset);
    if (wall === undefined) return undefined;
    const match = wall - offset;
    const horizon = Math.min(match, from + DAY_MS);
    if (zone.offsetAt(horizon) !== offset) from = zone.changeBetween(from, horizon);
    else if (horizon === match) return match;
    // A change that is far from both ends moves no match.
    else from = Math.max(horizon, match - 2 * DAY_MS);
  }
}
