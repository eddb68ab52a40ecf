// Says what should exist for a trigger of `mqtkind: keda`. Nothing here touches the cluster.

import { createHmac } from 'node:crypto';
import { isDnsLabel, type MessageQueueTrigger, messageQueueTriggers, type Secret, type Stored } from '@isomer/api';
import type { Deployment } from '@isomer/controller/cluster-kinds';
import type { Masters } from '@isomer/hmac-auth';
import { type ConnectorPodOptions, connectorPod } from '@isomer/pod-spec';
import { CONNECTOR_LABEL, CONNECTOR_URL_PREFIX, connectorKeys, connectorTokens } from '@isomer/protocol/connector';
import { KEYS_LABEL, keyFingerprint, OPEN_MASTERS } from '@isomer/protocol/pod-keys';
import { calleeName } from '@isomer/protocol/versions';
import { workflowCallee } from '@isomer/protocol/workflow-triggers';
import { describeError, errorCode } from '@isomer/service';
import type { Obstacle } from '../brokers/broker.ts';
import { connectionOf } from '../brokers/connection.ts';
import { BROKER_REASONS, invalidSpec } from '../brokers/driver.ts';
import { DRIVER_TYPES } from '../brokers/drivers.ts';
import { CONFIG_FILE, type ConnectorConfig } from '../connector/wire.ts';
import { type Binding, bindingOf } from '../triggers/binding.ts';
import { ENDPOINT_KEY, foreignWorkload, ownWorkload } from './containers.ts';
import { PAUSED_REPLICAS, type ScaledObject, type TriggerAuthentication } from './kinds.ts';
import { scalerRefusal } from './scaler-guard.ts';
import { noLookups, SCALERS, type Scaler } from './scalers.ts';
import { foreignImage, imageVariable, type KedaSettings } from './settings.ts';

/** On the pod. It changes with anything that a running connector has read, and so replaces it. */
export const REVISION_ANNOTATION = 'isomer.dev/connector-revision';
/** KEDA names its autoscaler `keda-hpa-NAME`, in 63 characters at most. */
const MAX_NAME_LENGTH = 54;
const DEFAULT_MAX_REPLICAS = 100;
const DEFAULT_MEMORY_BYTES = 256 * 2 ** 20;
const EXIT_SECONDS = 10;

export interface Site {
  settings: KedaSettings & { CONNECTOR_IMAGE: string; MQ_DRAIN_SECONDS: number };
  policy: ConnectorPodOptions['policy'];
  masters: Masters | undefined;
}

/** What the trigger's namespace has to do with it. */
export interface Terms {
  isTrusted: boolean;
  isSuspended: boolean;
  keyGeneration: number;
  /** This trigger's share of its tenant's pods. */
  maxPods: number;
  defaultMemoryBytes?: number | undefined;
  maxMemoryBytes?: number | undefined;
}

export interface Plan {
  secret: Secret;
  authentication: TriggerAuthentication | undefined;
  deployment: Deployment;
  scaledObject: ScaledObject;
}

/** The Secret's is one of those reserved for the platform, which a tenant can read but not write. */
export const namesFor = (trigger: string) => ({
  secret: `fission-internal-auth-connector-${trigger}`,
  authentication: `${trigger}-auth-trigger`,
  deployment: trigger,
  scaledObject: trigger,
});

export const hasDriver = ({ spec }: MessageQueueTrigger) => DRIVER_TYPES.includes(spec.messageQueueType ?? '');

const given = (values: Scaler['metadata']) =>
  Object.entries(values).filter((entry): entry is [string, string] => entry[1] !== undefined);

function scalerFor(binding: Binding, sources: Record<string, string>[], terms: Terms, site: Site): Scaler | Obstacle {
  const { brokerType: type } = binding;
  const scaler = SCALERS.get(type)?.(connectionOf(sources, noLookups).get, binding);
  if (!scaler) return { reason: 'NoScaler', message: `KEDA has no scaler for "${type}". Use another type.` };
  const lacking = scaler.required.filter((key) => !scaler.metadata[key] && !scaler.credentials[key]);
  if (lacking.length > 0)
    return invalidSpec(`To measure the backlog, KEDA needs ${lacking.join(' and ')} in spec.metadata or the Secret.`);
  const refusal = !terms.isTrusted && scalerRefusal(scaler, site.settings.KEDA_SCALER_HOSTS);
  return refusal ? { reason: 'ScalerForbidden', message: refusal } : scaler;
}

/** Within KEDA's limits. Go clients write 0 for a field that was not set, which KEDA refuses in two of these. */
function scaling({ spec }: MessageQueueTrigger, { isSerial }: Scaler, { maxPods }: Terms) {
  const atLeast = (least: number, value: number | undefined) =>
    value !== undefined && value >= least ? value : undefined;
  const least = atLeast(0, spec.minReplicaCount);
  const useful = isSerial ? Math.max(1, least ?? 0) : maxPods;
  const maxReplicaCount = Math.min(atLeast(1, spec.maxReplicaCount) ?? DEFAULT_MAX_REPLICAS, maxPods, useful);
  return {
    pollingInterval: atLeast(1, spec.pollingInterval),
    cooldownPeriod: atLeast(0, spec.cooldownPeriod),
    minReplicaCount: least && Math.min(least, maxReplicaCount),
    maxReplicaCount,
  };
}

