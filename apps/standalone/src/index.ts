import { rm } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { describeError, errorCode, PlatformError, type RunningService } from '@isomer/service';
import { claimDataDirectory, writePrivately } from './data-directory.ts';
import { keepDiagnostics } from './diagnostics.ts';
import { type PlatformRecord, recordPath } from './record.ts';
import { type StandaloneOptions, startServices } from './services.ts';
import { parseStandaloneSettings } from './settings.ts';

export type { StandaloneOptions };

export interface Standalone extends RunningService {
  record: PlatformRecord;
}

/** Starts every service in this process. They stop in the reverse order, so running calls finish first. */
export async function startStandalone(given: StandaloneOptions): Promise<Standalone> {
  const options = { ...given, dataDirectory: resolve(given.dataDirectory) };
  const { dataDirectory } = options;
  const settings = parseStandaloneSettings(options.variables, {
    ROUTER_HOST: options.host ?? '127.0.0.1',
    ROUTER_PORT: String(options.port),
    STORAGE_DIRECTORY: join(dataDirectory, 'archives'),
    SPOOL_DIRECTORY: join(dataDirectory, 'spool'),
  });
  const started = new AsyncDisposableStack();
  started.use(await claimDataDirectory(dataDirectory));
  const kept = started.use(await keepDiagnostics(options, settings));
  try {
    const record = await startServices(options, settings, started);
    kept.note('info', 'started');
    await writePrivately(recordPath(dataDirectory), `${JSON.stringify(record, null, 2)}\n`);
    started.defer(() => rm(recordPath(dataDirectory), { force: true }));
    return { record, stop: () => started.disposeAsync() };
  } catch (error) {
    kept.note('error', `could not start: ${describeError(error)}`);
    await started.disposeAsync();
    if (errorCode(error) !== 'EADDRINUSE') throw error;
    throw new PlatformError('EADDRINUSE', (error as Error).message, {
      hint: 'Stop that program, or pass another --port (0 picks a free one).',
    });
  }
}
