/** An activation as it is stored, and the forms in which the API shows it. */
import { derivedCallId, mintCallId, startOfCall } from '@isomer/protocol/call-id';
import type { CallLogLine } from '@isomer/protocol/usage';
import type { Action } from '../entities/entity.ts';
import { shortHash, splitName } from '../entities/names.ts';

export const INTERNAL_ERROR = 3;
export type StatusCode = 0 | 1 | 2 | 3;
const STATUS_TEXTS = ['success', 'application error', 'action developer error', 'whisk internal error'] as const;

export type Result = Record<string, unknown> | unknown[];

export interface ActivationSummary {
  activationId: string;
  namespace: string;
  /** Without the package. */
  name: string;
  version: string;
  /** `name` or `package/name`: what a list's `name` selects. */
  path: string;
  statusCode: StatusCode;
  start: number;
  /** A trigger's record has neither. */
  end?: number | undefined;
  duration?: number | undefined;
  cause?: string | undefined;
  annotations: Record<string, unknown>;
}

/** Fields may only ever be added. */
export interface ActivationRecord extends ActivationSummary {
  result: Result;
  logs: string[];
  /** The call whose lines are to be looked up, since no outcome brought them. */
  logsOf?: { callId: string; functionName: string } | undefined;
}

export const isActivationId = (text: string) => /^[0-9a-f]{32}$/.test(text);
export const activationIdOf = (callId: string) => callId.replaceAll('-', '');
export const callIdOf = (activationId: string) => activationId.replace(/^(.{8})(.{4})(.{4})(.{4})/, '$1-$2-$3-$4-');
export const mintActivationId = (now: number) => activationIdOf(mintCallId(Math.floor(now)));

/** The same in every attempt, so that one which resumes finds the records of those before it. */
export function childId(parentId: string, label: string): string {
  const digest = shortHash(`${parentId}/${label}`);
  return activationIdOf(derivedCallId(startOfCall(callIdOf(parentId)), digest));
}

/** OpenWhisk has only two streams. */
export const logLine = ({ time, stream, text }: CallLogLine) =>
  `${time.padEnd(30)} ${stream === 'stdout' ? 'stdout' : 'stderr'}: ${text}`;

function commonFields(summary: ActivationSummary) {
  const { activationId, namespace, name, version, start, end, duration, cause } = summary;
  const annotations = Object.entries(summary.annotations)
    .filter(([, value]) => value !== undefined)
    .map(([key, value]) => ({ key, value }));
  return { activationId, namespace, name, version, publish: false, start, end, duration, cause, annotations };
}

export const listItem = (summary: ActivationSummary) => ({ ...commonFields(summary), statusCode: summary.statusCode });

export function responseOf({ statusCode, result }: ActivationRecord) {
  const size = Buffer.byteLength(JSON.stringify(result));
  return { status: STATUS_TEXTS[statusCode], success: statusCode === 0, result, size };
}

export const documentOf = (record: ActivationRecord) => ({
  ...commonFields(record),
  subject: record.namespace,
  response: responseOf(record),
  logs: record.logs,
});

/** What every record of an action has. */
export function describeAction(namespaceName: string, action: Action) {
  const { name, version, limits } = action;
  const kind = action.type === 'sequence' ? 'sequence' : action.exec.kind;
  const annotations = { path: `${namespaceName}/${name}`, kind, limits };
  return { namespace: namespaceName, name: splitName(name).short, path: name, version, annotations };
}
