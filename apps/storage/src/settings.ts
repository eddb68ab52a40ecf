import { addressRules, addressSettings } from '@isomer/address-policy';
import { namespaceSettings } from '@isomer/protocol/tenancy';
import { setting } from '@isomer/service';
import { z } from 'zod';

export const storageSettings = z.object({
  ...namespaceSettings.shape,
  STORAGE_HOST: setting.text('0.0.0.0'),
  STORAGE_PORT: setting.port(8000),
  /** For transfers in hand. With the delay before it, this fits in the 30 s that a pod gets by default. */
  STORAGE_DRAIN_SECONDS: setting.integer(20),
  STORAGE_TYPE: z
    .string()
    .toLowerCase()
    .pipe(z.enum(['local', 's3'], 'expected local or s3'))
    .default('local'),
  /** Holds the archives, or with S3 only unfinished files. */
  STORAGE_DIRECTORY: setting.text('/fission/archives'),
  STORAGE_FISSION_DIRECTORY: setting.text('/fission/fission-functions'),
  STORAGE_S3_ENDPOINT: setting.optionalText(),
  STORAGE_S3_REGION: setting.text('us-east-1'),
  STORAGE_S3_BUCKET_NAME: setting.optionalText(),
  STORAGE_S3_SUB_DIR: setting.text(''),
  STORAGE_S3_ACCESS_KEY_ID: setting.optionalText(),
  STORAGE_S3_SECRET_ACCESS_KEY: setting.optionalText(),
  STORAGE_MAX_ARCHIVE_SIZE_MIB: setting.integer(256, 1),
  /** Under 300, which is how long `fetch` waits for our answer. */
  STORAGE_IMPORT_TIMEOUT_SECONDS: setting.integer(240, 1, 290),
  STORAGE_MAX_IMPORTS: setting.integer(64, 1),
  STORAGE_IMPORT_ALLOW: addressRules,
  STORAGE_IMPORT_DENY: addressRules,
  STORAGE_IMPORT_ALLOW_LOOPBACK: setting.flag(false),
  ...addressSettings,
  /** Fission's name, though here it is storage that pulls. */
  FETCHER_ALLOW_INSECURE_REGISTRIES: setting.list([]),
  PRUNE_ENABLED: setting.flag(true),
  /** In minutes. */
  PRUNE_INTERVAL: setting.integer(10, 1),
  PRUNE_GRACE_MINUTES: setting.integer(60, 1),
});

export const podSettings = z.object({ POD_NAME: setting.optionalText(), POD_NAMESPACE: setting.optionalText() });

export type StorageSettings = z.output<typeof storageSettings>;
