import { fissionResources, functions, type OpenApiSchema, openApiSchema, type Resource } from '@isomer/api';
import { ApiFailure } from '@isomer/controller';
import { someOf } from '../output/wording.ts';
import { newFunction } from '../resources/function-flags.ts';
import { noneIfUnserved, unlessForbidden } from '../target/refusals.ts';
import { type Check, failed, helmUpgrade, howToTakeOverCrds, ok, type Scope, unlessAny, warning } from './finding.ts';
import { definitions, nodes, policies, policyBindings } from './kinds.ts';

const OLDEST_MINOR = 32;
/** They may have been turned off, which --reuse-values would keep. */
const WITH_POLICIES = '--set admissionPolicies.enabled=true';

export const kubernetesVersion: Check = {
  name: 'kubernetes',
  async run({ client }) {
    const { gitVersion } = await client.request<{ gitVersion: string }>({
      method: 'GET',
      kind: nodes,
      path: '/version',
    });
    const [major = 0, minor = 0] = /(\d+)\.(\d+)/.exec(gitVersion)?.slice(1).map(Number) ?? [];
    if (major > 1 || minor >= OLDEST_MINOR) return ok(`Kubernetes ${gitVersion}.`);
    return failed(`Kubernetes ${gitVersion} is too old.`, `Upgrade the cluster to 1.${OLDEST_MINOR} or later.`);
  },
};

/** The fields of `wanted` that an API server with the schema `installed` would drop without a word. */
export function droppedFields(wanted: OpenApiSchema, installed: OpenApiSchema = {}, path = ''): string[] {
  if (wanted.items) return droppedFields(wanted.items, installed.items, path);
  return Object.entries(wanted.properties ?? {}).flatMap(([name, field]) => {
    if (path === '' && name !== 'spec' && name !== 'status') return [];
    const present = installed.properties?.[name];
    if (present) return droppedFields(field, present, `${path}${name}.`);
    return installed['x-kubernetes-preserve-unknown-fields'] || installed.additionalProperties ? [] : [path + name];
  });
}

async function droppedBy({ client }: Scope, resource: Resource): Promise<string[] | undefined> {
  const name = `${resource.plural}.${resource.group}`;
  const definition = await client.get(definitions, { name }).catch(unlessForbidden);
  const schema = definition?.spec.versions.find(({ name }) => name === resource.version)?.schema?.openAPIV3Schema;
  return schema && droppedFields(openApiSchema(resource), schema).map((field) => `${resource.kind} ${field}`);
}

function servedNames({ client }: Scope): Promise<string[]> {
  const request = { method: 'GET', kind: functions, path: `/apis/${functions.apiVersion}` } as const;
  return client
    .request<{ resources: { name: string }[] }>(request)
    .then(({ resources }) => resources.map(({ name }) => name), noneIfUnserved);
}

export const crds: Check = {
  name: 'crds',
  async run(scope) {
    const served = await servedNames(scope);
    if (served.length === 0) return failed('No CRD of fission.io is installed.', 'Install the Helm chart.');
    const fix = howToTakeOverCrds(scope);
    const missing = fissionResources
      .flatMap(({ plural, hasStatus }) => (hasStatus && served.includes(plural) ? `${plural}/status` : plural))
      .filter((name) => !served.includes(name));
    if (missing.length > 0) return failed(`The API server does not serve ${missing.join(', ')}.`, fix);
    const compared = await Promise.all(fissionResources.map((resource) => droppedBy(scope, resource)));
    const dropped = compared.flatMap((fields) => fields ?? []);
    if (dropped.length > 0) {
      return warning(`The CRDs are of another release, and drop these fields: ${someOf(dropped, 5)}.`, fix);
    }
    const detail = compared.includes(undefined) ? '; you may not read their schemas' : ', with all their fields';
    return ok(`All ${fissionResources.length} kinds are served${detail}.`);
  },
};

export const admissionPolicies: Check = {
  name: 'admission',
  async run(scope) {
    const [all, bindings] = await Promise.all([
      scope.client.list(policies, { metadataOnly: true }),
      scope.client.list(policyBindings),
    ]);
    const fix = `Restore what the chart installs: ${helmUpgrade(scope, WITH_POLICIES)}.`;
    const enforced = bindings.filter(({ spec }) => spec.validationActions?.includes('Deny'));
    const [present = [], bound = []] = [
      all.map(({ metadata }) => metadata.name),
      enforced.map(({ spec }) => spec.policyName),
    ].map((names) => names.filter((name) => name.startsWith('isomer-')));
    if (present.length === 0) return failed("None of Isomer's ValidatingAdmissionPolicies is installed.", fix);
    const problems = [
      ...present.filter((name) => !bound.includes(name)).map((name) => `Policy ${name} has no binding that denies.`),
      ...bound.filter((name) => !present.includes(name)).map((name) => `Policy ${name} is missing.`),
    ];
    return unlessAny(
      problems.map((problem) => failed(problem, fix)),
      `${present.length} policies are enforced.`,
    );
  },
};

/** Why the API server would refuse a function with a Secret of that namespace, if it would. Nothing is stored. */
async function refusalOf({ client, namespace }: Scope, secretNamespace: string): Promise<string | undefined> {
  const { metadata, spec } = newFunction(`check-${crypto.randomUUID()}`, namespace);
  spec.environment.name = 'check';
  spec.package.packageref = { name: 'check', namespace };
  spec.secrets = [{ name: 'check', namespace: secretNamespace }];
  const body = { apiVersion: functions.apiVersion, kind: functions.kind, metadata, spec };
  const path = `/apis/${functions.apiVersion}/namespaces/${encodeURIComponent(namespace)}/functions?dryRun=All`;
  try {
    await client.request({ method: 'POST', kind: functions, path, body });
    return undefined;
  } catch (error) {
    if (error instanceof ApiFailure && ['INVALID', 'SERVER_ERROR'].includes(error.code)) return error.message;
    throw error;
  }
}

/** Needs no rights beyond a developer's, and sees whatever stands in the way of a write. */
export const writes: Check = {
  name: 'writes',
  async run(scope) {
    const { namespace } = scope;
    const [sound, unsound] = await Promise.all([refusalOf(scope, namespace), refusalOf(scope, `${namespace}-other`)]);
    if (sound) return failed(`A valid function would be refused: ${sound}`, 'Remove or mend what that message names.');
    if (unsound)
      return ok("In a dry run, a valid function is accepted and one with another namespace's Secret is not.");
    const fix = `Restore the admission policies: ${helmUpgrade(scope, WITH_POLICIES)}.`;
    return failed("A function with another namespace's Secret would be accepted.", fix);
  },
};
