import { ANNOTATIONS, type FissionFunction, functionSettings, functions, packages, parseDuration } from '@isomer/api';
import { describeError, PlatformError } from '@isomer/service/errors';
import { command } from '../../framework/command.ts';
import { outputFlag, tableIn } from '../../output/formats.ts';
import { instanceTable, printInstances } from '../../output/instances.ts';
import { formatFields } from '../../output/table.ts';
import { requiresApiKey } from '../../resources/api-key-flag.ts';
import { columnsOf, currentCondition } from '../../resources/commands.ts';
import { download } from '../../resources/download.ts';
import { isSyncOnly } from '../../resources/durable-flags.ts';
import { modeColumn, routeKind } from '../../resources/kinds.ts';
import { referencesOf } from '../../resources/references.ts';
import { routesTo } from '../../resources/routes.ts';
import { nameFlag, unavailableFlags } from '../../resources/shared-flags.ts';
import { mustFind } from '../../resources/store.ts';
import { listInstances } from '../../target/services.ts';
import type { Target } from '../../target/target.ts';

export const functionFlags = {
  ...nameFlag('function'),
  ...unavailableFlags(
    ['alias', 'version'],
    'Isomer has no versions or aliases yet. Leave it out for the current code.',
  ),
};

export const getCode = command({
  name: 'get',
  summary: "Print a function's code",
  examples: ['fn get --name hello'],
  flags: functionFlags,
  async run(session, { name }) {
    const target = await session.target();
    const packageName = (await mustFind(target, functions, name)).spec.package.packageref?.name;
    if (!packageName) throw new PlatformError('NO_ARCHIVE', `Function "${name}" has no package: its code is an image.`);
    const pkg = await mustFind(target, packages, packageName);
    const { literal, url, oci } = pkg.spec.deployment ?? {};
    await download(target, pkg, literal || url || oci ? 'deployment' : 'source');
  },
});

async function instancesOf(target: Target, name: string) {
  return (await listInstances(target)).filter((instance) => instance.function === name);
}

export const pods = command({
  name: 'pods',
  aliases: ['pod', 'po'],
  summary: "List a function's instances",
  examples: ['fn pods --name hello -o wide'],
  flags: { ...functionFlags, ...outputFlag },
  async run(session, { name, output }) {
    const target = await session.target();
    await mustFind(target, functions, name);
    await printInstances(session.terminal, output, await instancesOf(target, name));
  },
});

type Invocation = NonNullable<FissionFunction['spec']['invocation']>;

function describeDestination({ function: fn, topic }: Invocation['onSuccess'] = {}): string | undefined {
  return fn ? `function ${fn.name}` : topic && `topic ${topic.topic} (${topic.messageQueueType})`;
}

/** Only what is set: the defaults are the services' own. */
function durableFields(fn: FissionFunction) {
  const { state, invocation = {} } = fn.spec;
  return {
    'State keyspace': state && (state.keyspace || fn.metadata.name),
    'State max keys': state?.maxKeys || undefined,
    'State max value': state?.maxValueBytes ? `${state.maxValueBytes} bytes` : undefined,
    'State TTL': parseDuration(state?.defaultTTL ?? '') ? state?.defaultTTL : undefined,
    'Sticky by': state?.sticky && `${state.sticky.source} ${state.sticky.name}`,
    'Sync only': isSyncOnly(fn) || undefined,
    'Async attempts': invocation.retry?.maxAttempts,
    'Async max age': invocation.maxAge,
    'On success': describeDestination(invocation.onSuccess),
    'On failure': describeDestination(invocation.onFailure),
  };
}

function describeSettings(fn: FissionFunction): string {
  const { metadata, spec } = fn;
  const settings = functionSettings(fn);
  const ready = currentCondition(fn, 'Ready');
  const referenced = (kind: string) =>
    referencesOf(fn)
      .filter((reference) => reference.kind === kind)
      .map(({ name }) => name)
      .join(', ');
  const pooled = settings.executorType === 'poolmgr';
  return formatFields({
    Name: metadata.name,
    Namespace: metadata.namespace,
    Ready: ready ? `${ready.status} (${ready.reason}) ${ready.message}` : 'not known yet',
    Private: metadata.annotations?.[ANNOTATIONS.private],
    'Needs API key': requiresApiKey(fn) || undefined,
    Environment: spec.environment.name,
    Image: settings.executorType === 'container' ? spec.podspec?.containers[0]?.image : undefined,
    Package: spec.package.packageref?.name,
    'Entry point': spec.package.functionName,
    Executor: settings.executorType,
    Scale: `${pooled ? 0 : settings.minScale} to ${pooled ? settings.concurrency : settings.maxScale} instances`,
    'Calls per instance': settings.onceOnly ? 'one in all' : pooled ? `${settings.requestsPerPod} at once` : undefined,
    Timeout: `${settings.timeoutSeconds}s`,
    'Idle timeout': `${settings.idleSeconds}s`,
    Streaming: settings.streaming && `silent for at most ${settings.streaming.idleSeconds}s`,
    'Memory limit': spec.resources?.limits?.memory,
    Variables: spec.env?.map(({ name }) => name).join(', '),
    Secrets: referenced('Secret'),
    ConfigMaps: referenced('ConfigMap'),
    ...durableFields(fn),
  });
}

export const describe = command({
  name: 'describe',
  summary: "Show a function's state, settings, routes and instances",
  examples: ['fn describe --name hello'],
  flags: functionFlags,
  async run(session, { name }) {
    const target = await session.target();
    const fn = await mustFind(target, functions, name);
    const routes = await routesTo(target, name);
    const instances = await instancesOf(target, name).then(
      (found) => (found.length > 0 ? instanceTable(undefined, found) : 'none'),
      (error: unknown) => `not known: ${describeError(error)}`,
    );
    const routeTable = routes.length > 0 ? tableIn(undefined, [...columnsOf(routeKind), modeColumn], routes) : 'none';
    session.terminal.result(`${describeSettings(fn)}\n\nRoutes:\n${routeTable}\n\nInstances:\n${instances}`);
  },
});
