import type { z } from 'zod';
import type { Column, Resource } from './resource.ts';
import { configMapRules, endpointSliceRules, namespaceRules, normalizeSecret, secretRules } from './rules/core.ts';
import { environmentRules } from './rules/environment.ts';
import { messageQueueTriggerRules, timeTriggerRules, watchTriggerRules } from './rules/event-triggers.ts';
import { functionRules } from './rules/function.ts';
import { httpTriggerRules } from './rules/http-trigger.ts';
import { packageRules } from './rules/package.ts';
import { functionAliasRules, functionVersionRules } from './rules/releases.ts';
import { tenantRules } from './rules/tenant.ts';
import { workflowRules, workflowRunRules } from './rules/workflow.ts';
import { configMap, endpointSlice, event, lease, namespace, secret } from './shapes/core.ts';
import { environment } from './shapes/environment.ts';
import { messageQueueTrigger, timeTrigger, watchTrigger } from './shapes/event-triggers.ts';
import { fissionFunction } from './shapes/function.ts';
import { httpTrigger } from './shapes/http-trigger.ts';
import { codePackage } from './shapes/package.ts';
import { canaryConfig, functionAlias, functionVersion } from './shapes/releases.ts';
import { tenant } from './shapes/tenant.ts';
import { workflow, workflowRun } from './shapes/workflow.ts';

type Shape = z.ZodObject<{
  apiVersion: z.ZodOptional<z.ZodLiteral<string>>;
  kind: z.ZodOptional<z.ZodLiteral<string>>;
}>;
type Details<T> = Partial<
  Pick<Resource<T>, 'plural' | 'shortNames' | 'namespaced' | 'columns' | 'normalize' | 'rules'>
>;

/** Objects are typed as they may be written, so a field with a default stays optional. */
function define<T>(schema: Shape & z.ZodType<NoInfer<T>, T>, details: Details<NoInfer<T>> = {}): Resource<T> {
  const apiVersion = schema.shape.apiVersion.unwrap().value;
  const kind = schema.shape.kind.unwrap().value;
  const [version = '', group = ''] = apiVersion.split('/').reverse();
  const singular = kind.toLowerCase();
  const usual = { plural: `${singular}s`, shortNames: [], namespaced: true };
  return {
    kind,
    apiVersion,
    group,
    version,
    singular,
    hasStatus: 'status' in schema.shape,
    schema,
    ...usual,
    ...details,
  };
}

const column = (name: string, jsonPath: string, type: Column['type'] = 'string'): Column => ({ name, type, jsonPath });
const condition = (type: string) => column(type, `.status.conditions[?(@.type=="${type}")].status`);
const age = column('Age', '.metadata.creationTimestamp', 'date');

export const environments = define(environment, {
  rules: environmentRules,
  columns: [column('Image', '.spec.runtime.image'), age],
});
export const functions = define(fissionFunction, {
  shortNames: ['fn'],
  rules: functionRules,
  columns: [column('Environment', '.spec.environment.name'), condition('Ready'), age],
});
export const packages = define(codePackage, {
  shortNames: ['pkg'],
  rules: packageRules,
  columns: [column('Environment', '.spec.environment.name'), column('Build', '.status.buildstatus'), age],
});
export const httpTriggers = define(httpTrigger, {
  rules: httpTriggerRules,
  columns: [
    column('URL', '.spec.relativeurl'),
    column('Prefix', '.spec.prefix'),
    column('Function', '.spec.functionref.name'),
    condition('Ready'),
    age,
  ],
});
export const timeTriggers = define(timeTrigger, { rules: timeTriggerRules });
export const watchTriggers = define(watchTrigger, { rules: watchTriggerRules });
export const messageQueueTriggers = define(messageQueueTrigger, { rules: messageQueueTriggerRules });
export const canaryConfigs = define(canaryConfig, {
  columns: [
    column('Trigger', '.spec.trigger'),
    column('Status', '.status.status'),
    column('Weight', '.status.progress.weight', 'integer'),
    column('Calls', '.status.progress.calls', 'integer'),
    column('Failures', '.status.progress.failures', 'integer'),
    age,
  ],
});
export const tenants = define(tenant, {
  shortNames: ['ftenant'],
  namespaced: false,
  rules: tenantRules,
  columns: [column('Namespace', '.spec.namespace'), condition('Ready'), age],
});
export const functionVersions = define(functionVersion, {
  shortNames: ['fnver'],
  rules: functionVersionRules,
  columns: [
    column('Sequence', '.spec.sequence', 'integer'),
    column('PackageDigest', '.spec.packageDigest'),
    column('PublishedAt', '.spec.publishedAt', 'date'),
  ],
});
export const functionAliases = define(functionAlias, {
  plural: 'functionaliases',
  shortNames: ['fnalias'],
  rules: functionAliasRules,
  columns: [
    column('Function', '.spec.functionName'),
    column('Version', '.spec.version'),
    column('Weight', '.spec.weight', 'integer'),
    column('ResolvedVersion', '.status.resolvedVersion'),
  ],
});
export const workflows = define(workflow, {
  shortNames: ['wf'],
  rules: workflowRules,
  columns: [column('StartAt', '.spec.startAt'), condition('Validated'), age],
});
export const workflowRuns = define(workflowRun, {
  shortNames: ['wfr'],
  rules: workflowRunRules,
  columns: [
    column('Workflow', '.spec.workflowRef'),
    column('Phase', '.status.phase'),
    column('Started', '.status.startedAt', 'date'),
    age,
  ],
});

export const namespaces = define(namespace, {
  shortNames: ['ns'],
  namespaced: false,
  rules: namespaceRules,
  columns: [column('Status', '.status.phase'), age],
});
export const secrets = define(secret, {
  normalize: normalizeSecret,
  rules: secretRules,
  columns: [column('Type', '.type'), age],
});
export const configMaps = define(configMap, { shortNames: ['cm'], rules: configMapRules });
export const endpointSlices = define(endpointSlice, { rules: endpointSliceRules });
export const leases = define(lease, { columns: [column('Holder', '.spec.holderIdentity'), age] });
export const events = define(event, {
  shortNames: ['ev'],
  columns: [column('Type', '.type'), column('Reason', '.reason'), column('Message', '.message'), age],
});

export const fissionResources: readonly Resource[] = [
  environments,
  functions,
  packages,
  httpTriggers,
  timeTriggers,
  watchTriggers,
  messageQueueTriggers,
  canaryConfigs,
  tenants,
  functionVersions,
  functionAliases,
  workflows,
  workflowRuns,
];

export const coreResources: readonly Resource[] = [namespaces, secrets, configMaps, endpointSlices, leases, events];
