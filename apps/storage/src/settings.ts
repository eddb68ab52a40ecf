import { setting } from '@isomer/service';
import { z } from 'zod';

export const storageSettings = z.object({
  STORAGE_HOST: setting.text('0.0.0.0'),
  STORAGE_PORT: setting.port(8000),
  STORAGE_DIRECTORY: setting.text('/fission/archives'),
  STORAGE_MAX_ARCHIVE_SIZE_MIB: setting.integer(256, 1),
  /** Under 300, which is how long `fetch` waits for our answer. */
  STORAGE_IMPORT_TIMEOUT_SECONDS: setting.integer(240, 1, 290),
  STORAGE_MAX_IMPORTS: setting.integer(64, 1),
  PRUNE_ENABLED: setting.flag(true),
  /** In minutes. */
  PRUNE_INTERVAL: setting.integer(10, 1),
  PRUNE_GRACE_MINUTES: setting.integer(60, 1),
});

export type StorageSettings = z.output<typeof storageSettings>;
