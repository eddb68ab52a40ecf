import { BUILDER_PORT } from '@isomer/protocol/builder-api';
import { namespaceSettings } from '@isomer/protocol/tenancy';
import { setting } from '@isomer/service';
import { z } from 'zod';

export const builderSettings = z.object({
  ...namespaceSettings.shape,
  BUILDER_HOST: setting.text('0.0.0.0'),
  BUILDER_PORT: setting.port(BUILDER_PORT),
  /** From when it is the build's turn. */
  BUILD_TIMEOUT_SECONDS: setting.integer(900, 1, 86_400),
  /** Of the result, unpacked. */
  BUILD_MAX_MIB: setting.integer(1024, 1, 2048),
  BUILD_CONCURRENCY: setting.integer(5, 1),
  /** Fission's name for that, which comes first. */
  BUILDERMGR_PACKAGE_CONCURRENCY: setting.integer(0),
  BUILD_NAMESPACE_CONCURRENCY: setting.integer(2, 1),
  BUILD_NAMESPACE_QUEUE: setting.integer(500, 1),
});

export type BuilderSettings = z.output<typeof builderSettings>;
