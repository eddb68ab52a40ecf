// What a Function's spec says, in the terms that users are shown.
import {
  ANNOTATIONS,
  type FissionFunction,
  type FunctionReference,
  functionSettings,
  type KubeObject,
  parseDuration,
} from '@isomer/api';
import type { Input } from '@isomer/protocol/observed-inputs';
import { calleeName, releaseOf } from '@isomer/protocol/versions';

/** Everything besides its own spec that decides how a function runs. */
export function referencesOf({ spec }: Pick<FissionFunction, 'spec'>): Pick<Input, 'kind' | 'name'>[] {
  const variables = (spec.env ?? []).map(({ valueFrom }) => valueFrom);
  const sources = spec.envFrom ?? [];
  const named = (kind: Input['kind'], found: ({ name?: string } | null | undefined)[]) =>
    [...new Set(found.map((reference) => reference?.name))].flatMap((name) => (name ? [{ kind, name }] : []));
  return [
    ...named('Package', [spec.package.packageref]),
    ...named('Environment', [spec.environment]),
    ...named('Secret', [
      ...(spec.secrets ?? []),
      ...variables.map((from) => from?.secretKeyRef),
      ...sources.map((source) => source.secretRef),
    ]),
    ...named('ConfigMap', [
      ...(spec.configmaps ?? []),
      ...variables.map((from) => from?.configMapKeyRef),
      ...sources.map((source) => source.configMapRef),
    ]),
  ];
}

/** As the router reads it: anything but "false" counts. */
const isOn = ({ metadata }: KubeObject, annotation: string) =>
  (metadata.annotations?.[annotation] ?? 'false').toLowerCase() !== 'false';

export const requiresApiKey = (object: KubeObject) => isOn(object, ANNOTATIONS.requireApiKey);
export const isSyncOnly = (object: KubeObject) => isOn(object, ANNOTATIONS.syncOnly);

/** As a function's URL has it: `hello`, `hello:prod` or `hello:hello-v3`. A workflow is `workflow/order`. */
export function describeCallee(reference: FunctionReference): string {
  if (reference.type === 'workflow') return `workflow/${reference.name}`;
  return calleeName(reference.name, releaseOf(reference));
}

type Invocation = NonNullable<FissionFunction['spec']['invocation']>;

function describeDestination({ function: fn, topic }: Invocation['onSuccess'] = {}): string | undefined {
  return fn ? `function ${describeCallee(fn)}` : topic && `topic ${topic.topic} (${topic.messageQueueType})`;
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

/** A function's settings for people, by label. Variables and Secrets are only named. */
export function settingFields(fn: FissionFunction) {
  const { metadata, spec } = fn;
  const settings = functionSettings(fn);
  const referenced = (kind: string) =>
    referencesOf(fn)
      .filter((reference) => reference.kind === kind)
      .map(({ name }) => name)
      .join(', ');
  const pooled = settings.executorType === 'poolmgr';
  return {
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
  };
}
