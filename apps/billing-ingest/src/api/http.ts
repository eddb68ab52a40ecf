import type { BillingErrorCode } from '@isomer/protocol/billing-api';
import { PlatformError } from '@isomer/service';
import { inputParser } from '@isomer/service/input';
import { z } from 'zod';

/** Thrown anywhere under a route, it becomes the answer. */
export class Refusal extends PlatformError {
  declare readonly code: BillingErrorCode;

  constructor(code: BillingErrorCode, message: string) {
    super(code, message);
  }
}

/** In milliseconds since the epoch. */
export const instant = z.iso
  .datetime({ offset: true, error: 'must be a time such as 2026-01-31T09:00:00Z' })
  .transform(Date.parse);

export const parse = inputParser((message) => new Refusal('bad_request', message));
