import type { HrTime } from '@opentelemetry/api';

/** `ms` is since the epoch. */
export const hrTimeOf = (ms: number): HrTime => [Math.floor(ms / 1000), Math.floor(ms % 1000) * 1e6];

/** One object, because an encoder groups records by its identity. */
export const SCOPE = { name: 'isomer' };
