import { createHmac, hash, timingSafeEqual } from 'node:crypto';
import type { Stored, WorkflowRun } from '@isomer/api';
import { RUN_ANNOTATIONS, runStreamPrefix } from '@isomer/protocol/workflow-api';

/** What a run is known by, also after a restore has given it a new uid. */
export interface RunId {
  namespace: string;
  name: string;
  id: string;
}

const ID = /^[\da-f-]{1,64}$/;
const TOKEN = /^([a-z\d-]{1,63})_([a-z\d.-]{1,253})_([\da-f-]{1,64})_([\d.]{1,32})_([\da-f]{40})$/;

export function idOf({ metadata }: Stored<WorkflowRun>): RunId {
  const firstUid = metadata.annotations?.[RUN_ANNOTATIONS.firstUid] ?? '';
  return { namespace: metadata.namespace ?? '', name: metadata.name, id: ID.test(firstUid) ? firstUid : metadata.uid };
}

export const streamOf = ({ namespace, name, id }: RunId) => `${runStreamPrefix(namespace)}${name}/${id}`;

/** The name counts too, since a copy of a restored run has its id. */
export const idempotencyKeyOf = (run: RunId, step: string) => `${hash('sha256', streamOf(run)).slice(0, 32)}-${step}`;

const proofOf = (secret: string, step: string) => createHmac('sha256', secret).update(step).digest('hex').slice(0, 40);

/** It is keyed by a secret in the run's log, so it outlives any rotation of the platform's keys. */
export function callbackToken({ namespace, name, id }: RunId, step: string, secret: string): string {
  return [namespace, name, id, step, proofOf(secret, step)].join('_');
}

export function readToken(token: string) {
  const [isWellFormed, namespace = '', name = '', id = '', step = '', proof = ''] = TOKEN.exec(token) ?? [];
  if (!isWellFormed) return undefined;
  const isKeyedBy = (secret: string) => timingSafeEqual(Buffer.from(proof), Buffer.from(proofOf(secret, step)));
  return { run: { namespace, name, id }, step, isKeyedBy };
}
