import { bareHost, resolveBySystem } from '@isomer/address-policy';
import type { ConditionUpdate } from '@isomer/controller';
import { signAsConnector } from '@isomer/protocol/connector';
import { RouterClient } from '@isomer/router-client';
import { describeError, type RunningService, type ServiceContext } from '@isomer/service';
import { connectionOf } from '../brokers/connection.ts';
import type { OpenBroker } from '../brokers/driver.ts';
import { loadDriver } from '../brokers/drivers.ts';
import { DeferredBroker } from '../connections/deferred-broker.ts';
import { budgetsOf } from '../delivery/budget.ts';
import { createMetrics, publishSubscriptions } from '../metrics.ts';
import { Subscription } from '../triggers/subscription.ts';
import { Platform } from './platform.ts';
import { type ConnectorConfig, REPORT_MS } from './wire.ts';

/** How soon a change is reported, and a report that failed is sent again. */
const LOOK_MS = 1000;
/** Of the pod's memory. A trigger that is alone gets a third of each budget, so messages and replies have an eighth each. */
const BUDGETED = 3 / 4;
const MAX_MEMORY_BYTES = 2 ** 30;

export interface ConnectorDeps extends ServiceContext {
  config: ConnectorConfig;
  pod: string;
  revision: string;
  /** The container's limit. 0 or absent if it has none. */
  memoryBytes?: number | undefined;
  loadDriver?: ((type: string) => Promise<OpenBroker>) | undefined;
}

async function keepReporting(
  deps: ConnectorDeps,
  platform: Platform,
  current: () => ConditionUpdate[],
  stop: AbortSignal,
) {
  const { pod, revision, clock, log } = deps;
  let sent = { text: '[]', at: 0 };
  let isFailing = false;
  while (!stop.aborted) {
    const conditions = current();
    const text = JSON.stringify(conditions);
    if (text !== sent.text || (conditions.length > 0 && clock.now() - sent.at >= REPORT_MS)) {
      try {
        await platform.report({ pod, revision }, conditions);
        [sent, isFailing] = [{ text, at: clock.now() }, false];
      } catch (error) {
        if (!isFailing) log.warn({ cause: describeError(error) }, "cannot report; the trigger's status falls behind");
        isFailing = true;
      }
    }
    await clock.sleep(LOOK_MS, stop).catch(() => {});
  }
  // Without this its last word would stand until it expires, which is all that a failure here costs.
  await platform.report({ pod, revision }, []).catch(() => {});
}

/** Reads for one trigger, in the trigger's own namespace. It has no Kubernetes token, no store and no master. */
export async function startConnector(deps: ConnectorDeps): Promise<RunningService> {
  const { config, registry, log, clock } = deps;
  const { binding } = config;
  const key = Buffer.from(config.key, 'hex');
  const sign = (call: Parameters<typeof signAsConnector>[2]) => signAsConnector(key, binding.uid, call);
  const router = new RouterClient({ url: config.routerUrl, masters: undefined, sign, clock });
  const platform = new Platform(config, clock);
  // It stands where the tenant's functions do, so the namespace's NetworkPolicy decides what it may reach.
  const connection = connectionOf(config.sources, (host) => resolveBySystem(bareHost(host)));
  const open = async () => (await (deps.loadDriver ?? loadDriver)(binding.brokerType))(connection, { log, clock });
  const broker = new DeferredBroker(binding.brokerType, { open, close: (opened) => opened?.close() }, clock);
  const budgets = budgetsOf(BUDGETED * Math.min(deps.memoryBytes || MAX_MEMORY_BYTES, MAX_MEMORY_BYTES));
  const delivering = { broker, router, budgets, deadLetters: platform, metrics: createMetrics(registry), log, clock };
  const subscription = new Subscription(binding, { ...delivering, after: undefined, onChange() {} });
  publishSubscriptions(registry, () => [subscription]);
  const stopping = new AbortController();
  const reporting = keepReporting(deps, platform, () => subscription.conditions, stopping.signal);

  return {
    async stop() {
      stopping.abort();
      await Promise.all([subscription.stop(config.drainMs), reporting]);
      await Promise.all([broker.close(), router.close()]);
    },
  };
}
