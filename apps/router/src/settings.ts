import { namespaceSettings } from '@isomer/protocol/tenancy';
import { setting } from '@isomer/service';
import { spoolSettings } from '@isomer/spool';
import { z } from 'zod';
import { PRIVATE_RANGES, parseRange } from './proxy/trusted-proxies.ts';
import { TRUNK_USES } from './upstream/connection-pool.ts';

const JWT_VARIABLES = ['AUTH_PASSWORD', 'JWT_SIGNING_KEY'] as const;

export const routerSettings = z
  .object({
    ROUTER_HOST: setting.text('0.0.0.0'),
    ROUTER_PORT: setting.port(8888),
    ROUTER_INTERNAL_HOST: setting.text('0.0.0.0'),
    ROUTER_INTERNAL_PORT: setting.port(8889),
    ROUTER_FUNCTIONS_PORT: setting.port(0),
    EXECUTOR_URL: setting.httpUrl('http://executor.fission'),
    WORKFLOW_URL: z
      .url({ protocol: /^https?$/, error: 'expected a URL such as http://workflow.fission:8892' })
      .optional(),
    ...namespaceSettings.shape,
    ROUTER_GATEWAY_MODE: setting.flag(false),
    ROUTER_TRUSTED_PROXIES: setting
      .list(PRIVATE_RANGES)
      .refine((ranges) => ranges.every((range) => range === 'none' || parseRange(range)), {
        error: 'expected addresses or ranges such as 10.0.0.0/8, separated by commas, or "none"',
      }),
    USE_ENCODED_PATH: setting.flag(false),
    ROUTER_STRUCTURED_ERRORS: setting.flag(true),
    ROUTER_ACCESS_LOG: setting.flag(false),
    DEBUG_ENV: setting.flag(false),
    ROUTER_MAX_WAITING_PER_FUNCTION: setting.integer(2000, 1),
    ROUTER_MAX_WAITING: setting.integer(20_000, 1),
    ROUTER_MAX_CONNECTIONS: setting.integer(50_000, 1),
    ROUTER_TRUNKS: z.enum(TRUNK_USES, { error: 'expected busy, always or never' }).default('busy'),
    ROUTER_EXECUTOR_PATIENCE_SECONDS: setting.integer(20),
    ROUTER_DRAIN_SECONDS: setting.integer(60, 0, 86_400),
    ROUTER_REDIS_URL: z.url({ protocol: /^rediss?$/, error: 'expected a URL such as redis://HOST:6379' }).optional(),
    ROUTER_REDIS_PATIENCE_MS: setting.integer(250, 10, 5000),
    ASYNC_CONCURRENCY: setting.integer(2048),
    ASYNC_MAX_STORED: setting.integer(2_000_000, 1),
    ASYNC_MAX_STORED_MIB: setting.integer(2048, 1),
    ASYNC_MAX_RESULTS_MIB: setting.integer(512, 1),
    ASYNC_RESULT_HOURS: setting.integer(24, 0, 8760),
    ASYNC_DEAD_LETTER_DAYS: setting.integer(14, 1, 3650),
    /** mq-trigger's. The router never connects there, and only minds whether there is one. */
    MESSAGE_QUEUE_URL: setting.optionalText(),
    ...spoolSettings.shape,
    SPOOL_WHEN_FULL: z.enum(['refuse', 'serve'], { error: 'expected refuse or serve' }).default('refuse'),
    AUTHENTICATION_ENABLED: setting.flag(false),
    AUTH_URI_PATH: z.string().startsWith('/').default('/auth/login'),
    AUTH_USERNAME: setting.text('admin'),
    AUTH_PASSWORD: setting.text(''),
    JWT_SIGNING_KEY: setting.text(''),
    JWT_ISSUER: setting.text('fission'),
    JWT_EXPIRY_SECONDS: setting.integer(120, 1),
  })
  .superRefine((settings, context) => {
    for (const name of settings.AUTHENTICATION_ENABLED ? JWT_VARIABLES : []) {
      if (!settings[name])
        context.addIssue({ code: 'custom', path: [name], message: 'AUTHENTICATION_ENABLED needs it' });
    }
  });

export type RouterSettings = z.output<typeof routerSettings>;
