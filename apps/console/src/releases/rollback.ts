import { canaryConfigs, functionAliases, functions } from '@isomer/api';
import { ApiFailure } from '@isomer/controller';
import type { Platform } from '@isomer/platform-client';
import { poll } from '@isomer/platform-client/poll';
import { detachFromSpec, isOwnedBySpec } from '@isomer/platform-client/spec-marks';
import { describeSubject, readSplit, rollbackTarget, withTarget } from '@isomer/releases';
import type { Rollback, RolledBack } from '../contract/index.ts';
import { mustFind } from '../find.ts';
import { mustFindVersion } from '../functions/release.ts';
import { refuse } from '../http/failures.ts';

const PATIENCE_MS = 5000;

/** A canary and the controller write the same objects. `attempt` gives undefined to be asked again. */
async function amongWriters(attempt: () => Promise<RolledBack | undefined>): Promise<RolledBack> {
  function unlessRaced(error: unknown): undefined {
    if (!(error instanceof ApiFailure && error.code === 'CONFLICT')) throw error;
  }
  const result = await poll(() => attempt().catch(unlessRaced), PATIENCE_MS);
  if (!result) throw refuse('CONFLICT', 'It is being changed by something else.', 'Try again in a moment.');
  return result;
}

export function rollBackAlias(platform: Platform, name: string, { to, detach }: Rollback): Promise<RolledBack> {
  return amongWriters(async () => {
    const alias = await mustFind(platform, functionAliases, name);
    if (isOwnedBySpec(alias) && !detach) {
      const hint = 'The next `isomer spec apply` would undo a rollback. Change it there, or detach it.';
      throw refuse('OWNED_BY_SPEC', `Alias "${name}" belongs to a spec directory.`, hint);
    }
    const target = to ?? rollbackTarget(alias);
    if (!target) throw refuse('CONFLICT', `Alias "${name}" has stood for no other version.`, 'Choose a version.');
    const version = await mustFindVersion(
      platform,
      await mustFind(platform, functions, alias.spec.functionName),
      target,
    );
    if (isOwnedBySpec(alias)) detachFromSpec(alias);
    await platform.client.replace(functionAliases, withTarget(alias, version));
    return { to: target };
  });
}

/** The controller sees that its split was changed, and lets go. */
export function rollBackCanary(platform: Platform, name: string, signal: AbortSignal): Promise<RolledBack> {
  const { client, namespace } = platform;
  return amongWriters(async () => {
    const progress = (await mustFind(platform, canaryConfigs, name)).status?.progress;
    if (!progress) {
      const hint = `To keep it from starting, run \`isomer canary delete ${name} -n ${namespace}\`.`;
      throw refuse('CONFLICT', `Canary "${name}" has moved no calls yet.`, hint);
    }
    // In the middle of its first move, the controller would take a weight of 0 for one that it has yet to raise.
    if (progress.phase === 'moving' && progress.previousWeight === 0) return undefined;
    const split = await readSplit(client, namespace, progress, signal);
    if (!split) {
      throw refuse(
        'CONFLICT',
        `Something else has changed ${describeSubject(progress)} since canary "${name}" moved it.`,
      );
    }
    await split.set(0);
    return { to: progress.oldfunction };
  });
}
