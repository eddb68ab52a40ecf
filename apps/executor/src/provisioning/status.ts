import type { FissionFunction } from '@isomer/api';
import type { ConditionUpdate } from '@isomer/controller';
import { findCondition } from '@isomer/k8s-conditions';
import type { Problem } from '../problem.ts';
import type { Provision } from './provisioner.ts';

const PROVISIONED = 'Provisioned';

export interface Provisioned extends Provision {
  ready: number;
  /** What keeps it from having more. */
  obstacle: Problem | undefined;
}

function verdictOn({ asked, target, ready, fault, obstacle }: Provisioned): [boolean, string, string] {
  const count = `${ready} of ${target} instances are ready.`;
  if (fault) return [false, 'InvalidSchedule', fault];
  if (ready < target && obstacle) return [false, obstacle.code, `${count} ${obstacle.message}`];
  if (target < asked) {
    const why = `It asks for ${asked}, which is more than its concurrency or the platform's EXECUTOR_PROVISIONED_MAX allows.`;
    return [
      target > 0 && ready >= target,
      target > 0 ? 'ProvisionedClamped' : 'ProvisionedDisabled',
      `${count} ${why}`,
    ];
  }
  if (target === 0) return [false, 'ProvisionedDisabled', 'The open window has the target 0.'];
  return ready >= target ? [true, 'ProvisionedSatisfied', count] : [false, 'ProvisionedWarming', count];
}

/** A function that never had provisioned concurrency gets neither the condition nor the fields. */
export function provisionedStatus(fn: FissionFunction, provisioned: Provisioned | undefined) {
  const fields = {
    provisionedReady: provisioned?.ready ?? null,
    provisionedTarget: provisioned?.target ?? null,
    provisionedSpecTarget: provisioned?.base ?? null,
  };
  if (!provisioned && !findCondition(fn.status?.conditions, PROVISIONED)) return { conditions: [], fields };
  const [holds, reason, message] = provisioned
    ? verdictOn(provisioned)
    : [false, 'ProvisionedDisabled', 'The Function has no spec.provisionedConcurrency.'];
  const conditions: ConditionUpdate[] = [{ type: PROVISIONED, status: holds ? 'True' : 'False', reason, message }];
  return { conditions, fields };
}
