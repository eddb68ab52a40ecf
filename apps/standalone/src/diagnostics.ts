import { mkdir } from 'node:fs/promises';
import { dirname } from 'node:path';
import { describeError, type Logger, tapLog, type Variables } from '@isomer/service';
import { type PlainLog, plainLog } from '@isomer/service/plain-log';
import { redactText, redactValue, secretsIn, spellingsOf } from '@isomer/service/redact';
import { writePrivately } from './data-directory.ts';
import { LogFile } from './log-file.ts';
import { settingsPath } from './record.ts';

interface Platform {
  dataDirectory: string;
  variables: Variables;
  log: Logger;
}

async function writeSettings({ dataDirectory, variables }: Platform, settings: object): Promise<void> {
  const unparsed = Object.entries(variables).filter(([name]) => /^(OTEL_|LOG_(LEVEL|FORMAT)$)/.test(name));
  const all = [...unparsed, ...Object.entries(settings)].sort(([a], [b]) => (a < b ? -1 : 1));
  const known = spellingsOf(secretsIn(variables));
  const safe = redactValue(JSON.parse(JSON.stringify(Object.fromEntries(all))), (text) => redactText(text, known));
  await mkdir(dirname(settingsPath(dataDirectory)), { recursive: true, mode: 0o700 });
  await writePrivately(settingsPath(dataDirectory), `${JSON.stringify(safe, null, 2)}\n`);
}

/** Keeps the settings and the log in the data directory, without secrets. `note` writes to that copy of the log alone. */
export async function keepDiagnostics(platform: Platform, settings: object): Promise<Disposable & { note: PlainLog }> {
  const { dataDirectory, variables, log } = platform;
  await writeSettings(platform, settings).catch((error: unknown) =>
    log.warn({ cause: describeError(error) }, 'cannot keep the settings for `isomer support dump`'),
  );
  const file = new LogFile(dataDirectory);
  const tap = tapLog(log, (record) => file.write(`${JSON.stringify(record)}\n`));
  const note = plainLog('standalone', variables, file);
  return {
    note,
    [Symbol.dispose]() {
      note('info', 'stopped');
      tap[Symbol.dispose]();
      file[Symbol.dispose]();
    },
  };
}
