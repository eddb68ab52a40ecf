// An action's code, to and from a Package.
import { mkdtemp, readFile, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { type Archive, MAX_LITERAL_BYTES, packages } from '@isomer/api';
import { isZip, peek } from '@isomer/archive';
import { hasPayload } from '@isomer/protocol/builds';
import { archiveIdOf } from '@isomer/protocol/storage';
import { describeError, PlatformError } from '@isomer/service/errors';
import { badRequest, WhiskError } from '../http/errors.ts';
import { parseJson } from '../json.ts';
import type { Services } from '../services.ts';
import type { Language } from './kinds.ts';

export const MAX_CODE_BYTES = 48 * 2 ** 20;
const MAX_MANIFEST_BYTES = 2 ** 20;

async function inScratch<T>(use: (folder: string) => Promise<T>): Promise<T> {
  const folder = await mkdtemp(join(tmpdir(), 'isomer-openwhisk-'));
  try {
    return await use(folder);
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}

/** OpenWhisk's runtimes install such dependencies as they load. */
function lacksDependencies({ text, has }: Awaited<ReturnType<typeof peek>>, language: Language): boolean {
  if (language === 'python') return !has('virtualenv') && text.split('\n').some((line) => /^[^#]/.test(line.trim()));
  const { dependencies } = Object(parseJson(text.trim()));
  return !has('node_modules') && Object.keys({ ...dependencies }).length > 0;
}

/** Undefined for code that is no zip. Refuses one that is damaged or unsafe, without unpacking it. */
export async function inspectZip(bytes: Buffer, language: Language) {
  if (bytes.toString('latin1', 0, 2) !== 'PK') return undefined;
  return inScratch(async (folder) => {
    const file = join(folder, 'code');
    await writeFile(file, bytes);
    if (!(await isZip(file))) return undefined;
    const manifest = language === 'python' ? 'requirements.txt' : 'package.json';
    const seen = await peek(file, manifest, MAX_MANIFEST_BYTES).catch((error: unknown) => {
      throw error instanceof PlatformError
        ? badRequest(`The action's zip cannot be used: ${describeError(error)}`)
        : error;
    });
    return { names: seen.names, needsBuild: lacksDependencies(seen, language) };
  });
}

/** Whether the code is a zip for the Environment's builder. */
export async function needsBuild(bytes: Buffer, language: Language): Promise<boolean> {
  return (await inspectZip(bytes, language))?.needsBuild ?? false;
}

/** Storage prunes an archive that no Package comes to name. */
export async function storeCode({ storage }: Services, namespace: string, bytes: Buffer): Promise<Archive> {
  if (bytes.length <= MAX_LITERAL_BYTES) return { type: 'literal', literal: bytes.toString('base64') };
  return inScratch(async (folder) => {
    await writeFile(join(folder, 'code'), bytes);
    const { url, sha256 } = await storage.upload(join(folder, 'code'), namespace);
    return { type: 'url', url, checksum: { type: 'sha256', sum: sha256 } };
  });
}

/** Undefined if the Package is gone. `whileLarge` is given what takes much memory. */
export async function loadCode(
  { client, storage }: Services,
  ref: { namespace: string; name: string },
  whileLarge: (work: () => Promise<Buffer>) => Promise<Buffer>,
): Promise<Buffer | undefined> {
  const spec = ref.name ? (await client.get(packages, ref))?.spec : undefined;
  if (!spec) return undefined;
  const { literal, url = '' } = (hasPayload(spec.source) ? spec.source : spec.deployment) ?? {};
  if (literal) return Buffer.from(literal, 'base64');
  const id = archiveIdOf(url);
  const { namespace } = ref;
  if (id === undefined || (await storage.importUrl({ namespace, url })).size > MAX_CODE_BYTES) {
    const advice = `Ask with code=false, or see \`isomer pkg info --name ${ref.name}\`.`;
    throw new WhiskError(409, `The action's Package has been given code that this API cannot return. ${advice}`);
  }
  return whileLarge(() =>
    inScratch(async (folder) => {
      await storage.download(id, join(folder, 'code'), { namespace });
      return readFile(join(folder, 'code'));
    }),
  );
}
