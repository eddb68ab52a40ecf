import { ACTIVATION_ID_HEADER } from '@isomer/protocol/openwhisk';
import { type ActivationRecord, documentOf } from '../activations/record.ts';
import { badRequest, notFound, otherKind } from '../http/errors.ts';
import type { Gate } from '../http/gate.ts';
import { type Api, type ApiContext, entityName, NAMESPACE_PATH, queryFlag, readObject } from '../http/request.ts';
import { finalRefusal } from './final.ts';
import { type Invoker, MAX_WAIT_MS, newJob, type Wait } from './invoker.ts';
import { fireTrigger, type TriggerDeps } from './triggers.ts';

export interface RouteDeps extends TriggerDeps {
  invoker: Invoker;
  gate: Gate;
}

/** By `statusCode`. */
const BLOCKING_STATUSES = [200, 502, 502, 500] as const;

function waitIn(c: ApiContext): number {
  const text = c.req.query('timeout') || String(MAX_WAIT_MS);
  if (/^\d+$/.test(text) && Number(text) >= 1 && Number(text) <= MAX_WAIT_MS) return Number(text);
  throw badRequest(`Timeout must be number of milliseconds from 1 up to ${MAX_WAIT_MS}.`);
}

function accepted(c: ApiContext, activationId: string): Response {
  return c.json({ activationId }, 202, { [ACTIVATION_ID_HEADER]: activationId });
}

function finished(c: ApiContext, record: ActivationRecord, onlyResult: boolean): Response {
  const { activationId, statusCode, result, annotations } = record;
  // A sequence's logs are its components' ids. An action's are fetched afterwards.
  const logs = annotations.kind === 'sequence' ? record.logs : [];
  const body = onlyResult || Array.isArray(result) ? result : documentOf({ ...record, logs });
  return c.json(body, BLOCKING_STATUSES[statusCode], { [ACTIVATION_ID_HEADER]: activationId });
}

export function serveInvocations(api: Api, deps: RouteDeps): void {
  const { catalog, admission, backlog, invoker, gate, clock } = deps;

  async function invoke(c: ApiContext, holdFor: Wait['holdFor']): Promise<Response> {
    const identity = c.get('identity');
    const { namespace } = identity;
    const [action, isBlocking, onlyResult] = [entityName(c), queryFlag(c, 'blocking'), queryFlag(c, 'result')];
    const ms = waitIn(c);
    const payload = await readObject(c);
    const resolved = await catalog.resolveAction(namespace, action);
    if (!resolved) throw (await catalog.get(namespace, action)) ? otherKind() : notFound();
    const refusal = finalRefusal(resolved, payload);
    if (refusal) throw badRequest(refusal);
    const job = newJob(
      identity,
      { action, payload, transactionId: c.get('transactionId'), trace: c.get('trace') },
      clock.now(),
    );
    if (isBlocking) {
      const record = await invoker.await(job, { ms, resolved, holdFor });
      return record ? finished(c, record, onlyResult) : accepted(c, job.activationId);
    }
    admission.checkTenant(namespace);
    admission.checkQuotas(namespace);
    await backlog.add(namespace, [job]);
    return accepted(c, job.activationId);
  }

  async function fire(c: ApiContext): Promise<Response> {
    const identity = c.get('identity');
    const [name, payload] = [entityName(c), await readObject(c)];
    admission.checkQuotas(identity.namespace);
    // The caller's key is not for the actions, nor for the store.
    const { authorization, ...headers } = c.req.header();
    const id = await fireTrigger(deps, identity, name, payload, {
      transactionId: c.get('transactionId'),
      trace: c.get('trace'),
      headers,
    });
    return id ? accepted(c, id) : c.body(null, 204);
  }

  api.on('POST', [`${NAMESPACE_PATH}/actions/:name`, `${NAMESPACE_PATH}/actions/:pkg/:name`], (c) =>
    gate.pass(c.get('identity').namespace, (holdFor) => invoke(c, holdFor)),
  );
  api.post(`${NAMESPACE_PATH}/triggers/:name`, (c) => gate.pass(c.get('identity').namespace, () => fire(c)));
}
