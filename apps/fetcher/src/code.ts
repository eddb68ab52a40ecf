import { hash } from 'node:crypto';
import { join } from 'node:path';
import { isZip, unpack } from '@isomer/archive';
import type { Claim } from '@isomer/protocol/fetcher';
import { fs } from './builtins.ts';
import { download } from './download.ts';
import { asFailure, Failure } from './failure.ts';
import type { Settings } from './settings.ts';

const SAFE_FILENAME = /^(?!\.|package\.json$)[^/\\\0]{1,200}$/;
/** Some runtimes execute the file. */
const EXECUTABLE = 0o755;

/** The name that Fission's runtime contract gives the code. */
function contractName({ envVersion, function: fn }: Claim, { mode }: Settings): string {
  if (envVersion < 2) return 'user';
  return mode === 'shared' ? fn.uid : 'deployarchive';
}

/** Our runtimes get a single file under its own name: its extension tells the language, and errors cite it. */
function singleFileName(claim: Claim, settings: Settings): string {
  const { filename = '' } = claim.code;
  const keepsName = claim.limits && settings.mode !== 'shared' && SAFE_FILENAME.test(filename);
  return keepsName && Buffer.byteLength(filename) <= 255 ? filename : contractName(claim, settings);
}

/**
 * Puts the code where the runtime will look, once it is whole and checked, and returns its path. Small steps are
 * synchronous: a caller is waiting, and a trip to the thread pool takes longer than they do.
 */
export async function installCode(claim: Claim, settings: Settings): Promise<string> {
  const staging = fs.mkdtempSync(join(settings.folders.code, '.incoming-'));
  const moveIntoPlace = (from: string, name: string) => {
    const path = join(settings.folders.code, name);
    // In a shared pod, an earlier revision of the function.
    if (fs.lstatSync(path, { throwIfNoEntry: false })) fs.renameSync(path, join(staging, 'replaced'));
    fs.chmodSync(from, EXECUTABLE);
    fs.renameSync(from, path);
    return path;
  };
  try {
    const file = join(staging, 'archive');
    const mayBeZip = await receive(claim, file, settings);
    if (!mayBeZip || claim.keepArchive || !(await isZip(file))) {
      return moveIntoPlace(file, singleFileName(claim, settings));
    }
    const folder = join(staging, 'unpacked');
    await unpack(file, folder).catch((error: unknown) => {
      throw asFailure(error, 'LoadFailed', 'The package cannot be unpacked');
    });
    return moveIntoPlace(folder, contractName(claim, settings));
  } finally {
    fs.rmSync(staging, { recursive: true, force: true });
  }
}

/** Returns false if the file is surely no zip. */
async function receive({ code }: Claim, file: string, settings: Settings): Promise<boolean> {
  const verify = (sha256: string) => {
    if (sha256 === code.sha256) return;
    throw new Failure('ChecksumMismatch', `The archive has SHA-256 ${sha256}, not ${code.sha256}. Deploy it again.`);
  };
  if (!('literal' in code.source)) {
    verify(await download(settings, code.source.archiveId, file));
    return true;
  }
  const bytes = Buffer.from(code.source.literal, 'base64');
  verify(hash('sha256', bytes));
  fs.writeFileSync(file, bytes);
  return bytes.toString('latin1', 0, 2) === 'PK';
}
