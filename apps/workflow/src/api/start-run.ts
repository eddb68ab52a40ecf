import { hash, randomUUID } from 'node:crypto';
import { isDnsSubdomain, MAX_RUN_INPUT_BYTES, objectKey, workflowRuns } from '@isomer/api';
import { RUN_ANNOTATIONS, RUN_FINALIZER, type StartedRun } from '@isomer/protocol/workflow-api';
import { errorCode, PlatformError } from '@isomer/service';
import type { TraceContext } from '@isomer/service/tracing';
import { isTooDeep, MAX_DOCUMENT_DEPTH, sizeOf } from '../core/documents.ts';
import type { Run } from '../resources/run-cache.ts';
import { annotationsFor } from '../tracing.ts';
import type { ApiContext } from './context.ts';

export interface StartRequest {
  namespace: string;
  workflow: string;
  input: unknown;
  trigger: string | undefined;
  idempotencyKey: string | undefined;
  trace?: TraceContext | undefined;
}

/** The key decides the name, so the API server lets only one of any number of repeats create the run. */
function nameFor({ workflow, trigger, idempotencyKey }: StartRequest): string {
  const digest = hash('sha256', JSON.stringify([workflow, trigger, idempotencyKey || randomUUID()]));
  return `${workflow.slice(0, 42).replace(/[.-]+$/, '')}-${digest.slice(0, 20)}`;
}

async function check({ definitions, tenancy, room, cache }: ApiContext, request: StartRequest) {
  const { namespace, workflow: name, input } = request;
  if (isTooDeep(input) || sizeOf(input) > MAX_RUN_INPUT_BYTES) {
    const message = `A run's input may have ${MAX_RUN_INPUT_BYTES} bytes of JSON, nested ${MAX_DOCUMENT_DEPTH} deep.`;
    throw new PlatformError('INPUT_TOO_LARGE', message, { hint: 'Pass a reference to the data instead.' });
  }
  const cached = definitions.cached(namespace, name);
  const mayExist = tenancy.serves(namespace) && isDnsSubdomain(name);
  const workflow =
    cached && !definitions.faultOf(cached) ? cached : mayExist && (await definitions.current(namespace, name));
  if (!workflow) throw new PlatformError('WORKFLOW_NOT_FOUND', `Namespace "${namespace}" has no Workflow "${name}".`);
  const fault = definitions.faultOf(workflow);
  if (fault) throw new PlatformError('WORKFLOW_INVALID', fault);
  const refusal = room.refusalOf(namespace, cache.isFull(namespace));
  if (refusal) throw new PlatformError('TOO_MANY_RUNS', refusal);
  return workflow;
}

export async function startRun(context: ApiContext, request: StartRequest): Promise<StartedRun> {
  const { client, cache } = context;
  const { namespace, workflow: workflowRef, input, trigger } = request;
  const ref = { namespace, name: nameFor(request) };
  const answer = ({ metadata: { name, uid } }: Run, isRepeat: boolean) => ({ name, uid, isRepeat });
  const known = cache.get(objectKey(ref));
  if (known) return answer(known, true);
  const workflow = await check(context, request);
  const annotations = trigger ? { [RUN_ANNOTATIONS.startedBy]: trigger, ...annotationsFor(request.trace) } : undefined;
  const metadata = { ...ref, annotations, finalizers: [RUN_FINALIZER] };
  const spec = { workflowRef, input: input ?? undefined, workflowGeneration: workflow.metadata.generation };
  try {
    return answer(await client.create(workflowRuns, { metadata, spec }), false);
  } catch (error) {
    const earlier = errorCode(error) === 'ALREADY_EXISTS' && (await client.get(workflowRuns, ref));
    if (!earlier) throw error;
    return answer(earlier, true);
  }
}