/** What only the connector reads: our configuration, or the one URL that another image may call. */
function handedOver(binding: Binding, sources: Record<string, string>[], isOwn: boolean, terms: Terms, site: Site) {
  const { CONNECTOR_ROUTER_URL: routerUrl, CONNECTOR_PLATFORM_URL: platformUrl, MQ_DRAIN_SECONDS } = site.settings;
  const holder = { triggerUid: binding.uid, keyGeneration: terms.keyGeneration };
  const [key = ''] = connectorKeys(site.masters, holder).map((bytes) => bytes.toString('hex'));
  const callee = binding.workflow
    ? workflowCallee(binding.workflow)
    : calleeName(binding.functionName, binding.release);
  const [token] = connectorTokens(site.masters, holder, callee);
  // Drivers ask only whether a trigger was ever edited, so after the first an edit of the scaling replaces no pod.
  const reading = { binding: { ...binding, generation: Math.min(binding.generation, 2) }, sources };
  const config: ConnectorConfig = { ...reading, key, routerUrl, platformUrl, drainMs: MQ_DRAIN_SECONDS * 1000 };
  const text = JSON.stringify(config);
  const endpoint = `${routerUrl}${CONNECTOR_URL_PREFIX}${token}/${callee}`;
  return {
    files: isOwn ? { [CONFIG_FILE]: text } : { [ENDPOINT_KEY]: endpoint },
    // Keyed, or whoever may see the pod could test guesses at a password.
    revision: createHmac('sha256', key).update(text).digest('hex').slice(0, 16),
  };
}

function objectsFor(
  trigger: Stored<MessageQueueTrigger>,
  values: Record<string, string>,
  terms: Terms,
  site: Site,
): Plan | Obstacle {
  const { namespace, name, uid } = trigger.metadata;
  const { messageQueueType: type = '', metadata: settings = {} } = trigger.spec;
  const binding = bindingOf(trigger, [type]);
  if ('reason' in binding) return binding;
  const sources = [settings, values];
  const scaler = scalerFor(binding, sources, terms, site);
  if ('reason' in scaler) return scaler;
  const isOwn = hasDriver(trigger);
  const image = isOwn ? site.settings.CONNECTOR_IMAGE : foreignImage(site.settings, type);
  if (!image) {
    const message = `Isomer has no driver for "${type}", and the operator has named no connector image for it (${imageVariable(type)}).`;
    return { reason: 'NoConnectorImage', message };
  }

  const names = namesFor(name);
  const labels = { app: name, [CONNECTOR_LABEL]: uid };
  const { apiVersion, kind } = messageQueueTriggers;
  const ownerReferences = [{ apiVersion, kind, name, uid, controller: true, blockOwnerDeletion: true }];
  const meta = (own: string) => ({ namespace, name: own, labels, ownerReferences });
  const { files, revision } = handedOver(binding, sources, isOwn, terms, site);
  const { container, volumes } = isOwn
    ? ownWorkload(image, names.secret, revision)
    : foreignWorkload({ image, trigger, binding, secret: names.secret, secretKeys: Object.keys(values) });
  const pod = connectorPod({
    ...{ policy: site.policy, trigger, volumes, maxMemoryBytes: terms.maxMemoryBytes },
    container: { ...container, imagePullPolicy: site.settings.CONNECTOR_IMAGE_PULL_POLICY },
    labels: { ...labels, [KEYS_LABEL]: keyFingerprint((site.masters ?? OPEN_MASTERS).current) },
    graceSeconds: site.settings.MQ_DRAIN_SECONDS + EXIT_SECONDS,
    defaultMemoryBytes: terms.defaultMemoryBytes ?? DEFAULT_MEMORY_BYTES,
  });
  const template = { ...pod, metadata: { ...pod.metadata, annotations: { [REVISION_ANNOTATION]: revision } } };

  // KEDA reads a copy. From the tenant's own Secret it would take a new address before we had judged it.
  const credentials = given(scaler.credentials);
  const data = [...given(files), ...credentials].map(([key, text]) => [key, Buffer.from(text).toString('base64')]);
  const secretTargetRef = credentials.map(([key]) => ({ parameter: key, name: names.secret, key }));
  const authentication =
    credentials.length > 0 ? { metadata: meta(names.authentication), spec: { secretTargetRef } } : undefined;
  const authenticationRef = authentication && { name: names.authentication };
  const measures = scaler.inHand ? [scaler.metadata, scaler.inHand] : [scaler.metadata];
  return {
    secret: { metadata: meta(names.secret), type: 'Opaque', data: Object.fromEntries(data) },
    authentication,
    // No `replicas`: that field is KEDA's.
    deployment: {
      metadata: meta(names.deployment),
      spec: { selector: { matchLabels: labels }, revisionHistoryLimit: 1, template },
    },
    scaledObject: {
      metadata: { ...meta(names.scaledObject), ...(terms.isSuspended && { annotations: { [PAUSED_REPLICAS]: '0' } }) },
      spec: {
        scaleTargetRef: { name: names.deployment },
        ...scaling(trigger, scaler, terms),
        triggers: measures.map((each) => ({ type, metadata: Object.fromEntries(given(each)), authenticationRef })),
      },
    },
  };
}

/** Or why the trigger can have no connector. `values` are those of its Secret. */
export function planFor(
  trigger: Stored<MessageQueueTrigger>,
  values: Record<string, string>,
  terms: Terms,
  site: Site,
): Plan | Obstacle {
  const { name } = trigger.metadata;
  if (name.length > MAX_NAME_LENGTH || !isDnsLabel(name)) {
    return invalidSpec(`For KEDA, a trigger's name must have at most ${MAX_NAME_LENGTH} characters, and no dot.`);
  }
  if (terms.maxPods < 1) {
    const message =
      "The tenant's older triggers have all the connectors that CONNECTOR_MAX_PODS and quotas.instances allow.";
    return { reason: 'TooManyConnectors', message };
  }
  try {
    return objectsFor(trigger, values, terms, site);
  } catch (error) {
    const reason = errorCode(error);
    if (reason !== 'UnsafePod' && reason !== BROKER_REASONS.invalid) throw error;
    return { reason, message: describeError(error) };
  }
}
