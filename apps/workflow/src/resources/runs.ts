import { randomBytes } from 'node:crypto';
import { workflowRuns } from '@isomer/api';
import { ERRORS } from '@isomer/protocol/workflow-api';
import { suspended } from '@isomer/router-client';
import { isTooDeep, MAX_DOCUMENT_DEPTH } from '../core/documents.ts';
import type { Change } from '../core/events.ts';
import { lastSeqOf } from '../core/projection.ts';
import { started } from '../core/requests.ts';
import { hasEnded } from '../core/state.ts';
import type { Runs } from '../engine/context.ts';
import type { RunId } from '../identity.ts';
import { traceStart } from '../tracing.ts';
import type { ResourceContext } from './context.ts';
import { hold } from './finalizer.ts';
import { ifStill, isCancelled, type Run } from './run-cache.ts';
import type { RunStatuses } from './statuses.ts';

/** A run may be applied before its Workflow. */
const MISSING_WORKFLOW_MS = 10 * 60_000;

const failed = (cause: string, errorType: string = ERRORS.permanent): Change => ({
  type: 'RunFailed',
  errorType,
  cause,
});

/** The WorkflowRuns, as the engine asks about them. */
export function runsFor(context: ResourceContext, statuses: RunStatuses): Runs {
  const { client, cache, tenancy, definitions, room, tracer, clock } = context;

  const fetch = async (run: RunId) => ifStill(run, await client.get(workflowRuns, run));

  function pauseOf(namespace: string) {
    if (!tenancy.serves(namespace)) {
      const message = `The platform does not serve namespace "${namespace}". The run waits until it has a tenant.`;
      return { reason: 'NamespaceNotServed', message };
    }
    return tenancy.tenantOf(namespace)?.isSuspended ? suspended(namespace, 'Runs') : undefined;
  }

  async function openingOf(run: RunId, object: Run): ReturnType<Runs['open']> {
    const { metadata, spec, status } = object;
    // If a rival has just started it, this event loses to that one.
    if (status?.phase === 'Running') {
      return failed(
        "The run's history is not in the state store, so nothing says which steps have run. Start a new run.",
      );
    }
    if (isCancelled(object)) return { type: 'RunCancelled' };
    const pause = pauseOf(run.namespace);
    if (pause) return pause;
    const refusal = room.refusalOf(run.namespace, cache.isSurplus(run));
    if (refusal) return failed(refusal, ERRORS.limitExceeded);
    if (isTooDeep(spec.input)) return failed(`The input is nested more than ${MAX_DOCUMENT_DEPTH} deep.`);
    const workflow = await definitions.current(run.namespace, spec.workflowRef);
    if (!workflow) {
      const retryAt = Date.parse(metadata.creationTimestamp) + MISSING_WORKFLOW_MS;
      const problem = `Namespace "${run.namespace}" has no Workflow "${spec.workflowRef}".`;
      if (clock.now() >= retryAt) return failed(`${problem} Create it, and start a new run.`);
      return { reason: 'WorkflowNotFound', message: `${problem} The run waits 10 minutes for it.`, retryAt };
    }
    const fault = definitions.faultOf(workflow);
    if (fault) return failed(fault);
    const trace = tracer && traceStart(tracer, run, spec.workflowRef, metadata.annotations);
    return started(workflow, spec.input ?? null, randomBytes(32).toString('hex'), clock.now(), trace);
  }

  return {
    pauseOf,
    standingOf(run) {
      const object = cache.find(run);
      if (!object) return undefined;
      return {
        phase: object.status?.phase ?? 'Pending',
        seq: lastSeqOf(object.status),
        isCancelled: isCancelled(object),
      };
    },
    async open(run) {
      if (!tenancy.serves(run.namespace)) return pauseOf(run.namespace);
      const object = await fetch(run);
      if (!object || hasEnded(object.status?.phase)) return undefined;
      const first = await openingOf(run, object);
      if (first && 'type' in first) await hold(client, object);
      return first;
    },
    exists: async (run) => (await fetch(run)) !== undefined,
    report: (run, report) => statuses.report(run, report),
    shortageOf: (namespace) => room.shortageOf(namespace),
    onAppended: (namespace, bytes) => room.add(namespace, bytes),
  };
}
