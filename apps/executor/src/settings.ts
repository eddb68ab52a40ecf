import { setting } from '@isomer/service';
import { z } from 'zod';

export const executorSettings = z.object({
  EXECUTOR_HOST: setting.text('0.0.0.0'),
  EXECUTOR_PORT: setting.port(8888),
  STORAGE_URL: z.url({ protocol: /^https?$/ }).default('http://storagesvc.fission'),
  EXECUTOR_MAX_INSTANCES: setting.integer(200, 1),
  EXECUTOR_MAX_SPARES: setting.integer(50),
  EXECUTOR_STOP_SECONDS: setting.integer(60, 0, 86_400),
  LOG_STORE_FUNCTION_KIB: setting.integer(1024, 32),
  LOG_STORE_TOTAL_MIB: setting.integer(64, 1),
});

export type ExecutorSettings = z.output<typeof executorSettings>;
