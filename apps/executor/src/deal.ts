/** Deals `total` out one at a time, in turn, so that no taker can have another's share. Returns what each got. */
export function deal(wants: readonly number[], total: number): number[] {
  if (wants.reduce((sum, want) => sum + want, 0) <= total) return [...wants];
  const shares = wants.map(() => 0);
  let takers = [...wants.entries()];
  for (let round = 1, left = total; left > 0; round++) {
    takers = takers.filter(([, want]) => want >= round).slice(0, left);
    for (const [index] of takers) shares[index] = round;
    left -= takers.length;
  }
  return shares;
}
