// Reads back what `migrate openwhisk` wrote for `migrate prepare`. Its user may have edited it.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { isDnsLabel, type Tenant, tenants } from '@isomer/api';
import { PlatformError } from '@isomer/service/errors';
import { z } from 'zod';
import { readUserFile } from '../input/files.ts';
import { decodeText } from '../input/text.ts';
import type { Terminal } from '../output/terminal.ts';
import { validated } from '../resources/store.ts';
import { parseDocuments } from '../specs/documents.ts';
import { Findings } from '../specs/findings.ts';
import { KEYS_FILE, NAMESPACES_FILE } from './layout.ts';

const MAX_FILE_BYTES = 64 * 2 ** 20;

const described = z
  .strictObject({
    name: z.string(),
    namespace: z.string().refine(isDnsLabel, 'not a valid namespace'),
    tenant: z.looseObject({ metadata: z.looseObject({}), spec: z.looseObject({}) }).optional(),
    environments: z.partialRecord(z.enum(['node', 'python']), z.object({ builds: z.boolean() })),
  })
  .refine(
    ({ namespace, tenant }) => !tenant || tenant.spec.namespace === namespace,
    'its tenant has another namespace',
  );
const keyed = z.strictObject({ name: z.string(), keys: z.array(z.string()) });

export type Prepared = Omit<z.output<typeof described>, 'tenant'> & { tenant: Tenant | undefined; keys: string[] };

async function readAll<T>(file: string, shape: z.ZodType<T>, terminal: Terminal): Promise<T[]> {
  if (!existsSync(file)) {
    const hint = 'Name the folder that `isomer migrate openwhisk` wrote. A clone lacks its secrets: run that again.';
    throw new PlatformError('NO_MIGRATION', `There is no ${file}.`, { hint });
  }
  const findings = new Findings();
  const text = decodeText(await readUserFile(file, MAX_FILE_BYTES), file);
  const all = parseDocuments(text, file, findings).flatMap(({ value, placeOf }) => {
    const { data, error } = shape.safeParse(value);
    for (const { path, message } of error?.issues ?? []) findings.error(placeOf(path as string[]), `${message}.`);
    return data ? [data] : [];
  });
  findings.report(terminal, `${file} has`);
  return all;
}

export async function readPrepared(folder: string, terminal: Terminal): Promise<Prepared[]> {
  const namespaces = await readAll(join(folder, NAMESPACES_FILE), described, terminal);
  const keys = new Map((await readAll(join(folder, KEYS_FILE), keyed, terminal)).map((one) => [one.name, one.keys]));
  return namespaces.map(({ tenant, ...rest }) => ({
    ...rest,
    tenant: tenant && validated(tenants, tenant as Tenant),
    keys: keys.get(rest.name) ?? [],
  }));
}
