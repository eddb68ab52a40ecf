// The built-in Kubernetes kinds that the platform uses.
import { z } from 'zod';
import { base64, stringMap, timestamp } from './fields.ts';
import { kubeObject } from './metadata.ts';

const optionalText = z.string().optional();
const binaryMap = z.record(z.string(), base64);

const objectReference = z.object({
  apiVersion: optionalText,
  kind: optionalText,
  namespace: optionalText,
  name: optionalText,
  uid: optionalText,
  resourceVersion: optionalText,
  fieldPath: optionalText,
});

export const namespace = kubeObject('v1', 'Namespace', {
  spec: z.object({ finalizers: z.array(z.string()).optional() }).optional(),
  status: z
    .object({ phase: z.enum(['Active', 'Terminating']).optional(), conditions: z.array(z.looseObject({})).optional() })
    .optional(),
});

export const secret = kubeObject('v1', 'Secret', {
  type: optionalText,
  data: binaryMap.optional(),
  stringData: stringMap.describe('Plain text, folded into data when written.').optional(),
  immutable: z.boolean().optional(),
});

export const configMap = kubeObject('v1', 'ConfigMap', {
  data: stringMap.optional(),
  binaryData: binaryMap.optional(),
  immutable: z.boolean().optional(),
});

const endpoint = z.object({
  addresses: z.array(z.string()).min(1).max(100),
  conditions: z
    .object({ ready: z.boolean().optional(), serving: z.boolean().optional(), terminating: z.boolean().optional() })
    .optional(),
  hostname: optionalText,
  targetRef: objectReference.optional(),
  nodeName: optionalText,
  zone: optionalText,
  hints: z.looseObject({}).optional(),
  deprecatedTopology: stringMap.optional(),
});

const endpointPort = z.object({
  name: optionalText,
  port: z.int32().min(1).max(65535).optional(),
  protocol: z.enum(['TCP', 'UDP', 'SCTP']).optional(),
  appProtocol: optionalText,
});

export const endpointSlice = kubeObject('discovery.k8s.io/v1', 'EndpointSlice', {
  addressType: z.enum(['IPv4', 'IPv6', 'FQDN']),
  // Kubernetes serves an empty list of either as null.
  endpoints: z.array(endpoint).max(1000).nullish(),
  ports: z.array(endpointPort).nullish(),
});

export const lease = kubeObject('coordination.k8s.io/v1', 'Lease', {
  spec: z
    .object({
      holderIdentity: optionalText,
      leaseDurationSeconds: z.int32().min(1).optional(),
      acquireTime: timestamp.optional(),
      renewTime: timestamp.optional(),
      leaseTransitions: z.int32().min(0).optional(),
      strategy: optionalText,
      preferredHolder: optionalText,
    })
    .optional(),
});

export const event = kubeObject('v1', 'Event', {
  involvedObject: objectReference,
  related: objectReference.optional(),
  type: optionalText,
  reason: optionalText,
  message: optionalText,
  action: optionalText,
  source: z.object({ component: optionalText, host: optionalText }).optional(),
  reportingComponent: optionalText,
  reportingInstance: optionalText,
  count: z.int32().optional(),
  firstTimestamp: timestamp.optional(),
  lastTimestamp: timestamp.optional(),
  eventTime: timestamp.optional(),
  series: z.object({ count: z.int32().optional(), lastObservedTime: timestamp.optional() }).optional(),
});

export type Namespace = z.input<typeof namespace>;
export type Secret = z.input<typeof secret>;
export type ConfigMap = z.input<typeof configMap>;
export type EndpointSlice = z.input<typeof endpointSlice>;
export type Endpoint = z.input<typeof endpoint>;
export type Lease = z.input<typeof lease>;
