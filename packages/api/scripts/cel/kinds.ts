// src/rules again, in CEL. A cluster test holds the two to the same verdicts.
import { MAX_LITERAL_BYTES } from '../../src/rules/package.ts';
import { label, sameNamespace } from './common.ts';
import { functionSpecRules } from './function.ts';
import { overrideSafety } from './pod-safety.ts';
import { type Field, ifPresent, ifSet, matches, name, type Rule, spec } from './rule.ts';
import { httpTriggerRules, messageQueueTriggerRules, timeTriggerRules, watchTriggerRules } from './triggers.ts';
import { workflowRules, workflowRunRules } from './workflow.ts';

function environmentRules(): Rule[] {
  const runtime = spec.at('runtime');
  return [
    overrideSafety(runtime),
    overrideSafety(spec.at('builder')),
    runtime.at('podspec.containers').each((container) => {
      const isOther = `${container.at('image').value} != ${runtime.at('image').value} || ${container.at('command').isSet}`;
      return container
        .at('name')
        .must(
          `${isOther} || ${container.at('name').text} == ${name.text}`,
          "must be the Environment's name, because it runs the runtime image; rename it, or give it a command",
        );
    }),
  ].flat();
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
  return [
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
    functionSpecRules(spec.at('snapshot')),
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

export const RULES: Record<string, () => Rule[]> = {
  Environment: environmentRules,
  Function: () => functionSpecRules(spec),
  Package: packageRules,
  HTTPTrigger: httpTriggerRules,
  TimeTrigger: timeTriggerRules,
  KubernetesWatchTrigger: watchTriggerRules,
  MessageQueueTrigger: messageQueueTriggerRules,
  FunctionVersion: functionVersionRules,
  FunctionAlias: functionAliasRules,
  Workflow: workflowRules,
  WorkflowRun: workflowRunRules,
};

/** The field of each kind that cannot change. */
export const IMMUTABLE: Record<string, string> = {
  Environment: 'spec.version',
  FissionTenant: 'spec.namespace',
  FunctionVersion: 'spec',
  WorkflowRun: 'spec',
};

export const IMMUTABLE_ADVICE = 'is immutable; delete the object and create it again';
