import { mkdir, readdir, readFile, writeFile } from 'node:fs/promises';
import { delimiter, join } from 'node:path';
import type { KubeClient } from '@isomer/controller';
import type { StorageClient, StoredArchive } from '@isomer/protocol/storage';
import { aborted, type Clock, describeError, type Logger, PlatformError, type Variables } from '@isomer/service';
import { readVariables } from '../../variables.ts';
import type { BuildDriver, BuildJob } from '../driver.ts';
import { allowToRun, overflowOf, packResult, placeSource, removeFolder } from './build-folder.ts';
import type { LocalBuilder } from './local-builders.ts';
import { runCommand } from './run-command.ts';

export interface ProcessDriverOptions {
  /** Each build gets a folder below this. */
  directory: string;
  builders: readonly LocalBuilder[];
  /** The platform's own variables, of which builds get only those that match `INHERITED`. */
  variables: Variables;
  client: KubeClient;
  storage: StorageClient;
  clock: Clock;
  log: Logger;
}

/** What it takes to reach the user's registries, with the user's settings and caches. */
const INHERITED =
  /^(PATH|HOME|LANG|LC_ALL|TZ|SSL_CERT_(FILE|DIR)|NODE_EXTRA_CA_CERTS|REQUESTS_CA_BUNDLE|(HTTPS?|ALL|NO)_PROXY|PIP_\w+|NPM_CONFIG_(REGISTRY|USERCONFIG|CAFILE|CACHE))$/i;
/** Where builder images have their recipe. */
const RECIPE_PATHS = ['/build', '/usr/local/bin/build'];
const BUILD_FOLDER = /^build-[0-9a-f]{10}$/;

function builderFor(builders: readonly LocalBuilder[], { environment: { metadata, spec } }: BuildJob): LocalBuilder {
  const image = spec.builder?.image ?? '';
  const found = builders.find(({ imageName }) => image.toLowerCase().includes(imageName));
  if (found) return found;
  const known = builders.map(({ imageName }) => `"${imageName}"`).join(' or ');
  const message = `Environment "${metadata.name}" has the builder "${image}", and standalone runs no images.`;
  throw new PlatformError('BUILD_FAILED', message, {
    hint: `Use one whose name contains ${known}, which selects a built-in builder.`,
  });
}

/** Makes the folders that a builder image has, and gives the variables that it would set. */
async function furnish(options: ProcessDriverOptions, job: BuildJob, folder: string): Promise<Record<string, string>> {
  const { signal } = job;
  const builder = builderFor(options.builders, job);
  const [bin, tmp] = [join(folder, 'bin'), join(folder, 'tmp')];
  for (const path of [bin, tmp]) await mkdir(path, { recursive: true, mode: 0o700 });
  await writeFile(join(bin, 'build'), await readFile(builder.recipe), { mode: 0o755 });
  // Python may have to be set up first, which is not this build's to cancel.
  const programs = await Promise.race([builder.programs((report) => job.output(`${report}\n`)), aborted(signal)]);
  const { values } = await readVariables(options.client, job.environment, signal);
  const inherited = Object.entries(options.variables).filter(([name, value]) => value && INHERITED.test(name));
  const variables = { HOME: tmp, ...Object.fromEntries(inherited), ...values } as Record<string, string>;
  return { ...variables, TMPDIR: tmp, PATH: [bin, programs, variables.PATH ?? '/usr/bin:/bin'].join(delimiter) };
}

async function buildIn(folder: string, options: ProcessDriverOptions, job: BuildJob): Promise<StoredArchive> {
  const { storage, clock } = options;
  const [SRC_PKG, DEPLOY_PKG] = [join(folder, 'source'), join(folder, 'deploy')];
  const env = { ...(await furnish(options, job, folder)), SRC_PKG, DEPLOY_PKG };
  const cwd = (await placeSource(job, storage, SRC_PKG)) ? SRC_PKG : folder;
  const [program = '', ...rest] = job.command;
  await allowToRun(program, SRC_PKG);

  const command = [RECIPE_PATHS.includes(program) ? 'build' : program, ...rest];
  const stop = new AbortController();
  const signal = AbortSignal.any([job.signal, stop.signal]);
  overflowOf(folder, job.maxBytes, clock, signal).then(
    (refusal) => stop.abort(refusal),
    () => {},
  );
  await runCommand({ command, cwd, env, signal, output: job.output }).finally(() => stop.abort());
  const result = await packResult(DEPLOY_PKG, job.maxBytes);
  return storage.upload(result, job.pkg.metadata.namespace, job.signal);
}

/** Runs each build as a process of this machine, which is no sandbox. */
export async function openProcessDriver(options: ProcessDriverOptions): Promise<BuildDriver> {
  const { directory, log } = options;
  const remove = (name: string) =>
    removeFolder(join(directory, name)).catch((error: unknown) =>
      log.warn({ cause: describeError(error) }, "a build's files could not be removed"),
    );
  for (const name of await readdir(directory).catch(() => [])) if (BUILD_FOLDER.test(name)) await remove(name);
  return {
    build: (job) => buildIn(join(directory, `build-${job.id}`), options, job).finally(() => remove(`build-${job.id}`)),
    close: async () => {},
  };
}
