/** Runs an action or a sequence, and keeps a record of it and of each component. */
import { APPLICATION_ERROR, SUCCESS } from '@isomer/protocol/openwhisk';
import { describeError } from '@isomer/service';
import { isUnavailable } from '@isomer/statestore';
import { type ActivationRecord, childId, describeAction, INTERNAL_ERROR, type Result } from '../activations/record.ts';
import type { RecordStore } from '../activations/record-store.ts';
import type { Catalog, ResolvedAction } from '../entities/catalog.ts';
import { MAX_SEQUENCE_LENGTH, type Sequence } from '../entities/entity.ts';
import { splitName } from '../entities/names.ts';
import { WhiskError } from '../http/errors.ts';
import { type CallerDeps, callAction, type Ending, failure } from './action-caller.ts';
import type { Attempt } from './job.ts';

export interface RunnerDeps extends CallerDeps {
  catalog: Catalog;
  serves(namespace: string): boolean;
  records: RecordStore;
}

interface Step {
  activationId: string;
  name: string;
  payload: Result;
  /** When it could have begun. */
  dueAt: number;
  /** The sequences that it is in, innermost first. */
  parents: readonly Step[];
}

const STORE_RETRY = { everyMs: 1000, times: 300 };

export class Runner {
  readonly #deps: RunnerDeps;

  constructor(deps: RunnerDeps) {
    this.#deps = deps;
  }

  /** `resolved` is the job's action, if the caller has it at hand. */
  run(attempt: Attempt, resolved?: ResolvedAction): Promise<ActivationRecord> {
    const { activationId, action: name, payload, acceptedAt: dueAt } = attempt.job;
    return this.#step(attempt, { activationId, name, payload, dueAt, parents: [] }, resolved);
  }

  async #step(attempt: Attempt, step: Step, known?: ResolvedAction): Promise<ActivationRecord> {
    const { records, clock } = this.#deps;
    const { namespace, namespaceName } = attempt.job;
    const { activationId, name, parents } = step;
    const earlier = attempt.mayResume && (await records.get(namespace, activationId));
    if (earlier) return this.#keep(attempt, earlier);

    const found = known ?? (await this.#resolve(namespace, name));
    const resolved = typeof found === 'string' ? undefined : found;
    const beganAt = clock.now();
    const { annotations, duration, ...ending } = await this.#end(attempt, step, found);
    const end = clock.now();
    const isSequence = resolved?.action.type === 'sequence';
    const start = isSequence ? beganAt : end - duration;
    const described = resolved
      ? describeAction(namespaceName, resolved.action)
      : { name: splitName(name).short, version: '0.0.1', annotations: { path: `${namespaceName}/${name}` } };
    return this.#keep(attempt, {
      ...described,
      ...ending,
      activationId,
      namespace: namespaceName,
      path: name,
      start,
      end,
      duration,
      cause: parents[0]?.activationId,
      annotations: {
        ...described.annotations,
        ...annotations,
        waitTime: Math.max(0, start - step.dueAt),
        binding: resolved?.binding && `${namespaceName}/${resolved.binding}`,
        causedBy: parents.length > 0 ? 'sequence' : undefined,
        topmost: isSequence && parents.length === 0 ? true : undefined,
      },
    });
  }

  /** The action, or why it cannot run. */
  async #resolve(namespace: string, name: string): Promise<ResolvedAction | string> {
    try {
      return (await this.#deps.catalog.resolveAction(namespace, name)) ?? `The action '${name}' does not exist.`;
    } catch (error) {
      if (error instanceof WhiskError) return error.message;
      throw error;
    }
  }

  async #end(attempt: Attempt, step: Step, resolved: ResolvedAction | string): Promise<Ending> {
    if (typeof resolved === 'string') return failure(APPLICATION_ERROR, resolved);
    if (attempt.isHopeless) return failure(INTERNAL_ERROR, 'The invocation was cut short too many times.');
    // Saving checks both too, but a component may have changed since, and a spec is applied unchecked.
    if (step.parents.some(({ name }) => name === step.name)) {
      return failure(APPLICATION_ERROR, 'Sequence may not refer to itself.');
    }
    if (attempt.calls >= MAX_SEQUENCE_LENGTH || step.parents.length > MAX_SEQUENCE_LENGTH) {
      return failure(APPLICATION_ERROR, `Too many actions in the sequence: it may have ${MAX_SEQUENCE_LENGTH}.`);
    }
    const { action } = resolved;
    if (action.type === 'sequence') return this.#sequence(attempt, step, action);
    return callAction(this.#deps, attempt, { ...resolved, action }, step);
  }

  async #sequence(attempt: Attempt, step: Step, { components }: Sequence): Promise<Ending> {
    if (components.length === 0) return failure(APPLICATION_ERROR, 'No component specified for the sequence.');
    const ending: Ending = { statusCode: SUCCESS, result: step.payload, logs: [], duration: 0, annotations: {} };
    for (const [index, name] of components.entries()) {
      const { activationId, statusCode, result, duration } = await this.#step(attempt, {
        activationId: childId(step.activationId, `${index}/${name}`),
        name,
        payload: ending.result,
        dueAt: this.#deps.clock.now(),
        parents: [step, ...step.parents],
      });
      ending.logs.push(activationId);
      ending.duration += duration ?? 0;
      Object.assign(ending, { statusCode, result });
      if (statusCode !== SUCCESS) break;
    }
    return ending;
  }

  /** A caller that is waiting gets its result even if no record can be kept. For others, the record is all there is. */
  async #keep(attempt: Attempt, record: ActivationRecord): Promise<ActivationRecord> {
    const { records, serves, clock, log } = this.#deps;
    const { namespace } = attempt.job;
    // Its tenant may have been purged meanwhile.
    if (!serves(namespace)) return record;
    for (let tries = 1; ; tries++) {
      try {
        return await records.put(namespace, record);
      } catch (error) {
        if (!isUnavailable(error) || tries >= STORE_RETRY.times) throw error;
        if (attempt.isAwaited) {
          log.warn({ namespace, activationId: record.activationId, cause: describeError(error) }, 'a record is lost');
          return record;
        }
        await clock.sleep(STORE_RETRY.everyMs, attempt.signal);
      }
    }
  }
}
