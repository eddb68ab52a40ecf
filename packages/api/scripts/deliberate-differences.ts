import type { Difference } from './crd-differences.ts';

const TASK_FUNCTION = /^Workflow\.spec\.states\{\}(\.branches\[\]\.states\{\})?\.function(\.type)?$/;
const TASK_CALLBACK = /^Workflow\.spec\.states\{\}(\.branches\[\]\.states\{\})?\.callback$/;
const EMBEDDED = /\.(podspec|container|resources|hpaMetrics\[\]|hpaBehavior|env\[\]\.valueFrom)\./;
const TENANT_ADDITIONS =
  /^FissionTenant\.(spec\.(suspended|trusted|requireApiKey|hosts|quotas|billing)|status\.(usage|keyGeneration|budget))$/;
const TRIGGER_ADDITIONS = /^(Time|KubernetesWatch)Trigger\.status\.(nextTickTime|lastRun|lastManualRun)$/;

const DELIBERATE: { reason: string; covers(difference: Difference): boolean }[] = [
  {
    reason: "Kubernetes' own types keep the fields that we do not read, unchecked.",
    covers: ({ path, aspect }) => aspect === 'untyped field' && EMBEDDED.test(path),
  },
  {
    reason: 'A Task\'s function has type "name" by default. Fission fills that in with a webhook, and we have none.',
    covers: ({ path, aspect, ours, theirs }) =>
      TASK_FUNCTION.test(path) &&
      ((aspect === 'default' && ours === 'name' && theirs === undefined) ||
        (aspect === 'required' && String(ours) === 'name' && String(theirs) === 'name,type')),
  },
  {
    reason: "A tenant has optional fields that Fission's lacks, for quotas, suspension, hosts, keys and billing.",
    covers: ({ path, aspect, theirs }) => aspect === 'field' && theirs === undefined && TENANT_ADDITIONS.test(path),
  },
  {
    reason: 'The status of a time or watch trigger also has its last result, and its next tick.',
    covers: ({ path, aspect, theirs }) => aspect === 'field' && theirs === undefined && TRIGGER_ADDITIONS.test(path),
  },
  {
    reason: "A canary's status also has its progress, so that a restart neither repeats nor skips a step.",
    covers: ({ path, aspect, theirs }) =>
      aspect === 'field' && theirs === undefined && path === 'CanaryConfig.status.progress',
  },
  {
    reason: "A run's status also lists the function versions that it names, so that none is pruned under it.",
    covers: ({ path, aspect, theirs }) =>
      aspect === 'field' && theirs === undefined && path === 'WorkflowRun.status.versions',
  },
  {
    reason: 'A trigger can start a Workflow.',
    covers: ({ path, aspect, ours, theirs }) =>
      aspect === 'enum' && path.endsWith('Trigger.spec.functionref.type') && String(ours) === `${theirs},workflow`,
  },
  {
    reason: 'A Task can wait for a callback.',
    covers: ({ path, aspect, theirs }) => aspect === 'field' && theirs === undefined && TASK_CALLBACK.test(path),
  },
];

/** Why a difference is meant, if it is. */
export function reasonFor(difference: Difference): string | undefined {
  return DELIBERATE.find(({ covers }) => covers(difference))?.reason;
}
