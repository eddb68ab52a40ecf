import { z } from 'zod';
import { type ActionLimits, DEFAULT_LIMITS } from '../entities/entity.ts';
import { badRequest } from '../http/errors.ts';
import type { Services } from '../services.ts';

const whole = z.int().nullish();
export const limitsBody = z.object({
  timeout: whole,
  memory: whole,
  logs: whole,
  concurrency: whole,
  instances: whole,
});

/** Memory and concurrency reach further than OpenWhisk's defaults, since its operators often raise those. */
export const RANGES = {
  timeout: { min: 100, max: 300_000, unit: ' milliseconds' },
  memory: { min: 128, max: 4096, unit: ' MB' },
  logs: { min: 0, max: 10, unit: ' MB' },
  concurrency: { min: 1, max: 500, unit: '' },
  instances: { min: 1, max: 500, unit: '' },
};

export function rangesIn({ tenancy }: Services, namespace: string): typeof RANGES {
  const quota = tenancy.tenantOf(namespace)?.quotas.memoryPerFunction;
  if (quota === undefined) return RANGES;
  const max = Math.floor(quota / 2 ** 20);
  return { ...RANGES, memory: { ...RANGES.memory, min: Math.min(RANGES.memory.min, max), max } };
}

/** Only what is given is checked, so an imported action keeps whatever it had. */
export function mergeLimits(
  ranges: typeof RANGES,
  old: ActionLimits | undefined,
  given: z.output<typeof limitsBody> | null | undefined,
): ActionLimits {
  const limits = { ...(old ?? { ...DEFAULT_LIMITS, memory: Math.min(DEFAULT_LIMITS.memory, ranges.memory.max) }) };
  for (const key of limitsBody.keyof().options) {
    const value = given?.[key];
    if (value === undefined || value === null) continue;
    const { min, max, unit } = ranges[key];
    if (value < min)
      throw badRequest(`The ${key} limit of ${value}${unit} is below the allowed threshold of ${min}${unit}.`);
    if (value > max)
      throw badRequest(`The ${key} limit of ${value}${unit} exceeds the allowed threshold of ${max}${unit}.`);
    limits[key] = value;
  }
  return limits;
}
