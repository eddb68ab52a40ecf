import type { AliasRow, Releases } from '../../../src/contract/index.ts';

/**
 * Where an alias can go: the usual place, older versions, and then newer ones. A newer one that the alias has not
 * just left is never suggested, since it may be the one whose canary has failed.
 */
export function targetsOf({ function: owner, shares, rollbackTarget }: AliasRow, { versions }: Releases) {
  const present = shares.length === 1 ? shares[0]?.version : undefined;
  const others = versions.filter((version) => version.function === owner).map(({ name }) => name);
  const older = present ? others.slice(others.indexOf(present) + 1) : [];
  const back = [rollbackTarget ?? [], older].flat().filter((name) => name !== present);
  return { suggested: back[0], targets: [...new Set([...back, ...others])].filter((name) => name !== present) };
}
