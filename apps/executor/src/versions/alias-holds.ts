import { type FunctionAlias, objectKey, type Stored } from '@isomer/api';
import { calleeName, versionsOf } from '@isomer/protocol/versions';
import { MultiMap } from '@isomer/service';

/** What aliases ask of one version. */
export interface Hold {
  isNamed: boolean;
  /** When an alias last came to it or left it. */
  movedAt: number;
}

interface Moves {
  /** Both by fleet key: since when. */
  named: Map<string, number>;
  left: Map<string, number>;
}

const keysIn = (moves: Moves | undefined) => [...(moves?.named.keys() ?? []), ...(moves?.left.keys() ?? [])];

function keyFor({ metadata, spec }: Stored<FunctionAlias>, version: string): string {
  return calleeName(`${metadata.namespace}/${spec.functionName}`, version);
}

/** For an alias that moved before this executor was there to see it. */
function recordedMoves(alias: Stored<FunctionAlias>, now: number): Moves {
  const last = alias.status?.history?.at(-1);
  const at = Math.min(now, Date.parse(last?.switchedAt ?? alias.metadata.creationTimestamp) || 0);
  const named = new Map(versionsOf(alias).map((version) => [keyFor(alias, version), at]));
  return { named, left: new Map(last ? [[keyFor(alias, last.version), at]] : []) };
}

function movesAfter(before: Moves, alias: Stored<FunctionAlias>, now: number): Moves {
  const keys = versionsOf(alias).map((version) => keyFor(alias, version));
  const gone = [...before.named.keys()].filter((key) => !keys.includes(key));
  return {
    named: new Map(keys.map((key) => [key, before.named.get(key) ?? now])),
    left: gone.length > 0 ? new Map(gone.map((key) => [key, now])) : before.left,
  };
}

/** Which versions each alias names, and which it left last. */
export class AliasHolds {
  readonly #byAlias = new Map<string, Moves>();
  readonly #byVersion = new MultiMap<Moves>();

  /** Returns the fleet keys of the versions whose hold may have changed. */
  notice(current: Stored<FunctionAlias> | undefined, previous: Stored<FunctionAlias> | undefined, now: number) {
    const alias = current ?? previous;
    if (!alias) return [];
    const before = this.#byAlias.get(objectKey(alias));
    const after = current && (before ? movesAfter(before, current, now) : recordedMoves(current, now));
    const isSame = before && after?.left === before.left && after.named.size === before.named.size;
    if (isSame) return [];
    if (before) for (const key of keysIn(before)) this.#byVersion.delete(key, before);
    if (after) for (const key of keysIn(after)) this.#byVersion.add(key, after);
    if (after) this.#byAlias.set(objectKey(alias), after);
    else this.#byAlias.delete(objectKey(alias));
    return [...keysIn(before), ...keysIn(after)];
  }

  holdOn(fleetKey: string): Hold {
    const all = [...this.#byVersion.get(fleetKey)];
    const times = all.map(({ named, left }) => named.get(fleetKey) ?? left.get(fleetKey) ?? 0);
    return {
      isNamed: all.some(({ named }) => named.has(fleetKey)),
      movedAt: times.reduce((a, b) => Math.max(a, b), Number.NEGATIVE_INFINITY),
    };
  }
}
