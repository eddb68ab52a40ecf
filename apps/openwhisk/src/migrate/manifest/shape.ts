// wskdeploy's manifest and deployment file, which have the same shape.
import { PlatformError } from '@isomer/service/errors';
import { z } from 'zod';

export type Path = readonly (string | number)[];

/** A YAML file as the caller has parsed it. */
export interface YamlFile {
  path: string;
  value: unknown;
  /** `file:line:column`. */
  where(path: Path): string;
  /** Whether the value there is written without quotes. */
  isBare(path: Path): boolean;
}

const MAX_PROBLEMS_SHOWN = 20;

const scalar = z.union([z.string(), z.number(), z.boolean()], 'expected text').transform(String);
const text = scalar.nullish();
const number = z.number().nullish();
const flag = text.transform((word) => /^(true|yes|y|on)$/i.test(word ?? ''));
const mapOf = <T extends z.ZodType>(value: T) => z.preprocess((given) => given ?? {}, z.record(z.string(), value));
const fields = <T extends z.ZodRawShape>(shape: T) => z.preprocess((given) => given ?? {}, z.strictObject(shape));
const anything = mapOf(z.unknown());
const web = text.refine((word) => /^(true|yes|raw|false|no|)$/i.test(word ?? ''), 'expected true, raw or false');

const described = { name: text, description: text, annotations: anything };
const placed = { namespace: text, credential: text };
const hosted = { ...placed, apiHost: text, apigwAccessToken: text, version: text, inputs: anything };

const action = fields({
  ...{ ...described, ...placed, version: text, function: text, location: text, code: text, runtime: text, main: text },
  ...{ web, 'web-export': web, exposedUrl: text, docker: text, native: flag, conductor: flag },
  ...{ inputs: anything, outputs: anything },
  include: z.array(z.array(scalar).nullable()).nullish(),
  exclude: z.array(scalar).nullish(),
  limits: fields({
    ...{ timeout: number, memorySize: number, logSize: number },
    ...{ concurrentActivations: number, userInvocationRate: number, codeSize: number, parameterSize: number },
  }),
});

const operation = fields({
  method: z.string().regex(/^(get|put|post|delete|patch|head|options)$/i, 'expected an HTTP method'),
  response: text,
});

const manifestPackage = fields({
  ...{ ...described, ...hosted, license: text, public: flag, repositories: z.unknown().optional() },
  dependencies: mapOf(fields({ location: text, version: text, inputs: anything, annotations: anything })),
  actions: mapOf(action),
  sequences: mapOf(fields({ actions: text, web, annotations: anything })),
  triggers: mapOf(fields({ ...described, ...placed, feed: text, source: text, inputs: anything })),
  rules: mapOf(fields({ ...described, trigger: text, action: text, rule: text })),
  feeds: anything,
  apis: mapOf(mapOf(mapOf(mapOf(operation)))),
});

const packages = mapOf(manifestPackage);
const manifest = z.strictObject({ packages, project: fields({ ...hosted, name: text, config: text, packages }) });

export type Manifest = z.output<typeof manifest>;
export type ManifestPackage = z.output<typeof manifestPackage>;
export type ManifestAction = z.output<typeof action>;

export const invalid = (problems: string[]) =>
  new PlatformError('INVALID_MANIFEST', `${problems.slice(0, MAX_PROBLEMS_SHOWN).join('\n')}\nNothing was written.`);

function describeUnknown(key: string): string {
  // Such a key has swallowed its value, which may be a secret.
  if (key.includes('\u00a0')) return 'this line has a no-break space. Replace it with a space.';
  return `wskdeploy has no key "${key.replace(/:.*/s, '')}" here. Check its spelling and indentation.`;
}

export function parseManifest({ value, where }: YamlFile): Manifest {
  const parsed = manifest.safeParse(value);
  if (parsed.success) return parsed.data;
  throw invalid(
    parsed.error.issues.flatMap((issue) => {
      const path = issue.path as Path;
      if (issue.code === 'unrecognized_keys') {
        return issue.keys.map((key) => `${where([...path, key])}: ${describeUnknown(key)}`);
      }
      const problem = issue.message
        .replace('Invalid input: ', '')
        .replace(/expected (record|object)/, 'expected a mapping');
      return `${where(path)}: ${path.at(-1) ?? 'the file'}: ${problem}.`;
    }),
  );
}
