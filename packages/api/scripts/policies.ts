// Most rules are policies and not part of the CRDs: a CRD's rules cannot see the object's namespace or untyped fields,
// and policies also hold where the CRDs are still Fission's.
import { fissionResources } from '../src/index.ts';
import { type Policy, UNSET } from './cel/rule.ts';

const apiVersion = 'admissionregistration.k8s.io/v1';

/** A ValidatingAdmissionPolicy and its binding. */
export function admissionPolicy(name: string, { kinds, variables, rules }: Policy): object[] {
  const metadata = { name: `isomer-${name}` };
  const resources = fissionResources.filter(({ kind }) => kinds.includes(kind)).map(({ plural }) => plural);
  const writes = { apiGroups: ['fission.io'], apiVersions: ['v1'], operations: ['CREATE', 'UPDATE'], resources };
  const allVariables = { spec: 'dyn(object.spec)', unset: UNSET, ...variables };
  const policy = {
    failurePolicy: 'Fail',
    matchConstraints: { resourceRules: [writes] },
    // An object that was stored before a rule existed can still be labelled, and lose its finalizers.
    matchConditions: [{ name: 'spec-changes', expression: 'oldObject == null || object.?spec != oldObject.?spec' }],
    variables: Object.entries(allVariables).map(([name, expression]) => ({ name, expression })),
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
