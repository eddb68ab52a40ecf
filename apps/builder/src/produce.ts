// The work of one build: from a Package's source to an archive in storage.
import { createHash, randomBytes } from 'node:crypto';
import { ANNOTATIONS, type Environment, type Package, type Stored } from '@isomer/api';
import type { KubeClient } from '@isomer/controller';
import { BUILD_REQUEST_ANNOTATION, builderFingerprint, commandLineOf, fingerprint } from '@isomer/protocol/builds';
import { refreshKeyOf, type StorageClient, type StoredArchive } from '@isomer/protocol/storage';
import { type Clock, describeError, errorCode, PlatformError } from '@isomer/service';
import type { BuildLog } from './build-log.ts';
import { parseCommand } from './command.ts';
import type { BuildDriver, BuildSource } from './drivers/driver.ts';
import type { Results } from './results.ts';
import { readVariables } from './variables.ts';

/** Faults of the platform's own, which say nothing of the source. */
const PASSING = new Set<string | undefined>([
  'BUILDER_UNAVAILABLE',
  'STORAGE_BUSY',
  'STORAGE_UNREACHABLE',
  'NAMESPACE_NOT_SERVED',
  'UNREACHABLE',
  'THROTTLED',
]);
const RETRY_PAUSES_MS = [1000, 3000, 10_000, 30_000];

export interface Workshop {
  client: KubeClient;
  storage: StorageClient;
  driver: BuildDriver;
  results: Results;
  clock: Clock;
  maxBytes: number;
}

export interface Order {
  pkg: Stored<Package>;
  environment: Stored<Environment>;
  mayReuse: boolean;
}

export interface Product {
  archive: StoredArchive;
  madeFrom: string;
  isReused: boolean;
}

/** The source's SHA-256, where the Package tells it. */
export function statedDigest({ spec: { source } }: Package): string | undefined {
  if (source?.literal) return createHash('sha256').update(source.literal, 'base64').digest('hex');
  return source?.checksum?.sum || undefined;
}

async function sourceOf(pkg: Stored<Package>, storage: StorageClient, signal: AbortSignal): Promise<BuildSource> {
  const { literal, url, oci } = pkg.spec.source ?? {};
  const { namespace, annotations } = pkg.metadata;
  const filename = annotations?.[ANNOTATIONS.filename];
  const sha256 = statedDigest(pkg);
  if (oci?.image) {
    throw new PlatformError('BUILD_FAILED', 'An image cannot be the source of a build.', {
      hint: 'Give the source as an archive, or the image as the deployment.',
    });
  }
  if (literal && sha256) return { sha256, filename, content: { literal } };
  // Without a checksum, each build takes what the URL holds by then.
  const refreshKey = sha256 ? refreshKeyOf(pkg) : undefined;
  const stored = await storage.importUrl({ namespace, url: url ?? '', sha256, refreshKey }, signal);
  return { sha256: stored.sha256, filename, content: { archiveId: stored.id } };
}

async function attempt(shop: Workshop, order: Order, log: BuildLog, signal: AbortSignal): Promise<Product> {
  const { pkg, environment, mayReuse } = order;
  const { namespace, annotations } = pkg.metadata;
  const command = parseCommand(commandLineOf(pkg, environment));
  const source = await sourceOf(pkg, shop.storage, signal);
  const { versions } = await readVariables(shop.client, environment, signal);
  const request = annotations?.[BUILD_REQUEST_ANNOTATION];
  const madeFrom = fingerprint(source.sha256, builderFingerprint(pkg, environment), versions, request);
  const earlier = mayReuse ? await shop.results.find(namespace, madeFrom, signal) : undefined;
  if (earlier) return { archive: earlier, madeFrom, isReused: true };

  const id = randomBytes(5).toString('hex');
  const output = (text: string) => log.write(text);
  const archive = await shop.driver.build({
    id,
    pkg,
    environment,
    command,
    source,
    maxBytes: shop.maxBytes,
    signal,
    output,
  });
  shop.results.remember(namespace, madeFrom, archive);
  return { archive, madeFrom, isReused: false };
}

export async function produce(shop: Workshop, order: Order, log: BuildLog, signal: AbortSignal): Promise<Product> {
  for (const pauseMs of RETRY_PAUSES_MS) {
    try {
      return await attempt(shop, order, log, signal);
    } catch (error) {
      if (signal.aborted || !PASSING.has(errorCode(error))) throw error;
      log.say(`${describeError(error)} The build starts again in ${pauseMs / 1000} s.`);
      await shop.clock.sleep(pauseMs, signal);
    }
  }
  return attempt(shop, order, log, signal);
}
