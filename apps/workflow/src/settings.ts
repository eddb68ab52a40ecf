import { namespaceSettings } from '@isomer/protocol/tenancy';
import { WORKFLOW_PORT } from '@isomer/protocol/workflow-api';
import { setting } from '@isomer/service';
import { z } from 'zod';

const MIB = 1024 * 1024;

export const workflowSettings = z.object({
  ROUTER_INTERNAL_URL: setting.httpUrl('http://router-internal:8889'),
  ...namespaceSettings.shape,
  WORKFLOW_HOST: setting.text('0.0.0.0'),
  WORKFLOW_PORT: setting.port(WORKFLOW_PORT),
  WORKFLOW_DRAIN_SECONDS: setting.integer(20, 0, 86_400),
  WORKFLOW_LEASE_SECONDS: setting.integer(8, 0, 3600),
  WORKFLOW_SWEEP_SECONDS: setting.integer(60, 1, 3600),
  WORKFLOW_MISSING_FUNCTION_SECONDS: setting.integer(60, 0, 86_400),
  WORKFLOW_MAX_CALLS: setting.integer(256, 1),
  WORKFLOW_MAX_EVENTS: setting.integer(10_000, 10),
  WORKFLOW_MAX_RUN_BYTES: setting.integer(64 * MIB, 1024),
  WORKFLOW_MAX_NAMESPACE_BYTES: setting.integer(1024 * MIB, 1024),
  WORKFLOW_MAX_UNFINISHED_RUNS: setting.integer(20_000, 1),
  WORKFLOW_DEFAULT_KEPT_RUNS: setting.integer(5000, 0),
  WORKFLOW_MAX_FINISHED_RUNS: setting.integer(50_000, 1),
});

export type WorkflowSettings = z.output<typeof workflowSettings>;
