/** One line of the result. Only a full run is long enough to report a speed. */
export interface Finding {
  what: string;
  measured: string;
  target: string;
  met: boolean;
  kind: 'speed' | 'errors';
}

const show = (value: number) => (value < 100 ? value.toFixed(1) : Math.round(value).toLocaleString('en'));

/** It has no target of its own, but is compared with another run's. */
export function figure(what: string, value: number, unit: string): Finding {
  return { what, measured: `${show(value)} ${unit}`, target: '', met: true, kind: 'speed' };
}

export function ratio(
  what: string,
  [ours, theirs]: [number, number],
  unit: string,
  bound: { atMost: number } | { atLeast: number },
): Finding {
  const times = ours / theirs;
  return {
    what,
    measured: `${show(ours)} against ${show(theirs)} ${unit}: ${times.toFixed(2)} times`,
    target: 'atMost' in bound ? `at most ${Number(bound.atMost.toFixed(2))}` : `at least ${bound.atLeast}`,
    met: 'atMost' in bound ? times <= bound.atMost : times >= bound.atLeast,
    kind: 'speed',
  };
}

export function under(what: string, milliseconds: number, limit: number): Finding {
  const measured = `${milliseconds.toFixed(1)} ms`;
  return { what, measured, target: `under ${limit} ms`, met: milliseconds < limit, kind: 'speed' };
}

export function atLeast(what: string, value: number, least: number, note = ''): Finding {
  const [measured, target] = [Math.round(value).toLocaleString('en') + note, `at least ${least.toLocaleString('en')}`];
  return { what, measured, target, met: value >= least, kind: 'speed' };
}

export function noErrors(what: string, errors: number, note = ''): Finding {
  return { what, measured: `${errors}${note}`, target: 'none', met: errors === 0, kind: 'errors' };
}

export const TABLE_HEAD = '| What | Measured | Target | Met |\n|---|---|---|---|';

export function tableRow({ what, measured, target, met }: Finding): string {
  const verdict = met ? target && 'yes' : 'NO';
  return `| ${what} | ${measured} | ${target} | ${verdict} |`;
}
