/** A run outlasts any process, so no span stays open for it. A short one marks its start, and its log keeps that as the parent of the rest. */
import { RUN_ANNOTATIONS } from '@isomer/protocol/workflow-api';
import { type Span, type TraceContext, type Tracer, traceContextOf } from '@isomer/service/tracing';
import type { RunState } from './core/state.ts';
import type { StepRequest } from './engine/exchange.ts';
import type { RunId } from './identity.ts';

const attributesOf = ({ namespace, name }: RunId) => ({ 'isomer.namespace': namespace, 'isomer.workflow.run': name });

/** How a WorkflowRun names the span that asked for it. */
export function annotationsFor(trace: TraceContext | undefined): Record<string, string> | undefined {
  if (!trace) return undefined;
  const { traceparent, tracestate } = trace;
  return {
    [RUN_ANNOTATIONS.traceparent]: traceparent,
    ...(tracestate && { [RUN_ANNOTATIONS.tracestate]: tracestate }),
  };
}

export function traceStart(
  tracer: Tracer,
  run: RunId,
  workflow: string,
  annotations: Record<string, string> = {},
): TraceContext {
  const parent = traceContextOf(annotations[RUN_ANNOTATIONS.traceparent], annotations[RUN_ANNOTATIONS.tracestate]);
  const span = tracer.start(`start ${workflow}`, { kind: 'consumer', parent, attributes: attributesOf(run) });
  span.end();
  return span.context;
}

export function startStep(tracer: Tracer, { run, state, attempt, branch, trace }: StepRequest): Span {
  const attributes = { ...attributesOf(run), 'isomer.attempt': attempt, 'isomer.workflow.branch': branch };
  return tracer.start(`step ${state}`, { kind: 'client', parent: trace, attributes });
}

/** A span as long as the whole run, made after the fact. A function names its own errors, so only the phase is told. */
export function traceEnd(tracer: Tracer, run: RunId, { execution, phase }: RunState, now: number): void {
  if (!execution) return;
  const span = tracer.start(`run ${execution.workflow}`, {
    kind: 'consumer',
    parent: execution.trace,
    attributes: { ...attributesOf(run), 'isomer.workflow.phase': phase },
    startedAt: performance.now() - Math.max(0, now - execution.startedAt),
  });
  if (phase === 'Failed' || phase === 'TimedOut') span.fail(phase);
  span.end();
}
