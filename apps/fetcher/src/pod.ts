import { setTimeout as sleep } from 'node:timers/promises';
import type { Claim, Claimed, ClaimSecrets } from '@isomer/protocol/fetcher';
import { openSecrets } from './claim.ts';
import { installCode } from './code.ts';
import { type Answer, asFailure, Failure } from './failure.ts';
import { Ledger } from './ledger.ts';
import type { Log } from './log.ts';
import { writeMountedFiles } from './mounted-files.ts';
import { Runtime } from './runtime.ts';
import type { Settings } from './settings.ts';
import { writeTokenFiles } from './token-files.ts';

/** Within the kubelet's timeout. A pod that is about to be ready then loses no probe period. */
const READINESS_PATIENCE_MS = 2000;
/** Readiness is asked of every pod each second, and a look at the sockets can take milliseconds. */
const RECHECK_MS = 2500;
const MAX_LOADS_AT_ONCE = 100;

const INTERRUPTED = new Failure(
  'RuntimeUnavailable',
  "The pod's fetcher restarted while it was loading the function. If that happens again, raise its memory limit.",
);

/** The pod's life: who has claimed it, whether its runtime still holds their function, and when it may stop. */
export class Pod {
  readonly #settings: Settings;
  readonly #log: Log;
  readonly #ledger: Ledger;
  readonly #runtime: Runtime;
  readonly #loading = new Map<string, { functionUid: string; answer: Promise<Answer> }>();
  readonly #awaitingStop = new Set<() => void>();
  readonly #firstAnswer = Promise.withResolvers<void>();
  #stopping = false;
  #seenIntactAt = Number.NEGATIVE_INFINITY;
  #hasListened = false;

  constructor(settings: Settings, log: Log) {
    this.#settings = settings;
    this.#log = log;
    this.#ledger = new Ledger(settings.folders.state);
    this.#runtime = new Runtime(settings.runtimePort);
  }

  get isSpare(): boolean {
    return this.#ledger.claims.size === 0;
  }

