import { mkdtemp, readdir, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { JOIN_OUTPUT_NAME } from '@isomer/protocol/builder-pod';
import { type StorageClient, type StoredArchive, verifyChecksum } from '@isomer/protocol/storage';
import { type Clock, PlatformError } from '@isomer/service';
import type { BuildJob } from '../driver.ts';
import { CommandOutput } from './output.ts';
import type { PodClient } from './pod-client.ts';

export interface BuildSite {
  pod: Pick<PodClient, 'sendSource' | 'run' | 'receiveResult'>;
  /** Where the pod's containers have their shared volume. */
  packagesFolder: string;
  /** The log of the builder's container, from its start. */
  openLog(signal: AbortSignal): AsyncIterable<Uint8Array>;
  storage: Pick<StorageClient, 'download' | 'upload'>;
  clock: Clock;
}

const SCRATCH_PREFIX = 'isomer-build-';
/** The whole log of Fission's builder when it could not start a program. */
const NOT_STARTED = /^error building source package: error starting cmd: /;

async function fetchSource({ source, pkg, signal }: BuildJob, { storage }: BuildSite, file: string): Promise<void> {
  const { content } = source;
  if ('literal' in content) return writeFile(file, Buffer.from(content.literal, 'base64'));
  const { sha256 } = await storage.download(content.archiveId, file, { namespace: pkg.metadata.namespace, signal });
  verifyChecksum('the source', sha256, source.sha256);
}

/** Resolves to the name of what the command made. */
async function runCommand(job: BuildJob, { pod, packagesFolder, openLog, clock }: BuildSite): Promise<string> {
  const joinOutput = join(packagesFolder, JOIN_OUTPUT_NAME);
  const [program = ''] = job.command;
  // Fission's builder names the program that failed.
  const output = new CommandOutput((text) => job.output(text.replace(`"${joinOutput}"`, () => `"${program}"`)), clock);
  output.follow(openLog);
  try {
    const joined = await pod.run([joinOutput, ...job.command]);
    // An image may have no shell, or a builder so old that it passes no arguments.
    const isUnfit = !joined.succeeded && NOT_STARTED.test(joined.buildLogs);
    const { succeeded, artifactFilename, buildLogs } = isUnfit ? await pod.run(job.command) : joined;
    await output.finish(buildLogs);
    if (succeeded) return artifactFilename;
    throw new PlatformError('BUILD_FAILED', 'The build command failed.');
  } finally {
    output.stop();
  }
}

/** The service's temporary folder outlives a container that is killed, and with it the archives that were in transit. */
export async function clearScratch(folder = tmpdir()): Promise<void> {
  for (const name of await readdir(folder))
    if (name.startsWith(SCRATCH_PREFIX)) await rm(join(folder, name), { recursive: true, force: true });
}

/** Takes one build through a pod that it has to itself. */
export async function buildIn(site: BuildSite, job: BuildJob): Promise<StoredArchive> {
  const folder = await mkdtemp(join(tmpdir(), SCRATCH_PREFIX));
  const file = join(folder, 'archive');
  try {
    await fetchSource(job, site, file);
    await site.pod.sendSource(file, job.command[0] ?? '');
    const artifactFilename = await runCommand(job, site);
    await site.pod.receiveResult({ artifactFilename, maxBytes: job.maxBytes }, file);
    return await site.storage.upload(file, job.pkg.metadata.namespace, job.signal);
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}
