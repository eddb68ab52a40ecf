// src/rules again, in CEL. A cluster test holds the two to the same verdicts.
import { RELEASE_LABELS } from '../../src/releases.ts';
import { COPY_ADVICE, MAX_LITERAL_BYTES } from '../../src/rules/package.ts';
import { label, sameNamespace } from './common.ts';
import { functionSpecRules } from './function.ts';
import { podSafety } from './pod-safety.ts';
import { Field, FUNCTION_SPEC, ifPresent, ifSet, matches, name, type Policy, type Rule, spec } from './rule.ts';
import { httpTriggerRules, messageQueueTriggerRules, timeTriggerRules, watchTriggerRules } from './triggers.ts';
import { workflowPolicy, workflowRunRules } from './workflow.ts';

function environmentRules(): Rule[] {
  const runtime = spec.at('runtime');
  return runtime.at('podspec.containers').each((container) => {
    const isOther = `${container.at('image').value} != ${runtime.at('image').value} || ${container.at('command').isSet}`;
    return container
      .at('name')
      .must(
        `${isOther} || ${container.at('name').text} == ${name.text}`,
        "must be the Environment's name, because it runs the runtime image; rename it, or give it a command",
      );
  });
}

function archiveRules(archive: Field): Rule[] {
  const [code, checksum] = [archive.at('literal'), archive.at('checksum')];
  const digits = `size(${code.text}.replace("=", "").replace("\\n", "").replace("\\r", ""))`;
  return [
    code.must(
      `${digits} * 3 / 4 <= ${MAX_LITERAL_BYTES}`,
      `is over the limit of ${MAX_LITERAL_BYTES} bytes; upload the archive, as "isomer pkg create" does, and set url instead`,
    ),
    ifPresent(archive.at('oci'), archive.must(archive.at('url').isUnset, 'has both oci and url; keep one')),
    checksum
      .at('type')
      .must(
        `${checksum.at('type').text} == "sha256" || (${checksum.at('type').isUnset} && ${checksum.at('sum').isUnset})`,
        'must be "sha256"',
      ),
  ].flat();
}

function packageRules(): Rule[] {
  const isCopy = `has(oldObject.metadata.labels) && "${RELEASE_LABELS.copyOf}" in oldObject.metadata.labels`;
  return [
    {
      field: 'spec',
      holds: `oldObject == null || !(${isCopy}) || object.spec == oldObject.spec`,
      message: COPY_ADVICE,
    },
    sameNamespace(spec.at('environment.namespace')),
    archiveRules(spec.at('source')),
    archiveRules(spec.at('deployment')),
  ].flat();
}

function functionVersionRules(): Rule[] {
  const [functionName, generation] = [spec.at('functionName'), spec.at('functionGeneration')];
  const versioning = spec.at('snapshot.versioning');
  return [
    label(functionName),
    name.must(
      `${name.text} == ${functionName.text} + "-v" + string(${spec.at('sequence').number})`,
      'must be functionName, "-v" and sequence, such as "hello-v1"',
    ),
    generation.must(`${generation.number} >= 1`, 'must be at least 1'),
    ...[spec.at('functionUID'), spec.at('packageDigest')].map((field) => field.must(field.isSet, 'must not be empty')),
    versioning.must(`!${versioning.isPresent}`, 'is not part of a version; remove it'),
  ].flat();
}

function functionAliasRules(): Rule[] {
  const [functionName, version, secondary] = [spec.at('functionName'), spec.at('version'), spec.at('secondaryVersion')];
  const weight = spec.at('weight');
  const suffix = `${name.text}.substring(size(${functionName.text}))`;
  return [
    label(name),
    label(functionName),
    name.must(
      `!${name.text}.startsWith(${functionName.text}) || !${matches(suffix, /^-v\d+$/)}`,
      'looks like the name of a version; choose another, such as "prod"',
    ),
    spec.must(
      `${version.isUnset} != ${spec.at('packageDigest').isUnset}`,
      'must have exactly one of version and packageDigest',
    ),
    ifPresent(
      weight,
      weight.must(secondary.isSet, 'needs a secondaryVersion to take the other calls; set one, or remove the weight'),
    ),
    ifSet(secondary, secondary.must(`${secondary.text} != ${version.text}`, 'must differ from version')),
  ].flat();
}

/** The field of each kind that cannot change. */
export const IMMUTABLE: Record<string, string> = {
  Environment: 'spec.version',
  FissionTenant: 'spec.namespace',
  FunctionVersion: 'spec',
  WorkflowRun: 'spec',
};

export const IMMUTABLE_ADVICE = 'is immutable; delete the object and create it again';

function policyOf(kind: string, rules: Rule[]): Policy {
  const field = IMMUTABLE[kind];
  const holds = `oldObject == null || object.${field} == oldObject.${field}`;
  return { kinds: [kind], rules: field ? [{ field, holds, message: IMMUTABLE_ADVICE }, ...rules] : rules };
}

export const POLICIES: Record<string, Policy> = {
  'pod-safety': podSafety(),
  functions: {
    kinds: ['Function', 'FunctionVersion'],
    variables: { functionSpec: FUNCTION_SPEC },
    rules: functionSpecRules(new Field('spec', 'variables.functionSpec')),
  },
  environments: policyOf('Environment', environmentRules()),
  packages: policyOf('Package', packageRules()),
  httptriggers: policyOf('HTTPTrigger', httpTriggerRules()),
  timetriggers: policyOf('TimeTrigger', timeTriggerRules()),
  kuberneteswatchtriggers: policyOf('KubernetesWatchTrigger', watchTriggerRules()),
  messagequeuetriggers: policyOf('MessageQueueTrigger', messageQueueTriggerRules()),
  fissiontenants: policyOf('FissionTenant', []),
  functionversions: policyOf('FunctionVersion', functionVersionRules()),
  functionaliases: policyOf('FunctionAlias', functionAliasRules()),
  workflows: workflowPolicy(),
  workflowruns: policyOf('WorkflowRun', workflowRunRules()),
};
