// The alarms package reads schedules with the library `cron` 1.8, which counts months from 0.

const MONTHS = 'jan feb mar apr may jun jul aug sep oct nov dec'.split(' ');
const WEEKDAYS = 'sun mon tue wed thu fri sat'.split(' ');

interface Bounds {
  min: number;
  max: number;
  names?: readonly string[];
}

const FIELDS: readonly Bounds[] = [
  { min: 0, max: 59 },
  { min: 0, max: 59 },
  { min: 0, max: 23 },
  { min: 1, max: 31 },
  { min: 0, max: 11, names: MONTHS },
  { min: 0, max: 6, names: WEEKDAYS },
];

function valuesOf(field: string, { min, max, names }: Bounds): number[] | undefined {
  const numeric = field.toLowerCase().replace(/[a-z]{3}/g, (name) => String(names?.indexOf(name)));
  const values = new Set<number>();
  for (const range of numeric.replaceAll('*', `${min}-${max}`).split(',')) {
    const [, low, high, step] = /^(\d+)(?:-(\d+))?(?:\/(\d+))?$/.exec(range) ?? [];
    const [first, last] = [Number(low), Number(high ?? (step ? max : low))];
    const limit = names === WEEKDAYS ? 7 : max;
    if (!(min <= first && first <= last && last <= limit) || Number(step) === 0) return undefined;
    for (let value = first; value <= last; value += Number(step ?? 1)) values.add(value > max ? 0 : value);
  }
  return [...values].sort((a, b) => a - b);
}

function translateField(field: string, bounds: Bounds): string | undefined {
  const values = valuesOf(field, bounds);
  if (!values) return undefined;
  // There, a day field that names every day is as good as a star. Here it would make every day match.
  if (values.length === bounds.max - bounds.min + 1) return '*';
  const { names } = bounds;
  return names ? values.map((value) => names[value]).join(',') : field;
}

/** The same schedule in our dialect, or undefined if it is none. */
export function translateCron(cron: string): string | undefined {
  const words = cron.trim().split(/\s+/);
  if (words.length !== 5 && words.length !== 6) return undefined;
  const fields = FIELDS.slice(-words.length).map((bounds, at) => translateField(words[at] ?? '', bounds));
  return fields.includes(undefined) ? undefined : fields.join(' ');
}

export const namesMonthByNumber = (cron: string) => /(^|[,-])\d/.test(cron.trim().split(/\s+/).at(-2) ?? '');
