import {
  type Environment,
  environments,
  type FissionFunction,
  functionSettings,
  functions,
  type HttpTrigger,
  httpTriggers,
  type MessageQueueTrigger,
  messageQueueTriggers,
  type Package,
  packages,
  poolSize,
  triggerMethods,
} from '@isomer/api';
import { currentCondition } from '@isomer/platform-client/conditions';
import { describeCallee, isSyncOnly, requiresApiKey } from '@isomer/platform-client/function-facts';
import { pathOf, targetsOf } from '@isomer/platform-client/routes';
import type { Column } from '../output/table.ts';
import { conditionColumn, type Kind, readyColumn } from './commands.ts';

const names = (references: readonly { name: string }[] | null | undefined) =>
  references?.map(({ name }) => name).join();

export const environmentKind: Kind<Environment> = {
  resource: environments,
  noun: 'environment',
  group: 'env',
  sample: 'node',
  columns: [
    { title: 'IMAGE', value: ({ spec }) => spec.runtime.image },
    { title: 'VERSION', value: ({ spec }) => spec.version },
    { title: 'POOLSIZE', value: poolSize },
    { title: 'BUILDER', value: ({ spec }) => spec.builder?.image, wide: true },
    { title: 'MAXCPU', value: ({ spec }) => spec.resources?.limits?.cpu, wide: true },
    { title: 'MAXMEMORY', value: ({ spec }) => spec.resources?.limits?.memory, wide: true },
    { title: 'GRACETIME', value: ({ spec }) => spec.terminationGracePeriod, wide: true },
  ],
};

export const packageKind: Kind<Package> = {
  resource: packages,
  noun: 'package',
  group: 'pkg',
  sample: 'hello-code',
  columns: [
    { title: 'BUILD_STATUS', value: ({ status }) => status?.buildstatus },
    { title: 'ENV', value: ({ spec }) => spec.environment.name },
    { title: 'SHA256', value: ({ spec }) => spec.deployment?.checksum?.sum, wide: true },
  ],
};

export const functionKind: Kind<FissionFunction> = {
  resource: functions,
  noun: 'function',
  group: 'fn',
  sample: 'hello',
  columns: [
    { title: 'ENV', value: ({ spec }) => spec.environment.name },
    { title: 'EXECUTORTYPE', value: (fn) => functionSettings(fn).executorType },
    readyColumn,
    { title: 'PACKAGE', value: ({ spec }) => spec.package.packageref?.name, wide: true },
    { title: 'CONCURRENCY', value: (fn) => functionSettings(fn).concurrency, wide: true },
    { title: 'REQUESTSPERPOD', value: (fn) => functionSettings(fn).requestsPerPod, wide: true },
    { title: 'TIMEOUT', value: (fn) => `${functionSettings(fn).timeoutSeconds}s`, wide: true },
    { title: 'MAXMEMORY', value: ({ spec }) => spec.resources?.limits?.memory, wide: true },
    { title: 'SECRETS', value: ({ spec }) => names(spec.secrets), wide: true },
    { title: 'CONFIGMAPS', value: ({ spec }) => names(spec.configmaps), wide: true },
  ],
};

function describeTargets(trigger: HttpTrigger): string {
  const { type, functionweights } = trigger.spec.functionref;
  if (type !== 'function-weights') return describeCallee(trigger.spec.functionref);
  return targetsOf(trigger)
    .map((name) => `${name}:${functionweights?.[name]}`)
    .join();
}

export const modeColumn: Column<HttpTrigger> = {
  title: 'MODE',
  value: (trigger) => trigger.spec.invocationMode || (isSyncOnly(trigger) ? 'sync only' : 'sync'),
};

export const routeKind: Kind<HttpTrigger> = {
  resource: httpTriggers,
  noun: 'trigger',
  group: 'route',
  sample: 'hello',
  columns: [
    { title: 'METHODS', value: (trigger) => triggerMethods(trigger).join() },
    { title: 'URL', value: pathOf },
    { title: 'MATCH', value: ({ spec }) => (spec.prefix ? 'prefix' : 'exact') },
    { title: 'FUNCTION', value: describeTargets },
    readyColumn,
    { ...conditionColumn('Exposed'), wide: true },
    { title: 'HOST', value: ({ spec }) => spec.host, wide: true },
    { title: 'KEEPPREFIX', value: ({ spec }) => spec.keepPrefix ?? false, wide: true },
    { ...modeColumn, wide: true },
    { title: 'APIKEY', value: requiresApiKey, wide: true },
  ],
};

/** The built-in topics have no such condition, since only the shared consumer can read them. */
function readerOf(trigger: MessageQueueTrigger): string | undefined {
  const shared = currentCondition(trigger, 'SharedConsumer')?.status;
  if (shared === 'False') return 'connector';
  return shared || trigger.spec.mqtkind !== 'keda' ? 'shared' : undefined;
}

export const queueTriggerKind: Kind<MessageQueueTrigger> = {
  resource: messageQueueTriggers,
  noun: 'trigger',
  group: 'mqt',
  sample: 'orders',
  columns: [
    { title: 'FUNCTION', value: ({ spec }) => spec.functionref && describeCallee(spec.functionref) },
    { title: 'TYPE', value: ({ spec }) => spec.messageQueueType },
    { title: 'TOPIC', value: ({ spec }) => spec.topic },
    { title: 'RESPONSE_TOPIC', value: ({ spec }) => spec.respTopic },
    { title: 'ERROR_TOPIC', value: ({ spec }) => spec.errorTopic },
    { title: 'MAX_RETRIES', value: ({ spec }) => spec.maxRetries ?? 0 },
    readyColumn,
    { title: 'READER', value: readerOf },
    { title: 'KIND', value: ({ spec }) => spec.mqtkind, wide: true },
    { title: 'SECRET', value: ({ spec }) => spec.secret, wide: true },
    { title: 'CONTENT_TYPE', value: ({ spec }) => spec.contentType, wide: true },
  ],
};
