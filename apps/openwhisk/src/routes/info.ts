import { MAX_SEQUENCE_LENGTH } from '../entities/entity.ts';
import { KINDS } from '../entities/kinds.ts';
import { type Api, NAMESPACE_PATH } from '../http/request.ts';
import type { Services } from '../services.ts';
import { RANGES, rangesIn } from './limits.ts';

const MB = 2 ** 20;
/** Clients expect a number where there is no quota. */
const UNLIMITED = 2 ** 31 - 1;

const HOST = {
  description: 'OpenWhisk',
  support: {},
  api_paths: ['/api/v1'],
  limits: {
    actions_per_minute: UNLIMITED,
    triggers_per_minute: UNLIMITED,
    concurrent_actions: UNLIMITED,
    sequence_length: MAX_SEQUENCE_LENGTH,
    min_action_duration: RANGES.timeout.min,
    max_action_duration: RANGES.timeout.max,
    min_action_memory: RANGES.memory.min * MB,
    max_action_memory: RANGES.memory.max * MB,
    min_action_logs: RANGES.logs.min * MB,
    max_action_logs: RANGES.logs.max * MB,
  },
  runtimes: Object.fromEntries(
    Object.entries(KINDS).map(([family, { offered, usual }]) => [
      family,
      offered.map((kind) => ({ kind, default: kind === usual, deprecated: false, attached: true, requireMain: false })),
    ]),
  ),
};

const API = {
  description: 'OpenWhisk API',
  api_version: '1.0.0',
  api_version_path: 'v1',
  build: 'Isomer',
  buildno: 'Isomer',
  swagger_paths: {},
};

export function addInfoRoutes(api: Api, services: Services): void {
  api.get('/', (c) => c.json(HOST));
  api.get('/api/v1', (c) => c.json(API));
  api.get('/api/v1/namespaces', (c) => c.json([c.get('identity').name]));
  api.get(`${NAMESPACE_PATH}/limits`, (c) => {
    const { namespace } = c.get('identity');
    const quotas = services.tenancy.tenantOf(namespace)?.quotas;
    const { memory, logs, timeout, concurrency, instances } = rangesIn(services, namespace);
    return c.json({
      invocationsPerMinute: quotas?.callsPerMinute ?? UNLIMITED,
      concurrentInvocations: quotas?.concurrentCalls ?? UNLIMITED,
      firesPerMinute: quotas?.callsPerMinute ?? UNLIMITED,
      allowedKinds: Object.values(KINDS).flatMap(({ offered }) => offered),
      storeActivations: true,
      minActionMemory: memory.min,
      maxActionMemory: memory.max,
      minActionLogs: logs.min,
      maxActionLogs: logs.max,
      minActionTimeout: timeout.min,
      maxActionTimeout: timeout.max,
      minActionConcurrency: concurrency.min,
      maxActionConcurrency: concurrency.max,
      maxActionInstances: quotas?.instances ?? instances.max,
      maxParameterSize: '1 MB',
      maxPayloadSize: '1 MB',
      truncationSize: '1 MB',
    });
  });
}
