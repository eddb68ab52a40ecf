import { namespaceSettings } from '@isomer/protocol/tenancy';
import { setting } from '@isomer/service';
import { z } from 'zod';

const gatewayName = z
  .string()
  .trim()
  .regex(/^([a-z0-9-]+\/)?[a-z0-9.-]+$/, 'expected the name of a Gateway, as "name" or "namespace/name"')
  .transform((text) => {
    const [name = '', namespace] = text.split('/').reverse();
    return { name, ...(namespace && { namespace }) };
  });

export const releaseSettings = z.object({
  ...namespaceSettings.shape,
  POD_NAMESPACE: setting.text('fission'),
  INGRESS_CLASS_NAME: setting.optionalText(),
  GATEWAY_API_ENABLED: setting.flag(false),
  GATEWAY_DEFAULT_PARENTREF: gatewayName.optional(),
  EDGE_ALLOWED_ANNOTATIONS: setting.list(['*']),
  EDGE_TENANT_ANNOTATIONS: setting.list([]),
  EDGE_TENANT_GATEWAYS: setting.list([]).pipe(z.array(gatewayName)),
});

export type ReleaseSettings = z.output<typeof releaseSettings>;
