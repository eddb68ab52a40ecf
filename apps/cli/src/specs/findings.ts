import { quote } from '@isomer/api';
import { PlatformError } from '@isomer/service/errors';
import { closest, distance } from 'fastest-levenshtein';
import type { Terminal } from '../output/terminal.ts';
import { counted } from '../output/wording.ts';

const MAX_FINDINGS_SHOWN = 200;
const MAX_COMPARED_LENGTH = 253;

export interface Place {
  file: string;
  line: number;
  column: number;
}

export interface Finding extends Place {
  severity: 'error' | 'warning';
  message: string;
}

export const describePlace = ({ file, line, column }: Place) => `${file}:${line}:${column}`;

/** The known name that `name` is probably a misspelling of. */
export function nearest(name: string, known: Iterable<string>): string | undefined {
  const byLowerCase = new Map([...known].map((candidate) => [candidate.toLowerCase(), candidate]));
  if (byLowerCase.size === 0 || name.length > MAX_COMPARED_LENGTH) return undefined;
  const plain = name.normalize('NFKC').toLowerCase();
  const found = closest(plain, [...byLowerCase.keys()]);
  return distance(plain, found) <= (name.length < 5 ? 1 : 2) ? byLowerCase.get(found) : undefined;
}

/** A sentence to append to a message, or `otherwise`. */
export function suggestion(name: string, known: Iterable<string>, otherwise = ''): string {
  const near = nearest(name, known);
  return near ? ` Did you mean ${quote(near)}?` : otherwise && ` ${otherwise}`;
}

/** Collects what is wrong with a spec directory, so that one run reports all of it. */
export class Findings {
  readonly all: Finding[] = [];

  error(place: Place, message: string): void {
    this.all.push({ ...place, severity: 'error', message });
  }

  warning(place: Place, message: string): void {
    this.all.push({ ...place, severity: 'warning', message });
  }

  get errors(): Finding[] {
    return this.all.filter(({ severity }) => severity === 'error');
  }

  /** Prints and forgets them, in the form that editors turn into links. Throws if any is an error. */
  report(terminal: Terminal, whoHas = 'The specs have'): void {
    const errors = this.errors.length;
    const found = this.all.splice(0);
    const shown = found
      .toSorted((a, b) => a.severity.localeCompare(b.severity))
      .slice(0, MAX_FINDINGS_SHOWN)
      .sort((a, b) => a.file.localeCompare(b.file) || a.line - b.line || a.column - b.column);
    for (const finding of shown) terminal.note(`${describePlace(finding)}: ${finding.severity}: ${finding.message}`);
    if (found.length > shown.length) terminal.note(`And ${found.length - shown.length} more.`);
    if (errors === 0) return;
    throw new PlatformError('INVALID_SPECS', `${whoHas} ${counted(errors, 'error')}.`, {
      hint: 'Nothing was changed.',
    });
  }
}