  async claim(claim: Claim): Promise<Answer> {
    const { id, podUid, function: fn } = claim;
    if (podUid !== this.#settings.podUid) throw new Failure('Conflict', 'The claim is for another pod.');
    if (fn.namespace !== this.#settings.namespace) {
      throw new Failure('BadRequest', `A function of namespace "${fn.namespace}" cannot run in another's pod.`);
    }
    if (this.#settings.mode === 'shared' && this.#hasLoaded()) await this.#runtimeIsIntact();
    // Nothing may be awaited from here until the claim is on record.
    if (this.#ledger.claims.has(id)) {
      return this.#loading.get(id)?.answer ?? this.#ledger.claims.get(id) ?? INTERRUPTED.answer;
    }
    this.#checkVacancy();
    const secrets = openSecrets(claim, this.#settings.fetcherKeys);
    this.#ledger.recordClaim(id, null);
    const answer = this.#settle(claim, secrets).finally(() => {
      this.#loading.delete(id);
      this.#firstAnswer.resolve();
      this.#notifyIfFree();
    });
    this.#loading.set(id, { functionUid: fn.uid, answer });
    return answer;
  }

  async isReady(): Promise<boolean> {
    if (this.#ledger.facts.runtimeGone) return false;
    if (this.#hasLoaded()) return performance.now() - this.#seenIntactAt < RECHECK_MS || this.#runtimeIsIntact();
    if (this.#isSpoilt()) return false;
    if (this.#settings.mode === 'dedicated') {
      await Promise.race([this.#firstAnswer.promise, sleep(READINESS_PATIENCE_MS)]);
      return this.#hasLoaded();
    }
    if (!(await this.#runtime.listensWithin(READINESS_PATIENCE_MS))) return false;
    if (this.#hasListened) return true;
    this.#hasListened = true;
    // The first search is the slow one, so it is not left to the claim.
    this.#runtime.listener();
    if (this.isSpare) this.#runtime.greet();
    return true;
  }

  /** Whether the process that loaded the function answers. Waits for as long as that process is busy. */
  async probe(signal: AbortSignal): Promise<boolean> {
    if (!this.#hasLoaded() || !(await this.#runtimeIsIntact())) return false;
    return (await this.#runtime.reacts(signal)) && this.#runtimeIsIntact();
  }

  release(): void {
    this.#ledger.record({ released: true });
    this.#notifyIfFree();
  }

  refuseClaims(): void {
    this.#stopping = true;
  }

  /** Resolves once stopping can cost no call, or on abort. */
  async untilFreeToStop(signal?: AbortSignal): Promise<void> {
    if (this.#isFreeToStop() || signal?.aborted) return;
    const { promise, resolve } = Promise.withResolvers<void>();
    signal?.addEventListener('abort', () => resolve());
    this.#awaitingStop.add(resolve);
    await promise;
    this.#awaitingStop.delete(resolve);
  }

  #checkVacancy(): void {
    const { claims, facts } = this.#ledger;
    if (this.#stopping || facts.released) throw new Failure('Conflict', 'The pod is stopping.');
    if (facts.runtimeGone) throw new Failure('Conflict', "The pod's runtime has restarted.");
    if (this.#settings.mode !== 'shared' && claims.size > 0) throw new Failure('Conflict', 'The pod has been claimed.');
    if (this.#loading.size >= MAX_LOADS_AT_ONCE) {
      throw new Failure('Busy', `The pod is already loading ${MAX_LOADS_AT_ONCE} functions.`);
    }
  }

  async #settle(claim: Claim, secrets: ClaimSecrets): Promise<Answer> {
    const started = performance.now();
    const fields = { function: claim.function.name, claim: claim.id };
    // In a shared pod, two revisions of a function have one path.
    await [...this.#loading.values()].findLast(({ functionUid }) => functionUid === claim.function.uid)?.answer;
    let answer: Answer;
    let { listener } = this.#ledger.facts;
    try {
      await this.#load(claim, secrets);
      listener ??= this.#runtime.listener();
      answer = { status: 200, body: { refuses: Boolean(claim.limits) } satisfies Claimed };
      this.#log('info', 'loaded the function', { ...fields, ms: Math.round(performance.now() - started) });
    } catch (error) {
      const failure = asFailure(error, 'RuntimeUnavailable', "The function's files cannot be written in its pod");
      answer = failure.answer;
      // What the code threw may quote its Secrets. The executor knows them, and logs it without.
      const message = failure.code === 'LoadFailed' ? 'the function could not be loaded' : failure.message;
      this.#log('warn', message, { ...fields, code: failure.code });
    }
    this.#ledger.recordClaim(claim.id, answer, listener === undefined ? {} : { listener });
    return answer;
  }

  async #load(claim: Claim, secrets: ClaimSecrets): Promise<void> {
    writeMountedFiles(secrets.files, this.#settings.folders);
    if (secrets.grants) writeTokenFiles(claim, secrets.grants, this.#settings);
    await installCode(claim, this.#settings, (filepath) => this.#runtime.specialize(claim, filepath, secrets));
  }

  #hasLoaded(): boolean {
    return this.#ledger.facts.listener !== undefined;
  }

  /** Its one claim has failed, so the pod is of no further use. */
  #isSpoilt(): boolean {
    return this.#settings.mode !== 'shared' && this.#ledger.claims.size > 0 && this.#loading.size === 0;
  }

  async #runtimeIsIntact(): Promise<boolean> {
    const { listener, runtimeGone } = this.#ledger.facts;
    if (runtimeGone) return false;
    // Where the sandbox hides the sockets, all that can be seen is a port that has closed.
    if (this.#runtime.listener() === listener && (listener !== '' || (await this.#runtime.listensWithin(0)))) {
      this.#seenIntactAt = performance.now();
      return true;
    }
    this.#log('warn', 'the runtime that loaded the function is gone');
    this.#ledger.record({ runtimeGone: true });
    return false;
  }

  #isFreeToStop(): boolean {
    return this.#ledger.facts.released || (this.#loading.size === 0 && !this.#hasLoaded());
  }

  #notifyIfFree(): void {
    if (this.#isFreeToStop()) for (const resolve of this.#awaitingStop) resolve();
  }
}
