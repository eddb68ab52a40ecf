import type { Parameters } from '@isomer/protocol/openwhisk';
import { RouterClient } from '@isomer/router-client';
import { Activations } from '../activations/activations.ts';
import { History } from '../activations/history.ts';
import { RecordStore } from '../activations/record-store.ts';
import { serveActivations } from '../activations/routes.ts';
import type { Identity } from '../credentials/credential.ts';
import { Gate, inFlightLimits } from '../http/gate.ts';
import type { Api } from '../http/request.ts';
import { traceInvocations } from '../http/tracing.ts';
import type { Services } from '../services.ts';
import { serveWebActions } from '../web/routes.ts';
import { Admission } from './admission.ts';
import { Backlog } from './backlog.ts';
import { Invoker } from './invoker.ts';
import type { Job } from './job.ts';
import { serveInvocations } from './routes.ts';
import { Runner } from './runner.ts';
import { fireTrigger } from './triggers.ts';

export interface Invocation {
  /** For feeds. Resolves, once the firing is durable, to its activation's id, or to undefined if no rule is active. */
  fire(identity: Identity, trigger: string, payload: Parameters, trace?: Job['trace']): Promise<string | undefined>;
  stop(): Promise<void>;
}

const MIB = 2 ** 20;
const DAY_MS = 86_400_000;

/** Adds the routes that run actions and show their activations, and starts on the stored invocations. */
export function startInvocation(api: Api, services: Services): Invocation {
  const { client, masters, settings, store, tenancy, keyring, catalog, apiHost, tracer, clock, log } = services;
  const { serves } = tenancy;
  const retention = {
    keepMs: settings.OPENWHISK_ACTIVATION_DAYS * DAY_MS,
    maxRecords: settings.OPENWHISK_MAX_ACTIVATIONS,
    maxBytes: settings.OPENWHISK_MAX_ACTIVATIONS_MIB * MIB,
  };
  const records = new RecordStore(store.kv, retention, services);
  const mostQueued = { messages: settings.OPENWHISK_MAX_QUEUED, bytes: settings.OPENWHISK_MAX_QUEUED_MIB * MIB };
  const backlog = new Backlog(store.queues, mostQueued, clock);
  const admission = new Admission(tenancy, clock);
  const router = new RouterClient({ url: settings.ROUTER_INTERNAL_URL, masters, clock });
  const onRefusal = admission.hear.bind(admission);
  const runner = new Runner({ router, catalog, records, serves, apiHost, onRefusal, tracer, clock, log });
  const concurrency = settings.OPENWHISK_CONCURRENCY;
  const invoker = new Invoker({ store, backlog, runner, serves, concurrency, clock, log });
  const history = new History({
    billingUrl: settings.BILLING_URL,
    executorUrl: settings.EXECUTOR_URL,
    token: () => client.bearerToken(),
    clock,
    log,
  });

  const inFlight = inFlightLimits(settings);
  const triggerDeps = { catalog, admission, backlog, records, clock };
  if (tracer) traceInvocations(api, tracer);
  serveInvocations(api, { ...triggerDeps, invoker, gate: new Gate(inFlight, 'invocations') });
  // A gate of their own, so that the public cannot shut the owner out.
  serveWebActions(api, { keyring, catalog, invoker, clock, gate: new Gate(inFlight, 'web requests') });
  serveActivations(api, new Activations(records, history, catalog));
  async function stop(): Promise<void> {
    await invoker.stop(settings.OPENWHISK_DRAIN_SECONDS * 1000);
    await Promise.all([records.idle(), router.close()]);
  }
  let stopping: Promise<void> | undefined;
  return {
    fire: (identity, trigger, payload, trace) => fireTrigger(triggerDeps, identity, trigger, payload, { trace }),
    stop: () => (stopping ??= stop()),
  };
}
