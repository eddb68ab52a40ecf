// What the readers found, in one shape whatever the source.
import { z } from 'zod';
import { parameter } from '../entities/entity.ts';

const pairs = z.array(parameter);
export type Pairs = z.output<typeof pairs>;

/** `/ns/pkg/name`, from any of the ways in which OpenWhisk writes a reference. */
const reference = z
  .union([
    z.string(),
    z.object({ path: z.string(), name: z.string() }).transform(({ path, name }) => `${path}/${name}`),
  ])
  .transform((path) => path.replace(/^\/?/, '/'));

const common = z.object({
  /** `ns`, or `ns/pkg` inside a package. */
  namespace: z.string(),
  name: z.string(),
  version: z.string().default('0.0.1'),
  publish: z.boolean().default(false),
  updated: z.number().default(0),
  parameters: pairs.default([]),
  annotations: pairs.default([]),
});

const size = z.number().optional();
const status = z.string().optional();

export const SHAPES = {
  action: common.extend({
    exec: z.object({
      kind: z.string(),
      binary: z.boolean().default(false),
      main: z.string().optional(),
      code: z.unknown().optional(),
      components: z.array(reference).optional(),
    }),
    limits: z.object({ timeout: size, memory: size, logs: size, concurrency: size, instances: size }).default({}),
  }),
  package: common.extend({
    binding: z.object({ namespace: z.string(), name: z.string() }).optional().catch(undefined),
  }),
  trigger: common.extend({ rules: z.record(z.string(), z.object({ status })).nullish() }),
  rule: common.extend({ trigger: reference, action: reference, status }),
};

export type Kind = keyof typeof SHAPES;
export type Found = z.output<typeof common>;
export type FoundAction = z.output<typeof SHAPES.action> & {
  code?: Buffer | undefined;
  /** Its archive holds a file of credentials. */
  hasSecretCode?: boolean | undefined;
  needsBuild?: boolean | undefined;
};
export type FoundPackage = z.output<typeof SHAPES.package>;
export type FoundRule = z.output<typeof SHAPES.rule>;
export type FoundTrigger = z.output<typeof SHAPES.trigger> & {
  /** What its feed was given, where that is not among its parameters. */
  feedSettings?: Record<string, unknown> | undefined;
  isFeedStopped?: boolean | undefined;
};

/** One operation of a manifest's `apis`. */
export interface FoundApi {
  path: string;
  method: string;
  action: string;
  response: string;
}

export interface FoundNamespace {
  name: string;
  /** Each is `uuid:key`. */
  credentials: Set<string>;
  limits: Record<string, unknown>;
  isBlocked: boolean;
  /** By `/ns/pkg/name`, as are the next three. */
  action: Map<string, FoundAction>;
  package: Map<string, FoundPackage>;
  trigger: Map<string, FoundTrigger>;
  rule: Map<string, FoundRule>;
  apis: FoundApi[];
}

/** It never quotes a parameter or an annotation, since the report is meant for Git. */
export interface Remark {
  /** As `action /ns/name`. */
  subject: string;
  text: string;
  /** False for what is carried over, with a difference. */
  isLeftOut: boolean;
}

export const pathOf = ({ namespace, name }: Pick<Found, 'namespace' | 'name'>) => `/${namespace}/${name}`;
export const rootOf = (path: string) => path.replace(/^\//, '').split('/')[0] ?? '';
export const inOrder = <T>(map: ReadonlyMap<string, T>) => [...map].sort(([a], [b]) => (a < b ? -1 : 1));

export class Inventory {
  readonly namespaces = new Map<string, FoundNamespace>();
  readonly remarks: Remark[] = [];

  namespace(name: string): FoundNamespace {
    const found = this.namespaces.get(name) ?? {
      ...{ name, credentials: new Set<string>(), limits: {}, isBlocked: false, apis: [] },
      ...{ action: new Map(), package: new Map(), trigger: new Map(), rule: new Map() },
    };
    this.namespaces.set(name, found);
    return found;
  }

  leaveOut(subject: string, text: string): void {
    this.remarks.push({ subject, text, isLeftOut: true });
  }

  note(subject: string, text: string): void {
    this.remarks.push({ subject, text, isLeftOut: false });
  }

  /** Takes an entity as the API or the database has it. One that is malformed is reported. */
  add<K extends Kind>(kind: K, path: string, document: unknown) {
    const parsed = SHAPES[kind].safeParse(document);
    if (!parsed.success) {
      const field = parsed.error.issues[0]?.path.slice(0, 2).join('.') || 'document';
      return void this.leaveOut(`${kind} ${path}`, `Its ${field} is missing or malformed at the source.`);
    }
    const entity = parsed.data as FoundNamespace[K] extends Map<string, infer T> ? T : never;
    (this.namespace(rootOf(parsed.data.namespace))[kind] as Map<string, unknown>).set(pathOf(parsed.data), entity);
    return entity;
  }
}
