import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { type StorageClient, type StoredArchive, verifyChecksum } from '@isomer/protocol/storage';
import { type Clock, PlatformError } from '@isomer/service';
import type { BuildJob } from '../driver.ts';
import { CommandOutput } from './output.ts';
import type { PodClient } from './pod-client.ts';

export interface BuildSite {
  pod: Pick<PodClient, 'sendSource' | 'run' | 'receiveResult'>;
  /** The log of the builder's container, from its start. */
  openLog(signal: AbortSignal): AsyncIterable<Uint8Array>;
  storage: Pick<StorageClient, 'download' | 'upload'>;
  clock: Clock;
}

async function fetchSource({ source, pkg, signal }: BuildJob, { storage }: BuildSite, file: string): Promise<void> {
  const { content } = source;
  if ('literal' in content) return writeFile(file, Buffer.from(content.literal, 'base64'));
  const { sha256 } = await storage.download(content.archiveId, file, { namespace: pkg.metadata.namespace, signal });
  verifyChecksum('the source', sha256, source.sha256);
}

/** Resolves to the name of what the command made. */
async function runCommand(job: BuildJob, { pod, openLog, clock }: BuildSite): Promise<string> {
  const output = new CommandOutput((text) => job.output(text), clock);
  output.follow(openLog);
  try {
    const { succeeded, artifactFilename, buildLogs } = await pod.run(job.command);
    await output.finish(buildLogs);
    if (succeeded) return artifactFilename;
    throw new PlatformError('BUILD_FAILED', 'The build command failed.');
  } finally {
    output.stop();
  }
}

/** Takes one build through a pod that it has to itself. */
export async function buildIn(site: BuildSite, job: BuildJob): Promise<StoredArchive> {
  const folder = await mkdtemp(join(tmpdir(), 'isomer-build-'));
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
