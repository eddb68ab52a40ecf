import { cpus } from 'node:os';
import { namespaceSettings } from '@isomer/protocol/tenancy';
import { setting } from '@isomer/service';
import { spoolSettings } from '@isomer/spool';
import { z } from 'zod';

/** As functions reach it, from any namespace. */
const serviceUrl = z.url({ protocol: /^http$/, error: 'expected an http:// URL' }).optional();

export const executorSettings = z.object({
  EXECUTOR_HOST: setting.text('0.0.0.0'),
  EXECUTOR_PORT: setting.port(8888),
  STORAGE_URL: z.url({ protocol: /^https?$/ }).default('http://storagesvc.fission'),
  STATE_URL: serviceUrl,
  INVOKE_URL: serviceUrl,
  /** Never called. With it, runs keep their finalizer, which that service sees to. */
  WORKFLOW_URL: serviceUrl,
  EXECUTOR_MAX_INSTANCES: setting.integer(200, 1),
  EXECUTOR_MAX_SPARES: setting.integer(50),
  EXECUTOR_TENANT_SHARE_PERCENT: setting.integer(50, 1, 100),
  EXECUTOR_IDLE_POOL_SECONDS: setting.integer(0, 0, 14 * 86_400),
  EXECUTOR_VERSION_WARM_SECONDS: setting.integer(600, 0, 86_400),
  EXECUTOR_PROVISIONED_MAX: setting.integer(20),
  EXECUTOR_PROVISIONED_STARTING: setting.integer(4, 1),
  EXECUTOR_PROVISIONED_AHEAD_SECONDS: setting.integer(60, 0, 3600),
  EXECUTOR_STOP_SECONDS: setting.integer(60, 0, 86_400),
  LOG_STORE_FUNCTION_KIB: setting.integer(1024, 32),
  LOG_STORE_TOTAL_MIB: setting.integer(64, 1),
  ...namespaceSettings.shape,
  ...spoolSettings.shape,
});

const required = z.string({ error: 'the pod driver needs it' });

export const clusterSettings = executorSettings.extend({
  EXECUTOR_MAX_INSTANCES: setting.integer(5000, 1),
  /** The cores of the executor's own node stand for those of the others, which it may not ask about. */
  EXECUTOR_STARTS_PER_NODE: setting.integer(Math.max(2, cpus().length), 1),
  POD_POLICY_PATH: required,
  POD_NAMESPACE: required,
  POD_NAME: required,
  POD_IP: required,
});

export type ExecutorSettings = z.output<typeof executorSettings>;
export type ClusterSettings = z.output<typeof clusterSettings>;
