import { type Finding, noErrors } from '../../bench/report.ts';
import type { Injected } from '../evidence.ts';

const MAX_EXAMPLES = 3;

export const count = (number: number) => number.toLocaleString('en');

/** With `among`, it also fails if there was nothing to look at. */
export function none(what: string, offenders: string[], among?: number, note = ''): Finding {
  const examples = offenders.length > 0 ? `: ${offenders.slice(0, MAX_EXAMPLES).join('; ')}` : '';
  const finding = noErrors(
    what,
    offenders.length,
    `${among === undefined ? '' : ` of ${count(among)}`}${note}${examples}`,
  );
  return { ...finding, met: finding.met && among !== 0 };
}

export const repeated = (values: string[]): string[] =>
  [...Map.groupBy(values, (value) => value)].filter(([, all]) => all.length > 1).map(([value]) => value);

/** How long a fault may go on failing calls once it is undone: a Lease, a back-off and a new pod. */
export const AFTERMATH_MS = 45_000;

export const overlaps = (fault: Injected, from: number, to: number) =>
  fault.startedAt <= to && from <= fault.endedAt + AFTERMATH_MS;
