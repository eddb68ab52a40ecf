import { z } from 'zod';
import { int64, keyedList, stringMap, timestamp } from './fields.ts';

const ownerReference = z.object({
  apiVersion: z.string().min(1),
  kind: z.string().min(1),
  name: z.string().min(1),
  uid: z.string().min(1),
  controller: z.boolean().optional(),
  blockOwnerDeletion: z.boolean().optional(),
});

const objectMeta = z.object({
  name: z.string(),
  generateName: z.string().optional(),
  namespace: z.string().optional(),
  uid: z.string().optional(),
  resourceVersion: z.string().optional(),
  generation: int64.optional(),
  creationTimestamp: timestamp.optional(),
  deletionTimestamp: timestamp.optional(),
  deletionGracePeriodSeconds: int64.optional(),
  labels: stringMap.optional(),
  annotations: stringMap.optional(),
  ownerReferences: z.array(ownerReference).optional(),
  finalizers: z.array(z.string()).optional(),
  managedFields: z.array(z.looseObject({})).optional(),
  selfLink: z.string().optional(),
});

const condition = z.object({
  type: z
    .string()
    .max(316)
    .regex(/^\S+$/, 'must be one word, such as Ready')
    .describe('What is being reported, such as Ready.'),
  status: z.enum(['True', 'False', 'Unknown']),
  reason: z
    .string()
    .min(1)
    .max(1024)
    .regex(/^[A-Za-z]([A-Za-z0-9_,:]*[A-Za-z0-9_])?$/, 'must be one CamelCase word, such as PackageNotFound')
    .describe('The cause, for programs.'),
  message: z.string().max(32768).describe('The cause, for people.'),
  lastTransitionTime: timestamp.describe('When the status last changed.'),
  observedGeneration: int64.min(0).describe('The generation that this speaks of.').optional(),
});

export const conditions = keyedList(condition, 'type').describe('What the controllers have found.').optional();

export const observedStatus = z.object({
  observedGeneration: int64.describe('The generation that the controller last saw.').optional(),
  conditions,
});

export function kubeObject<const Kind extends string, Shape extends z.ZodRawShape>(
  apiVersion: string,
  kind: Kind,
  shape: Shape,
) {
  return z.object({
    apiVersion: z.literal(apiVersion).optional(),
    kind: z.literal(kind).optional(),
    metadata: objectMeta,
    ...shape,
  });
}

export const API_VERSION = 'fission.io/v1';

export function fissionObject<const Kind extends string, Spec extends z.ZodType, Status extends z.ZodType>(
  kind: Kind,
  spec: Spec,
  status: Status,
) {
  return kubeObject(API_VERSION, kind, { spec, status: status.optional() });
}

export type ObjectMeta = z.input<typeof objectMeta>;
export type OwnerReference = z.input<typeof ownerReference>;
