// What a person needs to start a run, or to answer one.
import { randomBytes } from 'node:crypto';
import { fieldName, type Stored, type Workflow, type WorkflowRun } from '@isomer/api';
import type { WorkflowSpec } from './machine.ts';
import { validateWorkflow } from './validate.ts';

/** With its suffix, a run's name is a DNS label. */
const MAX_STEM_LENGTH = 54;

/** A long id that is read as a number comes out as another id. */
function refuseRounding(_: string, value: unknown, { source = '' }: { source?: string } = {}): unknown {
  if (typeof value !== 'number') return value;
  const isRounded = !Number.isFinite(value) || (/^-?\d+$/.test(source) && BigInt(source) !== BigInt(value));
  if (isRounded) throw new RangeError(`the number ${source} is too large to keep exactly`);
  return value;
}

/** JSON, but a `RangeError` for a number that would not be kept exactly. */
export const parseDocument = (source: string): unknown => JSON.parse(source, refuseRounding);

/** The first reason why no run of it could work. */
export function faultOf(spec: WorkflowSpec): string | undefined {
  const fault = validateWorkflow(spec).find(({ severity }) => severity === 'error');
  return fault && `${fieldName(['spec', ...fault.path])} ${fault.message}`;
}

export function newRunOf({ metadata: { name, namespace, generation } }: Stored<Workflow>, input: unknown): WorkflowRun {
  const stem = name.replace(/[.-]+/g, '-').slice(0, MAX_STEM_LENGTH);
  return {
    metadata: { name: `${stem}-${randomBytes(4).toString('hex')}`, namespace },
    spec: { workflowRef: name, workflowGeneration: generation, input },
  };
}
