import { z } from 'zod';
import { flag, setOf, stringMap, text } from './fields.ts';
import { fissionObject, observedStatus } from './metadata.ts';
import { triggerTarget } from './references.ts';

export const HTTP_METHODS = ['GET', 'HEAD', 'POST', 'PUT', 'PATCH', 'DELETE', 'CONNECT', 'OPTIONS', 'TRACE'] as const;

const strings = (description: string) => setOf(z.string()).describe(description).optional();
const annotations = stringMap.describe('Copied to the generated object.').nullish();

const corsConfig = z.object({
  allowOrigins: strings('Each is "*" or scheme://host[:port].'),
  allowMethods: strings("By default the trigger's methods."),
  allowHeaders: strings('Request headers that a page may send.'),
  exposeHeaders: strings('Reply headers that a page may read.'),
  allowCredentials: flag('Let pages send cookies.'),
  maxAge: text('How long a browser may remember a preflight, such as 10m.'),
});

const ingressConfig = z.object({
  host: text('A host name, or "*" for all.'),
  path: text('The path of the Ingress rule.'),
  tls: text('The Secret with the certificate.'),
  annotations,
});

const parentReference = z.object({
  name: z.string(),
  namespace: z.string().optional(),
  sectionName: text('One listener of the Gateway.'),
  port: z.int32().min(1).max(65535).optional(),
});

const routeConfig = z.object({
  provider: z.enum(['ingress', 'gateway']).describe('Whether to make an Ingress or an HTTPRoute.'),
  hostnames: strings('The hosts to serve.'),
  path: text('The path to serve.'),
  annotations,
  tls: text('ingress: the Secret with the certificate.'),
  gateway: z
    .object({ parentRefs: z.array(parentReference).describe('The Gateways to attach to.').optional() })
    .optional(),
});

const spec = z.object({
  relativeurl: text('An exact path, or a template such as /items/{id}.'),
  prefix: text('Matches this path and all below it. Wins over relativeurl.'),
  keepPrefix: flag('Leave the prefix on the path that the function sees.'),
  methods: setOf(z.enum(HTTP_METHODS)).describe('The methods to match.').optional(),
  method: z
    .enum(['', ...HTTP_METHODS])
    .describe('One more method to match.')
    .optional(),
  host: z
    .string()
    .regex(
      /^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*)?$/,
      'must be a lower-case host name without scheme or port, such as "api.example.com"',
    )
    .describe('Match only this Host.')
    .optional(),
  functionref: triggerTarget,
  invocationMode: z.enum(['', 'async']).describe('async: queue the call and answer 202.').optional(),
  corsConfig: corsConfig.describe('Lets pages on other origins call this route.').optional(),
  createingress: flag('Deprecated: use routeConfig.'),
  ingressconfig: ingressConfig.describe('Deprecated: use routeConfig.').optional(),
  routeConfig: routeConfig.describe('Exposes the route outside the cluster.').optional(),
});

export const httpTrigger = fissionObject('HTTPTrigger', spec, observedStatus);
export type HttpTrigger = z.input<typeof httpTrigger>;
export type CorsConfig = z.input<typeof corsConfig>;
export type HttpMethod = (typeof HTTP_METHODS)[number];
