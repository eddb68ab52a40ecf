// Most rules are policies and not part of the CRDs: a CRD's rules cannot see the object's namespace or untyped fields,
// and policies also hold where the CRDs are still Fission's.
import type { Resource } from '../src/index.ts';
import { IMMUTABLE, IMMUTABLE_ADVICE, RULES } from './cel/kinds.ts';
import { type Rule, UNSET } from './cel/rule.ts';

const apiVersion = 'admissionregistration.k8s.io/v1';

function rulesOf(kind: string): Rule[] {
  const field = IMMUTABLE[kind];
  const holds = `oldObject == null || object.${field} == oldObject.${field}`;
  return [...(field ? [{ field, holds, message: IMMUTABLE_ADVICE }] : []), ...(RULES[kind]?.() ?? [])];
}

/** A kind's ValidatingAdmissionPolicy and its binding; nothing for a kind without rules. */
export function admissionPolicy({ kind, group, version, plural }: Resource): object[] {
  const rules = rulesOf(kind);
  if (rules.length === 0) return [];
  const metadata = { name: `isomer-${plural}` };
  const writes = { apiGroups: [group], apiVersions: [version], operations: ['CREATE', 'UPDATE'], resources: [plural] };
  const policy = {
    failurePolicy: 'Fail',
    matchConstraints: { resourceRules: [writes] },
    // An object that was stored before a rule existed can still be labelled, and lose its finalizers.
    matchConditions: [{ name: 'spec-changes', expression: 'oldObject == null || object.?spec != oldObject.?spec' }],
    variables: [
      { name: 'spec', expression: 'dyn(object.spec)' },
      { name: 'unset', expression: UNSET },
    ],
    validations: rules.map(({ field, holds, message }) => ({ expression: holds, message: `${field}: ${message}` })),
  };
  return [
    { apiVersion, kind: 'ValidatingAdmissionPolicy', metadata, spec: policy },
    {
      apiVersion,
      kind: 'ValidatingAdmissionPolicyBinding',
      metadata,
      spec: { policyName: metadata.name, validationActions: ['Deny'] },
    },
  ];
}
