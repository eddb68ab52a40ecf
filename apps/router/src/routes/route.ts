import { ANNOTATIONS, type HttpTrigger, type KubeObject, objectKey, type Stored, triggerMethods } from '@isomer/api';
import { validateTemplate } from '@isomer/http-mux';
import { ageOf } from '@isomer/protocol/host-rules';
import { calleeName, isVersionName, releaseOf } from '@isomer/protocol/versions';
import { workflowCallee } from '@isomer/protocol/workflow-triggers';
import type { Origin } from '../metering/usage.ts';
import { CorsPolicy, corsProblem } from './cors.ts';
import type { FunctionTable, Target } from './function-table.ts';
import type { Release } from './release.ts';
import { isRestricted } from './restrictions.ts';
import type { RouteTally } from './route-tally.ts';
import type { WorkflowTable } from './workflow-table.ts';

/** An HTTPTrigger, ready to serve. */
export type Route = Entrance & (Targets | { workflow: string; targets: Target[]; release?: undefined });

interface Entrance {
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
  /** Goes before the whole path, whatever the kind. */
  prepended: string | undefined;
  /** Undefined leaves the choice to the caller. */
  mode: 'sync' | 'async' | undefined;
  requiresApiKey: boolean;
  cors: CorsPolicy | undefined;
  /** Only where a canary may be at work. */
  tally?: RouteTally | undefined;
}

interface Targets {
  workflow?: undefined;
  /** Every function that it names, whatever its weight. */
  targets: Target[];
  pickTarget(): Target;
  /** The alias or version that it names, which has the last word on each call's target. */
  release?: Release | undefined;
}

export interface Rejection {
  reason:
    | 'FunctionNotFound'
    | 'WorkflowNotFound'
    | 'WorkflowsDisabled'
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

/** As `functionKeysOf` names it. */
export const workflowKey = (namespace: string, name: string) => `${namespace}/${workflowCallee(name)}`;

/** The keys of the functions, and of the alias, version or workflow, whose coming or going changes this trigger's route. */
export function functionKeysOf(trigger: Stored<HttpTrigger>): string[] {
  const { type, name: workflow } = trigger.spec.functionref;
  if (type === 'workflow') return [workflowKey(trigger.metadata.namespace, workflow)];
  const release = releaseOf(trigger.spec.functionref);
  const keys = weightsOf(trigger).map(([name]) => `${trigger.metadata.namespace}/${name}`);
  return release ? keys.flatMap((key) => [key, calleeName(key, release)]) : keys;
}

/** Whether what it calls can change from one call to the next. */
export function isTallied({ spec: { functionref } }: HttpTrigger): boolean {
  return functionref.type === 'function-weights' || releaseOf(functionref) !== undefined;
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

const notFound = (message: string): Rejection => ({ reason: 'FunctionNotFound', message });

function resolveRelease({ metadata, spec }: Stored<HttpTrigger>, functions: FunctionTable): Targets | Rejection {
  const { name, alias, version } = spec.functionref;
  if (version && !isVersionName(name, version))
    return notFound(`"${version}" is no version of "${name}". Give a whole name, such as "${name}-v1".`);
  if (alias && isVersionName(name, alias)) return notFound(`"${alias}" is a version. Name it in functionref.version.`);
  const callee = calleeName(name, alias || version);
  const release = functions.find(metadata.namespace, callee)?.release;
  if (!release) return notFound(functions.whyMissing(metadata.namespace, callee));
  return { targets: release.targets, pickTarget: () => release.primary, release };
}

function resolveTargets(
  trigger: Stored<HttpTrigger>,
  functions: FunctionTable,
  random: () => number,
): Targets | Rejection {
  const { namespace } = trigger.metadata;
  if (releaseOf(trigger.spec.functionref)) return resolveRelease(trigger, functions);
  const shares: { target: Target; upTo: number }[] = [];
  const targets: Target[] = [];
  let total = 0;
  for (const [name, weight] of weightsOf(trigger)) {
    const target = functions.get(namespace, name);
    if (!target) return notFound(functions.whyMissing(namespace, name));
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

function resolveWorkflow({ metadata, spec }: Stored<HttpTrigger>, workflows: WorkflowTable) {
  const { name } = spec.functionref;
  return workflows.rejectionOf(metadata.namespace, name) ?? { workflow: name, targets: [] };
}

function modeOf(trigger: HttpTrigger): Route['mode'] {
  if (trigger.spec.invocationMode === 'async') return 'async';
  return isRestricted(trigger, ANNOTATIONS.syncOnly) ? 'sync' : undefined;
}

const prependedBy = ({ metadata }: HttpTrigger) => metadata.annotations?.[ANNOTATIONS.prependPath] || undefined;

/** All that a route takes from its trigger. The generation leaves annotations out. */
export function revisionOf(trigger: Stored<HttpTrigger>): string {
  const { uid, generation } = trigger.metadata;
  return `${uid} ${generation} ${modeOf(trigger)} ${isRestricted(trigger, ANNOTATIONS.requireApiKey)} ${prependedBy(trigger)}`;
}

export function compileRoute(
  trigger: Stored<HttpTrigger>,
  { functions, workflows }: { functions: FunctionTable; workflows: WorkflowTable },
  random: () => number,
  tally?: RouteTally,
): Route | Rejection {
  const { prefix, host, keepPrefix, corsConfig } = trigger.spec;
  const pattern = patternOf(trigger);
  const templateProblem = validateTemplate(pattern);
  if (templateProblem) return { reason: 'InvalidRouteTemplate', message: templateProblem };
  const prepended = prependedBy(trigger);
  if (prepended && !/^(\/(?!\.\.?(\/|$))[\w.~-]+)+$/.test(prepended)) {
    const message = `${ANNOTATIONS.prependPath} must be a path of letters, digits and "-._~", such as "/v2".`;
    return { reason: 'InvalidRouteTemplate', message };
  }
  const configProblem = corsConfig && corsProblem(corsConfig);
  if (configProblem) return { reason: 'InvalidCorsConfig', message: `corsConfig.${configProblem}` };
  const isWorkflow = trigger.spec.functionref.type === 'workflow';
  const resolved = isWorkflow ? resolveWorkflow(trigger, workflows) : resolveTargets(trigger, functions, random);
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
    prepended,
    mode: modeOf(trigger),
    requiresApiKey: isRestricted(trigger, ANNOTATIONS.requireApiKey),
    cors: corsConfig ? new CorsPolicy(corsConfig, triggerMethods(trigger)) : undefined,
    tally,
    release: undefined,
    ...resolved,
  };
}
