import { namespaceSettings } from '@isomer/protocol/tenancy';
import { setting } from '@isomer/service';
import { z } from 'zod';

const httpUrl = z.url({ protocol: /^https?$/, error: 'expected an http or https URL' });

export const openwhiskSettings = z.object({
  ROUTER_INTERNAL_URL: httpUrl.default('http://router-internal:8889'),
  STORAGE_URL: httpUrl.default('http://storagesvc.fission'),
  EXECUTOR_URL: httpUrl.default('http://executor.fission'),
  /** Without it, only the calls that came through this service are activations. */
  BILLING_URL: httpUrl.optional(),
  ...namespaceSettings.shape,
  OPENWHISK_HOST: setting.text('0.0.0.0'),
  OPENWHISK_PORT: setting.port(8898),
  /** Where functions reach this service. By default the address that it listens on. */
  OPENWHISK_API_HOST: httpUrl.optional(),
  /** Of one namespace, of all kinds together. */
  OPENWHISK_MAX_ENTITIES: setting.integer(5000, 1),
  /** How long a replica reuses what it has read. With several replicas, a write waits as long before it is answered. */
  OPENWHISK_CACHE_MS: setting.integer(200, 0, 5000),
  /** How long the write of an action waits for the executor to take it up. */
  OPENWHISK_READY_SECONDS: setting.integer(20, 0, 600),
  /** Of requests on one replica: of one namespace, and of all. Invocations, web actions, feeds and the rest count apart. */
  OPENWHISK_MAX_IN_FLIGHT: setting.integer(200, 1),
  OPENWHISK_CONCURRENCY: setting.integer(1000, 1),
  /** A namespace's invocations that have had their 202 and have not ended. */
  OPENWHISK_MAX_QUEUED: setting.integer(10_000, 1),
  OPENWHISK_MAX_QUEUED_MIB: setting.integer(256, 2),
  /** A namespace's activation records. Past either bound the oldest go early. */
  OPENWHISK_ACTIVATION_DAYS: setting.integer(7, 1, 3650),
  OPENWHISK_MAX_ACTIVATIONS: setting.integer(10_000, 1),
  OPENWHISK_MAX_ACTIVATIONS_MIB: setting.integer(64, 4),
  OPENWHISK_DRAIN_SECONDS: setting.integer(20, 0, 86_400),
});

export type OpenwhiskSettings = z.output<typeof openwhiskSettings>;
