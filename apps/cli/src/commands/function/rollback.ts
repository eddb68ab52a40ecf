import { type FunctionAlias, functionAliases, functions } from '@isomer/api';
import { detachFromSpec, isOwnedBySpec } from '@isomer/platform-client/spec-marks';
import { rollbackTarget, withTarget } from '@isomer/releases';
import { command } from '../../framework/command.ts';
import { required, text, toggle } from '../../framework/flags.ts';
import { describeShares, resolutionFlags, settleAlias } from '../../releases/aliases.ts';
import { mustFindVersion, refuseForeignAlias } from '../../releases/versions.ts';
import { nameFlag, usageError } from '../../resources/shared-flags.ts';
import { mustFind, update } from '../../resources/store.ts';

/** The next `spec apply` would undo the rollback of an alias that it owns. */
function takeFromSpecs(alias: FunctionAlias, detach: boolean | undefined): void {
  if (!isOwnedBySpec(alias)) return;
  if (!detach) {
    const hint = 'Change it there and run `isomer spec apply`, or pass --detach to take it out of their care.';
    throw usageError(`Alias "${alias.metadata.name}" belongs to a spec directory.`, hint);
  }
  detachFromSpec(alias);
}

export const rollbackCommand = command({
  name: 'rollback',
  summary: 'Move an alias back to the version that it stood for before',
  details:
    'A second rollback undoes the first. If the alias is split, all calls go to the older of its two versions, and a canary on it ends.',
  examples: ['fn rollback --name hello --alias prod', 'fn rollback hello --alias prod --to hello-v3'],
  flags: {
    ...nameFlag('function'),
    alias: required(text('name', 'the alias to move')),
    to: text('version', 'the version to go to, such as hello-v3 or 3'),
    detach: toggle('also move an alias that a spec directory owns, which then no longer does'),
    ...resolutionFlags,
  },
  async run(session, flags) {
    const target = await session.targetToChange();
    const fn = await mustFind(target, functions, flags.name);
    let before: string | undefined;
    const { object, change } = await update(target, functionAliases, flags.alias, async (alias) => {
      refuseForeignAlias(alias, flags.name);
      takeFromSpecs(alias, flags.detach);
      before = describeShares(alias);
      const to = flags.to ?? rollbackTarget(alias);
      if (to !== undefined) return withTarget(alias, await mustFindVersion(target, fn, to));
      const hint = `Name one with --to: see \`isomer fn versions ${flags.name}\`.`;
      throw usageError(`Alias "${flags.alias}" has stood for no other version.`, hint);
    });
    const moved = change === 'unchanged' ? 'is already at' : `rolled back from ${before ?? 'nothing'} to`;
    session.terminal.result(`alias '${flags.alias}' ${moved} ${object.spec.version}`);
    await settleAlias(target, flags.alias, flags);
  },
});
