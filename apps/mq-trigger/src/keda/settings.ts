import { addressRules } from '@isomer/address-policy';
import { CONNECTOR_API_PORT } from '@isomer/protocol/connector';
import { setting } from '@isomer/service';
import { z } from 'zod';

export const kedaSettings = z.object({
  /** mq-trigger's own image. Without it there are no connectors. */
  CONNECTOR_IMAGE: setting.optionalText(),
  CONNECTOR_IMAGE_PULL_POLICY: z
    .enum(['Always', 'IfNotPresent', 'Never'], 'expected Always, IfNotPresent or Never')
    .optional(),
  /** Fission's names, hyphens and all. */
  'AWS-SQS-QUEUE_IMAGE': setting.optionalText(),
  'AWS-KINESIS-STREAM_IMAGE': setting.optionalText(),
  'GCP-PUBSUB_IMAGE': setting.optionalText(),
  /** These two are as a tenant's pod reaches them. */
  CONNECTOR_ROUTER_URL: setting.httpUrl('http://router-functions.fission:8890'),
  CONNECTOR_PLATFORM_URL: setting.httpUrl(`http://mqtrigger.fission:${CONNECTOR_API_PORT}`),
  CONNECTOR_API_HOST: setting.text('0.0.0.0'),
  CONNECTOR_API_PORT: setting.port(CONNECTOR_API_PORT),
  /** For each untrusted tenant, over all its triggers. */
  CONNECTOR_MAX_PODS: setting.integer(10, 0),
  /** The hosts to which an untrusted tenant may send KEDA's operator. */
  KEDA_SCALER_HOSTS: addressRules,
  KEDA_DISCOVERY_SECONDS: setting.integer(10, 1, 3600),
  POD_POLICY_PATH: setting.optionalText(),
});

export type KedaSettings = z.output<typeof kedaSettings>;

export const imageVariable = (type: string) => `${type.toUpperCase()}_IMAGE`;

export function foreignImage(settings: KedaSettings, type: string): string | undefined {
  const image: unknown = Reflect.get(settings, imageVariable(type));
  return typeof image === 'string' ? image : undefined;
}
