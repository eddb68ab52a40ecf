import {
  type FissionFunction,
  type FunctionAlias,
  type FunctionSpec,
  type FunctionVersion,
  functionAliases,
  functionVersions,
  namespaceOf,
  type Stored,
} from '@isomer/api';
import { type KubeClient, WatchCache, type WatchCacheOptions } from '@isomer/controller';
import { asRunnable, calleeName, type Runnable } from '@isomer/protocol/versions';
import { type Clock, type Logger, MultiMap } from '@isomer/service';
import { AliasHolds } from './alias-holds.ts';
import { splitFleetKey } from './fleet-key.ts';

/** A version that no alias holds is forgotten once it has had no call and no instance for this long, or twice this. */
export const UNUSED_MS = 30_000;
/** The most that `idletimeout` may be. */
const NEVER_IDLE_SECONDS = 2 ** 31 - 1;

export interface VersionsDeps {
  client: KubeClient;
  tenancy: WatchCacheOptions['tenancy'];
  /** For how long a version stays warm after an alias has come to it or left it. */
  warmMs: number;
  /** Whether the version has instances, or a Deployment with pods. */
  isOccupied(fleetKey: string): boolean;
  /** What `use` says of this version may have changed. */
  onChange(fleetKey: string): void;
  clock: Clock;
  log: Logger;
}

export interface VersionUse {
  fn: Runnable;
  /** It is loaded ahead of its first call. */
  prewarm: boolean;
  /** When its spell of warmth ends, if it is in one. */
  warmForMs: number | undefined;
}

const functionKeyOf = ({ metadata, spec }: Stored<FunctionVersion>) => `${metadata.namespace}/${spec.functionName}`;
const keyOf = (version: Stored<FunctionVersion>) => calleeName(functionKeyOf(version), version.metadata.name);

function withoutMinimum(spec: FunctionSpec): FunctionSpec {
  const ExecutionStrategy = { ...spec.InvokeStrategy.ExecutionStrategy, MinScale: 0 };
  return { ...spec, retainPods: 0, InvokeStrategy: { ...spec.InvokeStrategy, ExecutionStrategy } };
}

/** Says which versions are to run, and on what terms: those that an alias holds, and those that are being called. */
export class Versions {
  readonly #deps: VersionsDeps;
  readonly #versions: WatchCache<FunctionVersion>;
  readonly #aliases: WatchCache<FunctionAlias>;
  readonly #holds = new AliasHolds();
  /** Fleet keys, by the version's UID and by its function's key. */
  readonly #keyByUid = new Map<string, string>();
  readonly #keysByFunction = new MultiMap<string>();
  /** By fleet key, of those that were lately in use: when that was. */
  readonly #usedAt = new Map<string, number>();
  #cancelSweep: (() => void) | undefined;
  #isStopped = false;

  constructor(deps: VersionsDeps) {
    const { client, tenancy, clock, log, onChange } = deps;
    this.#deps = deps;
    this.#versions = new WatchCache(client, functionVersions, { tenancy, clock, log });
    this.#aliases = new WatchCache(client, functionAliases, { tenancy, clock, log });
    this.#versions.onChange((_key, current, previous) => this.#onVersion(current, previous));
    this.#aliases.onChange((_key, current, previous) => {
      for (const key of this.#holds.notice(current, previous, clock.now())) onChange(key);
    });
  }

  async start(signal: AbortSignal): Promise<void> {
    await Promise.all([this.#versions.start(signal), this.#aliases.start(signal)]);
  }

  stop(): void {
    this.#isStopped = true;
    this.#cancelSweep?.();
  }

  /** The fleet keys of the function's versions, in use or not. */
  keysOf(functionKey: string): ReadonlySet<string> {
    return this.#keysByFunction.get(functionKey);
  }

  /** For a version that has calls, or instances that an earlier executor started. Any other UID is ignored. */
  noteUse(uid: string): void {
    const key = this.#keyByUid.get(uid);
    if (!key) return;
    const isNew = !this.#usedAt.has(key);
    this.#markUsed(key);
    if (isNew) this.#deps.onChange(key);
  }

  /** The version as a function, in use or not. Undefined if there is none, or it is not this Function's. */
  runnable(key: string, live: Stored<FissionFunction> | undefined): Runnable | undefined {
    const version = this.#versions.get(`${namespaceOf(key)}/${splitFleetKey(key).version}`);
    return version && asRunnable(version, live);
  }

  /** Undefined if nothing uses it. */
  use(key: string, live: Stored<FissionFunction> | undefined): VersionUse | undefined {
    const { warmMs, clock, isOccupied } = this.#deps;
    const fn = this.runnable(key, live);
    if (!fn) return undefined;
    const { isNamed, movedAt } = this.#holds.holdOn(key);
    const warmForMs = Math.min(warmMs, movedAt + warmMs - clock.now());
    const isWarm = warmForMs > 0;
    // Its instances and their calls end by themselves, as they would for any idle function.
    if (!isNamed && isOccupied(key) && !this.#usedAt.has(key)) this.#markUsed(key);
    if (!isNamed && !this.#usedAt.has(key)) return undefined;
    // Only a named version keeps a minimum, so that one which was left makes way when its tenant needs the room.
    const spec = isNamed ? fn.spec : withoutMinimum(fn.spec);
    return {
      fn: { ...fn, spec: isWarm ? { ...spec, idletimeout: NEVER_IDLE_SECONDS } : spec },
      prewarm: isNamed && isWarm,
      warmForMs: isWarm ? warmForMs : undefined,
    };
  }

  #onVersion(current: Stored<FunctionVersion> | undefined, previous: Stored<FunctionVersion> | undefined): void {
    if (current) {
      this.#keyByUid.set(current.metadata.uid, keyOf(current));
      this.#keysByFunction.add(functionKeyOf(current), keyOf(current));
      this.#deps.onChange(keyOf(current));
    } else if (previous) {
      this.#keyByUid.delete(previous.metadata.uid);
      this.#keysByFunction.delete(functionKeyOf(previous), keyOf(previous));
      this.#usedAt.delete(keyOf(previous));
      this.#deps.onChange(keyOf(previous));
    }
  }

  #markUsed(key: string): void {
    const { clock } = this.#deps;
    this.#usedAt.set(key, clock.now());
    if (!this.#isStopped) this.#cancelSweep ??= clock.after(UNUSED_MS, () => this.#sweep());
  }

  #sweep(): void {
    const { clock, isOccupied, onChange } = this.#deps;
    for (const [key, at] of this.#usedAt) {
      if (Math.abs(clock.now() - at) < UNUSED_MS || isOccupied(key)) continue;
      this.#usedAt.delete(key);
      if (!this.#holds.holdOn(key).isNamed) onChange(key);
    }
    this.#cancelSweep = this.#usedAt.size > 0 ? clock.after(UNUSED_MS, () => this.#sweep()) : undefined;
  }
}
