// What runs in a connector's pod: our own image, or the operator's for a type that we have no driver for.
import { isReservedVariable, type MessageQueueTrigger } from '@isomer/api';
import type { ConnectorPodOptions } from '@isomer/pod-spec';
import { CONFIG_FILE, CONFIG_FOLDER } from '../connector/wire.ts';
import type { Binding } from '../triggers/binding.ts';

type Workload = Pick<ConnectorPodOptions, 'container' | 'volumes'>;

export const ENDPOINT_KEY = 'HTTP_ENDPOINT';
const METRICS_PORT = 8080;
/** Besides those that no function may set either: each changes what a program runs, reads or trusts. */
const STEERING =
  /^(HTTP_ENDPOINT|PATH|HOME|ENV|BASH_ENV|ALL_PROXY|GO[A-Z]*(DEBUG|FLAGS|TRACEBACK)|(LD|NODE|SSL_CERT)_.*)$/;

export function ownWorkload(image: string, secret: string, revision: string): Workload {
  const probe = (path: string) => ({ httpGet: { path, port: METRICS_PORT }, timeoutSeconds: 10 });
  return {
    container: {
      image,
      command: ['node', '--disable-warning=ExperimentalWarning', '/isomer/connector.mjs'],
      env: [
        { name: 'CONNECTOR_REVISION', value: revision },
        { name: 'SHUTDOWN_DELAY_SECONDS', value: '0' },
      ],
      ports: [{ name: 'metrics', containerPort: METRICS_PORT, protocol: 'TCP' }],
      readinessProbe: { ...probe('/readyz'), periodSeconds: 2 },
      livenessProbe: { ...probe('/healthz'), periodSeconds: 10, failureThreshold: 12 },
      securityContext: { readOnlyRootFilesystem: true },
      terminationMessagePolicy: 'FallbackToLogsOnError',
      volumeMounts: [{ name: 'connector', mountPath: CONFIG_FOLDER, readOnly: true }],
    },
    volumes: [{ name: 'connector', secret: { secretName: secret, items: [{ key: CONFIG_FILE, path: CONFIG_FILE }] } }],
  };
}

/** As Fission has it: `bootstrapServers` is BOOTSTRAP_SERVERS, and `queueURL` is QUEUE_URL. */
function variableName(key: string): string {
  return key
    .replace(/([^_])([A-Z][a-z]+)/g, '$1_$2')
    .replace(/([a-z0-9])([A-Z])/g, '$1_$2')
    .toUpperCase();
}

const mayBeSet = (name: string) => /^[A-Z_][\w.-]*$/.test(name) && !isReservedVariable(name) && !STEERING.test(name);

export interface ForeignOptions {
  image: string;
  trigger: MessageQueueTrigger;
  binding: Binding;
  /** The connector's own Secret. */
  secret: string;
  /** Of the trigger's Secret. */
  secretKeys: string[];
}

/** With the variables that Fission's connectors read. */
export function foreignWorkload({ image, trigger: { spec }, binding, secret, secretKeys }: ForeignOptions): Workload {
  // The kubelet would put another variable's value in the place of `$(NAME)`.
  const text = (name: string, value = '') => ({ name, value: value.replaceAll('$', () => '$$') });
  const from = (name: string, source: string, key: string) => ({
    name,
    valueFrom: { secretKeyRef: { name: source, key } },
  });
  const given = [
    ...Object.entries(spec.metadata ?? {}).map(([key, value]) => text(variableName(key), value)),
    ...secretKeys.map((key) => from(variableName(key), spec.secret ?? '', key)),
  ];
  const env = [
    text('TOPIC', binding.topic),
    from(ENDPOINT_KEY, secret, ENDPOINT_KEY),
    text('ERROR_TOPIC', binding.errorTopic),
    text('RESPONSE_TOPIC', binding.respTopic),
    text('SOURCE_NAME', binding.name),
    text('MAX_RETRIES', String(binding.maxRetries)),
    // A connector exits without one.
    text('CONTENT_TYPE', binding.contentType ?? 'application/json'),
    ...given.filter(({ name }) => mayBeSet(name)),
  ];
  return { container: { image, env, terminationMessagePolicy: 'FallbackToLogsOnError' }, volumes: [] };
}
