import { type FunctionAlias, type FunctionVersion, objectKey, type Stored } from '@isomer/api';
import { asRunnable, calleeName, versionsOf } from '@isomer/protocol/versions';
import { type Clock, MultiMap } from '@isomer/service';
import type { FunctionTable, TargetChange } from './function-table.ts';
import { Release } from './release.ts';

/** Each kind has its own watch, so an alias may name a version before this router has heard of that. */
export const UNSEEN_VERSION_MS = 5000;

export interface ReleaseListener {
  onTargets(change: TargetChange): void;
  /** What `namespace/function:release` stands for has changed, or why it stands for nothing. */
  onRelease(key: string): void;
}

type Member = Stored<FunctionVersion> | Stored<FunctionAlias>;

const functionKeyOf = ({ metadata, spec }: Member) => `${metadata.namespace}/${spec.functionName}`;
const releaseKeyOf = (member: Member) => calleeName(functionKeyOf(member), member.metadata.name);

/** Keeps the function table's versions and aliases in step with the objects, in whichever order those arrive. */
export class ReleaseTable {
  readonly #functions: FunctionTable;
  readonly #listener: ReleaseListener;
  readonly #clock: Clock;
  /** Both by the key of their function. */
  readonly #versions = new MultiMap<Stored<FunctionVersion>>();
  readonly #aliases = new MultiMap<Stored<FunctionAlias>>();
  /** By release key: the aliases that serve what they named before, and the way to end that wait. */
  readonly #waiting = new Map<string, () => void>();

  constructor(functions: FunctionTable, listener: ReleaseListener, clock: Clock) {
    this.#functions = functions;
    this.#listener = listener;
    this.#clock = clock;
  }

  /** After any change to a Function, whose annotations and state its versions share. */
  onFunction(functionKey: string): void {
    for (const version of this.#versions.get(functionKey)) this.#applyVersion(version, true);
    this.#applyAliases(functionKey);
  }

  onVersion(current: Stored<FunctionVersion> | undefined, previous: Stored<FunctionVersion> | undefined): void {
    const version = current ?? previous;
    if (!version) return;
    if (previous) this.#versions.delete(functionKeyOf(previous), previous);
    if (current) this.#versions.add(functionKeyOf(current), current);
    this.#applyVersion(version, current !== undefined);
    this.#applyAliases(functionKeyOf(version));
  }

  onAlias(current: Stored<FunctionAlias> | undefined, previous: Stored<FunctionAlias> | undefined): void {
    if (previous) this.#aliases.delete(functionKeyOf(previous), previous);
    if (previous && (!current || releaseKeyOf(current) !== releaseKeyOf(previous)))
      this.#settle(releaseKeyOf(previous), undefined);
    if (!current) return;
    this.#aliases.add(functionKeyOf(current), current);
    this.#applyAlias(current, true);
  }

  stop(): void {
    for (const cancel of this.#waiting.values()) cancel();
  }

  #applyVersion(version: Stored<FunctionVersion>, exists: boolean): void {
    const live = this.#functions.get(version.metadata.namespace, version.spec.functionName);
    const key = releaseKeyOf(version);
    const runnable = exists ? asRunnable(version, live?.resource) : undefined;
    const { added, removed } = this.#functions.setVersion(functionKeyOf(version), version.metadata.name, runnable);
    if (!added && !removed) return;
    this.#listener.onTargets({ added, removed });
    this.#settle(key, added && new Release(version.metadata.name, added));
  }

  #applyAliases(functionKey: string): void {
    for (const alias of this.#aliases.get(functionKey)) this.#applyAlias(alias, true);
  }

  #applyAlias(alias: Stored<FunctionAlias>, mayWait: boolean): void {
    const key = releaseKeyOf(alias);
    const outcome = this.#resolve(alias);
    const before = this.#functions.standingOf(key);
    const canGoOn = before instanceof Release && before.targets.every(({ uid }) => this.#functions.withUid(uid));
    if (outcome instanceof Release || !mayWait || !canGoOn) return this.#settle(key, outcome);
    if (this.#waiting.has(key)) return;
    const giveUp = () => {
      for (const latest of this.#aliases.get(functionKeyOf(alias)))
        if (objectKey(latest) === objectKey(alias)) this.#applyAlias(latest, false);
    };
    this.#waiting.set(key, this.#clock.after(UNSEEN_VERSION_MS, giveUp));
  }

  /** Or why the alias cannot be served. */
  #resolve(alias: Stored<FunctionAlias>): Release | string {
    const { name } = alias.metadata;
    const names = versionsOf(alias);
    const targets = names.map((version) => this.#functions.versionsOf(functionKeyOf(alias))?.get(version));
    const missing = names[targets.indexOf(undefined)];
    const [primary, secondary] = targets;
    if (missing)
      return `Alias "${name}" names "${missing}", which is no version of "${alias.spec.functionName}". Point it at one that is.`;
    if (!primary) return `No version has the packageDigest of alias "${name}" yet. Publish one, or name a version.`;
    return new Release(name, primary, secondary, secondary && alias.spec.weight);
  }

  #settle(key: string, standing: Release | string | undefined): void {
    this.#waiting.get(key)?.();
    this.#waiting.delete(key);
    const before = this.#functions.standingOf(key);
    if (standing === before || (before instanceof Release && standing instanceof Release && standing.isSameAs(before)))
      return;
    this.#functions.setStanding(key, standing);
    this.#listener.onRelease(key);
  }
}
