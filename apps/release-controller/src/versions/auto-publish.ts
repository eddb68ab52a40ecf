import { type FissionFunction, functions, type Stored } from '@isomer/api';
import { type ConditionUpdate, withdrawCondition, writeConditions } from '@isomer/controller';
import { isAutomatic, publish } from '@isomer/releases';
import { describeError, errorCode } from '@isomer/service';
import type { Context } from '../context.ts';

const PUBLISHED = 'Published';
/** One update often writes the Package and then the Function. What lies between is worth no version. */
export const SETTLE_MS = 1000;
/** No event tells us that a quota has room again. */
const RETRY_MS = 30_000;

/** By error code. Any other failure passes by itself, and is tried again. */
const REASONS: Record<string, string> = {
  BUILD_PENDING: 'BuildPending',
  BUILD_FAILED: 'BuildFailed',
  PACKAGE_NOT_FOUND: 'PackageNotFound',
  FUNCTION_NOT_FOUND: 'FunctionNotFound',
  NO_CODE: 'NoCode',
  CODE_NOT_PINNED: 'CodeNotPinned',
  NAME_TOO_LONG: 'NameTooLong',
  FORBIDDEN: 'Rejected',
  INVALID: 'Rejected',
};

/** Publishes each function whose versioning is `auto`, and says in its `Published` condition how that went. */
export class AutoPublisher {
  readonly #context: Context;
  readonly #changedAt = new Map<string, number>();

  constructor(context: Context) {
    this.#context = context;
  }

  noteChange(key: string): void {
    this.#changedAt.set(key, this.#context.clock.now());
  }

  async reconcile(key: string, signal: AbortSignal) {
    const { client, catalog, clock } = this.#context;
    const fn = catalog.functions.get(key);
    if (!fn || fn.metadata.deletionTimestamp || !isAutomatic(fn)) {
      this.#changedAt.delete(key);
      return fn && withdrawCondition(client, functions, fn, PUBLISHED);
    }
    const againInMs = (this.#changedAt.get(key) ?? 0) + SETTLE_MS - clock.now();
    if (againInMs > 0) return { againInMs };
    this.#changedAt.delete(key);
    const verdict = await this.#publish(fn, signal);
    await writeConditions(client, functions, fn, [{ type: PUBLISHED, ...verdict }]);
    return verdict.reason === 'Rejected' ? { againInMs: RETRY_MS } : undefined;
  }

  async #publish(fn: Stored<FissionFunction>, signal: AbortSignal): Promise<Omit<ConditionUpdate, 'type'>> {
    const { client, counts, clock, log } = this.#context;
    try {
      const { version, isNew } = await publish(client, fn.metadata, { automatic: true, clock, signal });
      const { namespace, name } = version.metadata;
      counts.publishes[isNew ? 'created' : 'unchanged']++;
      if (isNew) log.info({ namespace, version: name }, 'published');
      return { status: 'True', reason: 'Published', message: `The newest version is ${name}.` };
    } catch (error) {
      const reason = REASONS[errorCode(error) ?? ''];
      if (!reason) throw error;
      counts.publishes.deferred++;
      return { status: 'False', reason, message: describeError(error) };
    }
  }
}
