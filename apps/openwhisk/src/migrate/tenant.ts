import type { Tenant } from '@isomer/api';
import type { FoundNamespace, Inventory } from './inventory.ts';

const CARRIED = ['invocationsPerMinute', 'concurrentInvocations', 'maxActionMemory'];

export function tenantFor(
  { name, limits, isBlocked }: FoundNamespace,
  namespace: string,
  inventory: Inventory,
): Tenant {
  const subject = `namespace ${name}`;
  const count = (key: string) =>
    Number.isSafeInteger(limits[key]) && Number(limits[key]) > 0 ? Number(limits[key]) : undefined;
  const memory = count('maxActionMemory');
  const quotas = {
    callsPerMinute: count('invocationsPerMinute'),
    concurrentCalls: count('concurrentInvocations'),
    memoryPerFunction: memory && `${memory}Mi`,
  };
  // A limit of 0 is how an operator stops a namespace.
  const isStopped = isBlocked || limits.invocationsPerMinute === 0 || limits.concurrentInvocations === 0;
  if (isStopped) inventory.note(subject, 'It is blocked or has a limit of 0, so its tenant is suspended.');
  const others = Object.keys(limits).filter((key) => limits[key] !== 0 && !(CARRIED.includes(key) && count(key)));
  if (others.length > 0) inventory.note(subject, `These limits have no quota here: ${others.sort().join(', ')}.`);
  const given = Object.entries(quotas).filter(([, value]) => value);
  if (given.length === 0) inventory.note(subject, 'The source names no limits for it, so its tenant has no quotas.');
  return {
    apiVersion: 'fission.io/v1',
    kind: 'FissionTenant',
    metadata: { name: namespace },
    spec: {
      namespace,
      ...(isStopped && { suspended: true }),
      ...(given.length > 0 && { quotas: Object.fromEntries(given) }),
    },
  };
}
