/** Fires a trigger: stores an invocation for each of its active rules, and a record that names them. */
import { randomUUID } from 'node:crypto';
import { APPLICATION_ERROR, argumentsFor, type Parameters, SUCCESS } from '@isomer/protocol/openwhisk';
import type { Clock } from '@isomer/service';
import { activationIdOf, mintActivationId } from '../activations/record.ts';
import type { RecordStore } from '../activations/record-store.ts';
import type { Identity } from '../credentials/credential.ts';
import type { Catalog } from '../entities/catalog.ts';
import type { Rule } from '../entities/entity.ts';
import { notFound, otherKind, WhiskError } from '../http/errors.ts';
import type { Admission } from './admission.ts';
import type { Backlog } from './backlog.ts';
import { finalRefusal } from './final.ts';
import { newJob } from './invoker.ts';
import type { Job } from './job.ts';

export interface TriggerDeps {
  catalog: Catalog;
  admission: Admission;
  backlog: Backlog;
  records: RecordStore;
  clock: Clock;
}

/** Of the request that fires it. A feed's has only a trace. */
export interface FiringRequest {
  transactionId?: string;
  trace?: Job['trace'];
  headers?: Record<string, string>;
}

/** Why a rule's action is not invoked, if it is not. */
async function obstacle(catalog: Catalog, namespace: string, rule: Rule, payload: Parameters) {
  if (rule.status !== 'active') return `Rule '${rule.name}' is inactive, action '${rule.action}' was not activated.`;
  try {
    const resolved = await catalog.resolveAction(namespace, rule.action);
    return resolved ? finalRefusal(resolved, payload) : notFound().message;
  } catch (error) {
    if (error instanceof WhiskError) return error.message;
    throw error;
  }
}

/** Resolves to the id of the trigger's activation, or to undefined if no rule is active. */
export async function fireTrigger(
  { catalog, admission, backlog, records, clock }: TriggerDeps,
  identity: Identity,
  name: string,
  given: Parameters,
  { transactionId = activationIdOf(randomUUID()), trace, headers }: FiringRequest,
): Promise<string | undefined> {
  const { namespace } = identity;
  const trigger = await catalog.get(namespace, name);
  if (trigger?.type !== 'trigger') throw trigger ? otherKind() : notFound();
  const rules = await catalog.rulesOf(namespace, name);
  if (!rules.some(({ status }) => status === 'active')) return undefined;
  admission.checkTenant(namespace);

  const start = clock.now();
  const payload = argumentsFor(trigger.parameters, { ...(headers && { __ow_headers: headers }), ...given });
  const jobs: Job[] = [];
  const logs: string[] = [];
  for (const rule of rules) {
    const names = { rule: `${identity.name}/${rule.name}`, action: `${identity.name}/${rule.action}` };
    const error = await obstacle(catalog, namespace, rule, payload);
    if (error) {
      logs.push(JSON.stringify({ statusCode: APPLICATION_ERROR, success: false, error, ...names }));
      continue;
    }
    const job = newJob(identity, { action: rule.action, payload, transactionId, trace }, start);
    jobs.push(job);
    logs.push(JSON.stringify({ statusCode: SUCCESS, success: true, activationId: job.activationId, ...names }));
  }
  await backlog.add(namespace, jobs);
  const { activationId } = await records.put(namespace, {
    activationId: mintActivationId(start),
    namespace: identity.name,
    name,
    path: name,
    version: trigger.version,
    statusCode: SUCCESS,
    start,
    annotations: {},
    result: given,
    logs,
  });
  return activationId;
}
