import { billingSettings } from '@isomer/billing-ingest';
import { builderSettings } from '@isomer/builder';
import { consoleSettings } from '@isomer/console';
import { eventTriggerSettings } from '@isomer/event-trigger';
import { executorSettings } from '@isomer/executor';
import { mcpSettings } from '@isomer/mcp';
import { mqTriggerSettings } from '@isomer/mq-trigger';
import { openwhiskSettings } from '@isomer/openwhisk/settings';
import { internalAuthSettings } from '@isomer/protocol/internal-auth';
import { storeSettings } from '@isomer/protocol/state-store';
import { routerSettings } from '@isomer/router';
import { parseSettings, setting, type Variables } from '@isomer/service';
import { stateSettings } from '@isomer/state';
import { storageSettings } from '@isomer/storage';
import { tenantControllerSettings } from '@isomer/tenant-controller';
import { workflowSettings } from '@isomer/workflow';
import { z } from 'zod';

const LOOPBACK = '127.0.0.1';

/** Only the public port is fixed, so that several platforms can run side by side, and Ctrl-C does not wait long. */
const STANDALONE_DEFAULTS = {
  ROUTER_INTERNAL_HOST: LOOPBACK,
  ROUTER_INTERNAL_PORT: '0',
  ROUTER_DRAIN_SECONDS: '10',
  EXECUTOR_HOST: LOOPBACK,
  EXECUTOR_PORT: '0',
  EXECUTOR_STOP_SECONDS: '10',
  BUILDER_HOST: LOOPBACK,
  BUILDER_PORT: '0',
  STATE_HOST: LOOPBACK,
  STATE_PORT: '0',
  STATE_DRAIN_SECONDS: '2',
  MQ_DRAIN_SECONDS: '5',
  EVENT_DRAIN_SECONDS: '5',
  MCP_HOST: LOOPBACK,
  MCP_PORT: '0',
  MCP_DRAIN_SECONDS: '5',
  OPENWHISK_HOST: LOOPBACK,
  OPENWHISK_PORT: '0',
  OPENWHISK_DRAIN_SECONDS: '5',
  CONSOLE_HOST: LOOPBACK,
  CONSOLE_PORT: '0',
  CONSOLE_DRAIN_SECONDS: '1',
  WORKFLOW_HOST: LOOPBACK,
  WORKFLOW_PORT: '0',
  WORKFLOW_DRAIN_SECONDS: '5',
  WORKFLOW_LEASE_SECONDS: '0',
  FISSION_TENANCY_MODE: 'cluster',
  TENANTS_HOST: LOOPBACK,
  TENANTS_PORT: '0',
  TENANT_LEAVE_SECONDS: '30',
  BILLING_HOST: LOOPBACK,
  BILLING_PORT: '0',
  BILLING_DRAIN_SECONDS: '2',
  SPOOL_DRAIN_SECONDS: '5',
  STORAGE_HOST: LOOPBACK,
  STORAGE_PORT: '0',
  STORAGE_DRAIN_SECONDS: '5',
  // The one administrator serves code from this machine and its network.
  STORAGE_IMPORT_ALLOW: '*',
  STORAGE_IMPORT_ALLOW_LOOPBACK: 'true',
  MQ_BROKER_ALLOW_LOOPBACK: 'true',
};

const ownSettings = z.object({
  METRICS_HOST: setting.text(LOOPBACK),
  METRICS_PORT: setting.port(0),
  BILLING_ENABLED: setting.flag(true),
  CONSOLE_ENABLED: setting.flag(true),
  MCP_ENABLED: setting.flag(true),
  OPENWHISK_ENABLED: setting.flag(true),
  WORKFLOW_ENABLED: setting.flag(true),
});
const allSettings = ownSettings
  .and(internalAuthSettings)
  .and(routerSettings)
  .and(executorSettings)
  .and(builderSettings)
  .and(storageSettings)
  .and(storeSettings)
  .and(stateSettings)
  .and(mqTriggerSettings)
  .and(eventTriggerSettings)
  .and(consoleSettings)
  .and(mcpSettings)
  .and(openwhiskSettings)
  .and(workflowSettings)
  .and(tenantControllerSettings)
  .and(billingSettings);
const SERVICE_URLS = {
  EXECUTOR_URL: '',
  STORAGE_URL: '',
  STATE_URL: '',
  INVOKE_URL: '',
  ROUTER_INTERNAL_URL: '',
  SPOOL_HAND_OVER_URL: '',
};

export type StandaloneSettings = z.output<typeof allSettings>;

/** Every service's settings, from the same variables as when it runs alone. */
export function parseStandaloneSettings(variables: Variables, fixed: Variables): StandaloneSettings {
  const given = Object.fromEntries(Object.entries(variables).filter(([, value]) => value));
  // The services find each other by the ports that they get; a user's shell may use these names for other things.
  return parseSettings(allSettings, { ...STANDALONE_DEFAULTS, ...given, ...SERVICE_URLS, ...fixed });
}
