import type { Masters } from '@isomer/hmac-auth';
import type { UsageRecorder } from '@isomer/protocol/usage';
import { type ServiceContext, setting } from '@isomer/service';
import { z } from 'zod';

export const spoolSettings = z.object({
  /** Of billing-ingest. Without it nothing is metered. */
  BILLING_URL: setting.optionalText(),
  SPOOL_DIRECTORY: setting.text('/var/spool/isomer'),
  SPOOL_MAX_BYTES: setting.integer(2 * 2 ** 30, 1024),
  /** The routers' internal listener, which takes what billing-ingest has not when this process stops. */
  SPOOL_HAND_OVER_URL: setting.optionalText(),
  SPOOL_DRAIN_SECONDS: setting.integer(20),
});

export type SpoolSettings = z.output<typeof spoolSettings>;

export interface SpoolOptions extends ServiceContext {
  /** Its folder within SPOOL_DIRECTORY, and its label in metrics. */
  name: 'router' | 'executor';
  settings: Partial<SpoolSettings>;
  masters: Masters | undefined;
}

export interface Spool extends UsageRecorder {
  /** It has reached SPOOL_MAX_BYTES, or the disk refuses more. */
  readonly isFull: boolean;
  /**
   * Takes the body of a hand-over, which is one batch or a bundle of them, and resolves once it is on disk. Rejects
   * with SPOOL_FULL, SPOOL_LEAVING or MALFORMED_BATCH.
   */
  adopt(batch: Buffer): Promise<void>;
  /** The process is about to stop: a backlog starts on its way to another spool. Records are still taken. */
  leave(): void;
  /** Ships or hands over all that it can in SPOOL_DRAIN_SECONDS. The rest stays on disk for the next to open it. */
  close(): Promise<void>;
}
