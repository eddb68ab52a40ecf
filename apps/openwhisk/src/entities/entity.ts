// Entities as we keep them. Every name is relative to the namespace, so none can refer to another namespace's.
import { z } from 'zod';

export const keyValue = z.object({ key: z.string(), value: z.unknown().default(null) });
export const parameter = keyValue.extend({ init: z.boolean().optional() });

const common = {
  /** `name`, or `package/name` for an action in a package. */
  name: z.string(),
  version: z.string(),
  publish: z.boolean(),
  updated: z.number(),
  annotations: z.array(keyValue),
  parameters: z.array(parameter),
};

/** In milliseconds and megabytes. */
const limits = z.object({
  timeout: z.number(),
  memory: z.number(),
  logs: z.number(),
  concurrency: z.number(),
  instances: z.number().optional(),
});

const exec = z.object({ kind: z.string(), binary: z.boolean(), main: z.string().optional() });

export const entity = z.discriminatedUnion('type', [
  z.object({ type: z.literal('action'), ...common, limits, exec }),
  z.object({ type: z.literal('sequence'), ...common, limits, components: z.array(z.string()) }),
  /** `binding` is a package's name, or that of a built-in one, such as `/whisk.system/messaging`. */
  z.object({ type: z.literal('package'), ...common, binding: z.string().optional() }),
  z.object({ type: z.literal('trigger'), ...common }),
  z.object({
    type: z.literal('rule'),
    ...common,
    trigger: z.string(),
    action: z.string(),
    status: z.enum(['active', 'inactive']),
  }),
]);

export type KeyValue = z.output<typeof keyValue>;
export type Parameter = z.output<typeof parameter>;
export type ActionLimits = z.output<typeof limits>;
export type Entity = z.output<typeof entity>;
export type EntityOf<Type extends Entity['type']> = Extract<Entity, { type: Type }>;
export type CodeAction = EntityOf<'action'>;
export type Sequence = EntityOf<'sequence'>;
export type Action = CodeAction | Sequence;
export type WhiskPackage = EntityOf<'package'>;
export type Trigger = EntityOf<'trigger'>;
export type Rule = EntityOf<'rule'>;

export const DEFAULT_LIMITS: ActionLimits = { timeout: 60_000, memory: 256, logs: 10, concurrency: 1 };
export const MAX_SEQUENCE_LENGTH = 50;

export const isAction = (found: Entity | undefined): found is Action =>
  found?.type === 'action' || found?.type === 'sequence';

export const annotationOf = ({ annotations }: Pick<Entity, 'annotations'>, key: string): unknown =>
  annotations.findLast((pair) => pair.key === key)?.value;

/** Later lists win, key by key. */
export const mergePairs = <Pair extends KeyValue>(...lists: readonly (readonly Pair[])[]): Pair[] => [
  ...new Map(lists.flat().map((pair) => [pair.key, pair])).values(),
];

export const objectOf = (pairs: readonly KeyValue[]): Record<string, unknown> =>
  Object.fromEntries(pairs.map(({ key, value }) => [key, value]));
