import { ANNOTATIONS, type HttpTrigger, type KubeObject, objectKey, type Stored, triggerMethods } from '@isomer/api';
import { validateTemplate } from '@isomer/http-mux';
import { ageOf } from '@isomer/protocol/host-rules';
import type { Origin } from '../metering/usage.ts';
import { CorsPolicy, corsProblem } from './cors.ts';
import type { FunctionTable, Target } from './function-table.ts';
import { isRestricted } from './restrictions.ts';

/** An HTTPTrigger, ready to serve. */
export interface Route {
  key: string;
  namespace: string;
  origin: Origin;
  /** The template or prefix as the trigger gives it. */
  pattern: string;
  kind: 'exact' | 'prefix';
  host: string | undefined;
  /** It names a host, or its first segment is literal. */
  isSpecific: boolean;
  methods: string[];
  /** Of two routes that match equally well, the one with the lower order wins. */
  order: string;
  keepPrefix: boolean;
  /** Undefined leaves the choice to the caller. */
  mode: 'sync' | 'async' | undefined;
  requiresApiKey: boolean;
  cors: CorsPolicy | undefined;
  /** Every function that it names, whatever its weight. */
  targets: Target[];
  pickTarget(): Target;
}

export interface Rejection {
  reason:
    | 'FunctionNotFound'
    | 'RouteConflict'
    | 'InvalidRouteTemplate'
    | 'InvalidCorsConfig'
    | 'HostNotAllowed'
    | 'PathNotAllowed'
    | 'PathTaken';
  message: string;
}

function weightsOf({ spec: { functionref } }: HttpTrigger): [name: string, weight: number][] {
  if (functionref.type !== 'function-weights') return [[functionref.name, 1]];
  return Object.entries(functionref.functionweights ?? {});
}

/** The keys of the functions whose coming or going changes this trigger's route. */
export function functionKeysOf(trigger: Stored<HttpTrigger>): string[] {
  return weightsOf(trigger).map(([name]) => `${trigger.metadata.namespace}/${name}`);
}

/** Oldest first. */
export function orderOf(object: Stored<KubeObject>): string {
  return ageOf(object.metadata.creationTimestamp, object.metadata.uid, objectKey(object));
}

export function patternOf({ spec }: HttpTrigger): string {
  return spec.prefix || spec.relativeurl || '';
}

/** If the first segment has a variable, `segment` is the text before it. The prefix `/` counts as such a template. */
export function firstSegmentOf(pattern: string): { segment: string; isTemplate: boolean } {
  const [, segment = '', brace] = /^\/([^/{]*)(\{)?/.exec(pattern) ?? [];
  return { segment, isTemplate: brace !== undefined || pattern === '/' || pattern[0] !== '/' };
}

function resolveTargets(
  trigger: Stored<HttpTrigger>,
  functions: FunctionTable,
  random: () => number,
): Pick<Route, 'targets' | 'pickTarget'> | Rejection {
  const { namespace } = trigger.metadata;
  const notFound = (message: string): Rejection => ({ reason: 'FunctionNotFound', message });
  if (trigger.spec.functionref.alias || trigger.spec.functionref.version) {
    return notFound('Aliases and versions cannot be routed to yet. Remove functionref.alias and functionref.version.');
  }
  const shares: { target: Target; upTo: number }[] = [];
  const targets: Target[] = [];
  let total = 0;
  for (const [name, weight] of weightsOf(trigger)) {
    const target = functions.get(namespace, name);
    if (!target) return notFound(`Namespace "${namespace}" has no function "${name}". Create it, or correct the name.`);
    targets.push(target);
    total += Math.max(0, weight);
    if (weight > 0) shares.push({ target, upTo: total });
  }
  const last = shares.pop();
  if (!last) return notFound('No function has a weight above 0. Give one in functionref.functionweights.');
  if (shares.length === 0) return { targets, pickTarget: () => last.target };
  const pickTarget = () => {
    const draw = random() * total;
    return (shares.find(({ upTo }) => draw < upTo) ?? last).target;
  };
  return { targets, pickTarget };
}

function modeOf(trigger: HttpTrigger): Route['mode'] {
  if (trigger.spec.invocationMode === 'async') return 'async';
  return isRestricted(trigger, ANNOTATIONS.syncOnly) ? 'sync' : undefined;
}

/** All that a route takes from its trigger. The generation leaves annotations out. */
export function revisionOf(trigger: Stored<HttpTrigger>): string {
  const { uid, generation } = trigger.metadata;
  return `${uid} ${generation} ${modeOf(trigger)} ${isRestricted(trigger, ANNOTATIONS.requireApiKey)}`;
}

export function compileRoute(
  trigger: Stored<HttpTrigger>,
  functions: FunctionTable,
  random: () => number,
): Route | Rejection {
  const { prefix, host, keepPrefix, corsConfig } = trigger.spec;
  const pattern = patternOf(trigger);
  const templateProblem = validateTemplate(pattern);
  if (templateProblem) return { reason: 'InvalidRouteTemplate', message: templateProblem };
  const configProblem = corsConfig && corsProblem(corsConfig);
  if (configProblem) return { reason: 'InvalidCorsConfig', message: `corsConfig.${configProblem}` };
  const resolved = resolveTargets(trigger, functions, random);
  if ('reason' in resolved) return resolved;

  return {
    key: objectKey(trigger),
    origin: { trigger: 'http', triggerName: trigger.metadata.name },
    namespace: trigger.metadata.namespace,
    pattern,
    kind: prefix ? 'prefix' : 'exact',
    host: host || undefined,
    isSpecific: Boolean(host) || !firstSegmentOf(pattern).isTemplate,
    methods: triggerMethods(trigger),
    order: orderOf(trigger),
    keepPrefix: keepPrefix ?? false,
    mode: modeOf(trigger),
    requiresApiKey: isRestricted(trigger, ANNOTATIONS.requireApiKey),
    cors: corsConfig ? new CorsPolicy(corsConfig, triggerMethods(trigger)) : undefined,
    ...resolved,
  };
}
