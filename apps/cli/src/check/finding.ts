import { describeError, errorCode, PlatformError } from '@isomer/service/errors';
import type { Target } from '../target/target.ts';

export interface Outcome {
  status: 'ok' | 'warning' | 'failed' | 'skipped';
  message: string;
  fix?: string;
}

export interface Finding extends Outcome {
  check: string;
}

export interface Scope extends Target {
  /** Of this program. */
  version: string;
}

export interface Check {
  /** Scripts match on it. */
  name: string;
  run(scope: Scope): Promise<Outcome | Outcome[]>;
}

export const ok = (message: string): Outcome => ({ status: 'ok', message });
export const warning = (message: string, fix: string): Outcome => ({ status: 'warning', message, fix });
export const failed = (message: string, fix: string): Outcome => ({ status: 'failed', message, fix });

/** The problems among `found`, or else that all is well. */
export function unlessAny(found: readonly (Outcome | undefined)[], allIsWell: string): Outcome[] {
  const problems = found.filter((outcome) => outcome !== undefined);
  return problems.length > 0 ? problems : [ok(allIsWell)];
}

export function helmUpgrade({ platformNamespace }: Target, flags = ''): string {
  return `\`helm upgrade RELEASE CHART -n ${platformNamespace} --reuse-values${flags && ` ${flags}`}\``;
}

export function howToTakeOverCrds(target: Target): string {
  const takeOver = helmUpgrade(target, '--set crds.mode=hook,crds.takeOver=true --take-ownership');
  return `Let the chart install its own: ${takeOver}. On Helm 4, add --force-conflicts.`;
}

const MAX_OUTCOMES = 20;

function outcomeOf(error: unknown): Outcome {
  const { message, hint } = error instanceof PlatformError ? error : { message: describeError(error), hint: undefined };
  if (errorCode(error) === 'FORBIDDEN') return { status: 'skipped', message, fix: 'Run this as an administrator.' };
  const fix = hint?.includes('isomer check') ? 'Mend what the other checks found, then run this again.' : hint;
  return failed(message, fix ?? 'Run this again.');
}

/** Never rejects: a check that cannot be made is a finding too. */
export async function runCheck({ name, run }: Check, scope: Scope): Promise<Finding[]> {
  const all = [await run(scope).catch(outcomeOf)].flat();
  const outcomes = all.toSorted((a, b) => Number(b.status === 'failed') - Number(a.status === 'failed'));
  const rest = outcomes.splice(MAX_OUTCOMES);
  if (rest.length > 0) outcomes.push(warning(`And ${rest.length} more.`, 'Mend these, then run this again.'));
  return outcomes.map((outcome) => ({ check: name, ...outcome }));
}
