import { ASYNC_QUEUE } from '@isomer/protocol/async-calls';
import { describeError, type ServiceContext } from '@isomer/service';
import { type Consumer, consume, type Store } from '@isomer/statestore';
import type { ProxyContext } from '../proxy/proxied-call.ts';
import { DeliveryGate } from '../quotas/delivery-gate.ts';
import type { Quotas } from '../quotas/quotas.ts';
import type { FunctionTable } from '../routes/function-table.ts';
import type { RouteTable } from '../routes/route-table.ts';
import type { RouterSettings } from '../settings.ts';
import { Acceptor } from './acceptor.ts';
import { Backlogs } from './backlogs.ts';
import { Dispatcher } from './dispatcher.ts';
import { AsyncMetrics } from './metrics.ts';
import { Pauses } from './pauses.ts';

const MIB = 1024 * 1024;
const HOUR_MS = 3_600_000;

export interface AsyncCallsDeps extends ServiceContext {
  store: Store;
  functions: FunctionTable;
  routes: Pick<RouteTable, 'tallyOf'>;
  quotas: Quotas;
  calls: Omit<ProxyContext, 'failureStyle'>;
  settings: RouterSettings;
}

export interface AsyncCalls {
  acceptor: Acceptor;
  backlogs: Backlogs;
  /** Not before the functions are known. */
  startDelivering(): Consumer;
}

/** Puts the two halves together. They share only the store, so a call that one router takes in, any may deliver. */
export function createAsyncCalls({
  store: { queues, kv },
  functions,
  routes,
  quotas,
  calls,
  settings,
  registry,
  clock,
  log,
}: AsyncCallsDeps): AsyncCalls {
  const metrics = new AsyncMetrics(registry, queues, clock);
  const limits = {
    messages: settings.ASYNC_MAX_STORED,
    bytes: settings.ASYNC_MAX_STORED_MIB * MIB,
    resultBytes: settings.ASYNC_MAX_RESULTS_MIB * MIB,
  };
  const backlogs = new Backlogs(queues, limits, clock);
  const pauses = new Pauses(kv, clock);
  const gate = new DeliveryGate(quotas, pauses, clock);
  const dispatcher = new Dispatcher({
    functions,
    routes,
    gate,
    pauses,
    backlogs,
    calls,
    metrics,
    clock,
    keepResultsMs: settings.ASYNC_RESULT_HOURS * HOUR_MS,
    keepDeadLettersMs: settings.ASYNC_DEAD_LETTER_DAYS * 24 * HOUR_MS,
  });
  return {
    backlogs,
    acceptor: new Acceptor({ queues, backlogs, proxies: calls.proxies, metrics, clock }),
    startDelivering: () =>
      consume({
        queues,
        queue: ASYNC_QUEUE,
        concurrency: settings.ASYNC_CONCURRENCY,
        capacityOf: (lane) => Math.min(gate.capacityOf(lane), dispatcher.capacityOf(lane)),
        handle: (message, signal) => dispatcher.handle(message, signal),
        clock,
        onError: (error) => log.warn({ cause: describeError(error) }, 'asynchronous calls are held up'),
      }),
  };
}
