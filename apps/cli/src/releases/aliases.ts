import { type FunctionAlias, functionAliases } from '@isomer/api';
import { currentCondition } from '@isomer/platform-client/conditions';
import { poll } from '@isomer/platform-client/poll';
import { aliasTarget } from '@isomer/releases';
import { PlatformError } from '@isomer/service/errors';
import { toggle, type Values } from '../framework/flags.ts';
import { conditionColumn, type Kind } from '../resources/commands.ts';
import { BRIEF_WAIT_MS } from '../resources/settle.ts';
import { duration } from '../resources/shared-flags.ts';
import { mustFind } from '../resources/store.ts';
import type { Target } from '../target/target.ts';

const WAIT_MS = 60_000;

export function describeShares(alias: FunctionAlias): string | undefined {
  const { weight, secondaryVersion } = alias.spec;
  const primary = aliasTarget(alias);
  return weight === undefined ? primary : `${primary ?? '?'}:${weight},${secondaryVersion}:${100 - weight}`;
}

export const aliasKind: Kind<FunctionAlias> = {
  resource: functionAliases,
  noun: 'alias',
  group: 'alias',
  sample: 'prod',
  columns: [
    { title: 'FUNCTION', value: ({ spec }) => spec.functionName },
    { title: 'VERSION', value: describeShares },
    { title: 'PREVIOUS', value: ({ status }) => status?.history?.at(-1)?.version },
    conditionColumn('Resolved'),
    { title: 'ENVDRIFT', value: (alias) => currentCondition(alias, 'EnvDrift')?.status, wide: true },
    { title: 'DIGEST', value: ({ spec }) => spec.packageDigest, wide: true },
  ],
};

export const resolutionFlags = {
  wait: toggle('fail unless the alias resolves within --timeout'),
  timeout: duration('how long --wait waits (default: 60s)'),
};

export async function settleAlias(target: Target, name: string, flags: Values<typeof resolutionFlags>): Promise<void> {
  const limitMs = flags.timeout ?? (flags.wait ? WAIT_MS : BRIEF_WAIT_MS);
  let problem = 'The release controller has not seen it. Run `isomer check`.';
  const alias = await poll(async () => {
    const latest = await mustFind(target, functionAliases, name);
    const resolved = currentCondition(latest, 'Resolved');
    if (resolved) problem = resolved.message;
    return resolved && (resolved.status === 'True' || !flags.wait) ? latest : undefined;
  }, limitMs);
  if (alias && currentCondition(alias, 'Resolved')?.status === 'True') {
    const drift = currentCondition(alias, 'EnvDrift');
    if (drift?.status === 'True') target.terminal.warn(`${drift.message} The version runs in it as it is now.`);
    return;
  }
  const message = `Alias "${name}" is saved, but not resolved. ${problem}`;
  if (flags.wait) throw new PlatformError('TIMED_OUT', message);
  target.terminal.warn(message);
}
