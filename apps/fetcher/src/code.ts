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
 * Puts the code where the runtime will look, once it is whole and checked, and calls `load` with its path. Small steps
 * are synchronous: a caller is waiting, and a trip to the thread pool takes longer than they do.
 */
export async function installCode(claim: Claim, settings: Settings, load: (path: string) => Promise<void>) {
  const staging = fs.mkdtempSync(join(settings.folders.code, '.incoming-'));
  try {
    const { staged, name } = await stage(claim, staging, settings);
    const path = join(settings.folders.code, name);
    // In a shared pod, an earlier revision. It goes on serving if this one fails, and may still import its files.
    const earlier = fs.lstatSync(path, { throwIfNoEntry: false }) && join(staging, 'earlier');
    if (earlier) fs.renameSync(path, earlier);
    fs.chmodSync(staged, EXECUTABLE);
    fs.renameSync(staged, path);
    await load(path).catch((error: unknown) => {
      fs.renameSync(path, staged);
      if (earlier) fs.renameSync(earlier, path);
      throw error;
    });
  } finally {
    discard(staging);
  }
}

async function stage(claim: Claim, staging: string, settings: Settings): Promise<{ staged: string; name: string }> {
  const file = join(staging, 'archive');
  const mayBeZip = await receive(claim, file, settings);
  if (!mayBeZip || claim.keepArchive || !(await isZip(file))) {
    return { staged: file, name: singleFileName(claim, settings) };
  }
  const folder = join(staging, 'unpacked');
  await unpack(file, folder).catch((error: unknown) => {
    throw asFailure(error, 'LoadFailed', 'The package cannot be unpacked');
  });
  return { staged: folder, name: contractName(claim, settings) };
}

function discard(folder: string): void {
  try {
    fs.rmSync(folder, { recursive: true, force: true });
  } catch {
    // What a runtime of another user has put there, such as Python's bytecode, stays until the pod ends.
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
