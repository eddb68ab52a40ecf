const MINUTE = 60_000;
const TIME_STEPS_MS = [1, 2, 5, 10, 15, 30, 60, 120, 180, 360, 720, 1440, 2880, 10_080].map((n) => n * MINUTE);
const MAX_INTERVALS = 4;

/** Round values from zero up to at least `max`. With `whole`, none is a fraction. */
export function valueTicks(max: number, whole: boolean): number[] {
  const top = max > 0 ? max : 1;
  const rough = Math.max(top / MAX_INTERVALS, whole ? 1 : 0);
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * ([1, 2, 5].find((factor) => factor * power >= rough) ?? 10);
  return Array.from({ length: Math.ceil(top / step) + 1 }, (_, index) => index * step);
}

/** At most `most` moments between `from` and `to` that are round on the local clock. */
export function timeTicks(from: number, to: number, most: number): number[] {
  const step = TIME_STEPS_MS.find((ms) => (to - from) / ms < most);
  if (step === undefined) return [];
  const offsetAt = (at: number) => new Date(at).getTimezoneOffset() * MINUTE;
  const ticks: number[] = [];
  for (let local = Math.ceil((from - offsetAt(from)) / step) * step; local + offsetAt(from) <= to; local += step) {
    // Days begin at midnight on both sides of a change to summer time.
    ticks.push(local + offsetAt(step >= 1440 * MINUTE ? local + offsetAt(from) : from));
  }
  return ticks;
}

/** A line with a gap wherever there is no value. A value that stands alone is a small ring. */
export function linePath(
  values: readonly (number | null)[],
  x: (index: number) => number,
  y: (value: number) => number,
) {
  return values
    .map((value, index) => {
      if (value === null) return '';
      const point = `${x(index).toFixed(1)} ${y(value).toFixed(1)}`;
      const isGap = (at: number) => (values[at] ?? null) === null;
      if (!isGap(index - 1)) return `L${point}`;
      return isGap(index + 1) ? `M${point}m-1.5 0a1.5 1.5 0 1 0 3 0a1.5 1.5 0 1 0-3 0` : `M${point}`;
    })
    .join('');
}
